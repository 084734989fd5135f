//! What the end-to-end tests stand on: the real binary, a real X desktop and strict doubles.

#![expect(
    clippy::expect_used,
    clippy::panic,
    clippy::unwrap_used,
    reason = "test support fails a test by panicking"
)]

pub mod audio;
pub mod bedrock;
pub mod desktop;
pub mod leaks;
pub mod office;
pub mod pilot;
pub mod product;
pub mod served;
pub mod services;
pub mod stage;
pub mod suite;

use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How long a test waits for anything before it fails. Generous, since the machine may be busy.
pub const DEADLINE: Duration = Duration::from_secs(180);

/// Polls until `probe` gives a value, and fails the test if that takes past the [`DEADLINE`].
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    eventually_ok(what, || probe().ok_or_else(String::new))
}

/// The same for a probe that says what it saw instead, so that a failure can show it.
#[track_caller]
pub fn eventually_ok<T>(what: &str, mut probe: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match probe() {
            Ok(found) => return found,
            Err(seen) => assert!(
                start.elapsed() < DEADLINE,
                "gave up waiting for {what}\n{seen}"
            ),
        }
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// The folder outside the checkout where `make test` keeps models and test tools.
pub fn build_cache() -> PathBuf {
    std::env::var_os("HUSHGATE_BUILD_CACHE").map_or_else(
        || std::env::home_dir().unwrap().join(".cache/hushgate-build"),
        PathBuf::from,
    )
}
