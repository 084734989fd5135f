//! Diagnostic output, switched on by `HUSHGATE_TRACE=debug`.

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

pub(crate) fn start() {
    let level = std::env::var("HUSHGATE_TRACE")
        .ok()
        .and_then(|level| level.parse().ok())
        .unwrap_or(LevelFilter::WARN);
    // Only our own crates, at any level: the AWS SDK logs what it sends.
    let ours = Targets::new().with_target("hushgate", level);
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr))
        .with(ours)
        .init();
}
