//! Words for a person.

use hushgate_vault::Plain;

/// Something to tell the user, in both forms.
#[derive(Clone)]
pub struct Utterance {
    /// For a screen.
    pub shown: Plain,
    /// For a loudspeaker: no secrets, and no whole card numbers.
    pub spoken: Plain,
}

impl Utterance {
    /// Text that holds nothing to keep from a listener.
    pub fn open(text: impl Into<String>) -> Self {
        let text = Plain::from(text.into());
        Self {
            shown: text.clone(),
            spoken: text,
        }
    }

    /// This, and then that on a line of its own.
    #[must_use]
    pub fn followed_by(self, next: Self) -> Self {
        let both = |one: Plain, two: Plain| {
            format!("{}\n{}", one.expose().trim_end(), two.expose()).into()
        };
        Self {
            shown: both(self.shown, next.shown),
            spoken: both(self.spoken, next.spoken),
        }
    }
}
