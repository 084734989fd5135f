//! A recording of the screen, with no word in it that a model would not have been sent.

use std::collections::HashSet;

use hushgate_desktop::Recording;
use hushgate_gateway::masking::{Masked, Scratch};

use super::Screen;

/// The system's own word for a switch or a scheme, on which the reading depends.
const PLAIN: [&str; 5] = ["on", "off", "file", "http", "https"];

impl Screen {
    /// The records behind the latest view. `scratch` has masked that view, as `shown`.
    pub(crate) fn record(
        &self,
        scratch: &mut Scratch,
        shown: &Masked,
    ) -> anyhow::Result<Recording> {
        let window = self.view.as_ref().and_then(|view| view.window.as_ref());
        let mut recording = self.desktop.record(window)?;
        for app in recording.apps() {
            *app = scratch.mask(app)?.0.to_string();
        }
        // A value may be known only by its column, or be split among elements. The view has
        // dealt with that, so its words are safe and no others are.
        let safe: HashSet<_> = runs(shown.as_str()).chain(PLAIN).collect();
        for text in recording
            .texts()
            .into_iter()
            .filter(|text| !text.is_empty())
        {
            let (masked, spans) = scratch.mask(text)?;
            let is_safe = |run: &str| {
                safe.contains(run)
                    || spans
                        .iter()
                        .any(|span| span.placeholder.contains(run) && run.contains('_'))
            };
            *text = runs(masked.as_str())
                .map(|run| {
                    if is_safe(run) {
                        run.to_owned()
                    } else {
                        blanked(run)
                    }
                })
                .collect();
        }
        Ok(recording)
    }
}

/// Words and placeholders, and each character between them.
fn runs(text: &str) -> impl Iterator<Item = &str> {
    static RUN: std::sync::LazyLock<regex::Regex> = pattern!(r"(?s)\w+|.");
    RUN.find_iter(text).map(|run| run.as_str())
}

/// Keeps the layout, but not a word's length, which would tell something of a password.
fn blanked(run: &str) -> String {
    match run.contains(|c: char| {
        c.is_alphanumeric() || (!c.is_ascii() && !c.is_whitespace() && c != '\u{fffc}')
    }) {
        true => "xx".to_owned(),
        false => run.to_owned(),
    }
}
