//! Fetches local models once.
