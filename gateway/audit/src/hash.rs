//! SHA-256 in hex, as the chain writes it.

use ring::digest::{SHA256, digest};

/// SHA-256, in hexadecimal.
pub(crate) fn hash(bytes: &[u8]) -> String {
    hex::encode(digest(&SHA256, bytes))
}

/// Whether `expected` is the [`hash`] of `bytes`.
pub(crate) fn has_hash(bytes: &[u8], expected: &[u8]) -> bool {
    let mut digits = [0; 64];
    hex::encode_to_slice(digest(&SHA256, bytes), &mut digits).is_ok() && digits == expected
}
