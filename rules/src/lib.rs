//! The shipped rule files and vocabulary, embedded.
