//! The hash-chained, sealed audit log.
