//! Runs a permitted shell command.
