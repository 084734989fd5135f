//! A voice assistant that operates a Mac through a model it does not trust.

fn main() {}
