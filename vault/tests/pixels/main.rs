//! Redaction of drawn screens, through the system's real OCR.
#![cfg(test)]

mod areas;
mod canvas;
mod input;
mod sights;
mod tables;
mod text;
mod tree;
mod view;
mod wraps;
