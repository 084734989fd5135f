//! Local hearing and speech.
