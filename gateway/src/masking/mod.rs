//! All that other crates may use of the vault. None of it restores a task's values.
//!
//! ```compile_fail,E0603
//! use hushgate_gateway::masking::Vault;
//! ```

mod detector;

use std::collections::BTreeSet;
use std::sync::Arc;

use hushgate_policy::{Context, Policy};
pub use hushgate_vault::relay::{Refusal, Shape, is_identifier};
pub use hushgate_vault::{
    Detector, Error, Field, Kind, MAX_TEXT_BYTES, Masked, MaskedJson, NAME_MODEL, Place, Plain,
    Settings, Span, StreamRestorer, is_ordinary_word, pixels, table_labels,
};
use hushgate_vault::{Origin, Vault};
use pixels::{Frame, Ocr, PixelRect, Redacted};
use serde_json::Value;

/// Lent to a running tool that lays out a view. It masks, and can't restore:
///
/// ```compile_fail,E0616
/// fn peek(masker: &mut hushgate_gateway::masking::Masker) {
///     let _ = masker.vault.restore("[EMAIL_1]");
/// }
/// ```
pub struct Masker<'a> {
    pub(crate) vault: &'a mut Vault,
    pub(crate) policy: &'a Policy,
    pub(crate) shown_links: &'a mut BTreeSet<String>,
}

impl Masker<'_> {
    /// What tells whether a search's hit is a piece of a value.
    pub fn detector(&self) -> &Detector {
        self.vault.detector()
    }

    /// The way to mask what a window shows.
    pub fn window(&mut self, context: &Context) -> WindowMasker<'_> {
        let is_withheld = self.policy.never_capture(context);
        self.shown_links
            .extend(context.url.clone().filter(|_| !is_withheld));
        WindowMasker {
            vault: self.vault,
            origin: Origin::Outside(context.place().unwrap_or_else(|| "the screen".into())),
            app: context.app.clone().unwrap_or_default(),
            is_withheld,
        }
    }
}

/// Masks one window's content. Of a window that the rules never capture, it gives only the app's name.
pub struct WindowMasker<'a> {
    vault: &'a mut Vault,
    origin: Origin,
    app: String,
    is_withheld: bool,
}

impl WindowMasker<'_> {
    /// Whether the rules never capture it.
    pub fn is_withheld(&self) -> bool {
        self.is_withheld
    }

    /// The app's name, on one line.
    pub fn app(&mut self) -> Result<Masked, Error> {
        self.vault
            .mask(&self.app.replace(char::is_control, " "), &self.origin)
    }

    /// Masks each field's value.
    pub fn mask_fields(&mut self, fields: &[Field]) -> Result<Vec<Masked>, Error> {
        match self.is_withheld {
            true => Ok(vec![Masked::default(); fields.len()]),
            false => self.vault.mask_fields(fields, &self.origin),
        }
    }

    /// Paints over every value in the frame.
    pub fn redact(&mut self, ocr: &mut Ocr, mut frame: Frame) -> Result<Redacted, pixels::Error> {
        if self.is_withheld {
            let (width, height) = frame.image.dimensions();
            (frame.texts, frame.blank) = (
                Vec::new(),
                vec![PixelRect {
                    x: 0,
                    y: 0,
                    width,
                    height,
                }],
            );
        }
        self.vault.redact(ocr, &frame, &self.origin)
    }

    /// A line for each pair of placeholders that belong together.
    pub fn links(&self) -> Masked {
        self.vault.links()
    }
}

/// Masks for a person to look at. No task will send what it makes.
pub struct Scratch {
    vault: Vault,
    links: BTreeSet<String>,
}

impl Scratch {
    /// A conversation of its own.
    pub fn new(detector: Arc<Detector>) -> Self {
        Self {
            vault: Vault::new(detector),
            links: BTreeSet::new(),
        }
    }

    /// The same for a recording, whose placeholders stay as they are.
    pub fn for_a_recording(detector: Arc<Detector>) -> Self {
        Self {
            vault: Vault::for_masked_text(detector),
            links: BTreeSet::new(),
        }
    }

    /// The masked text, and where its values were.
    pub fn mask(&mut self, text: &str) -> Result<(Masked, Vec<Span>), Error> {
        self.vault.mask_with_spans(text, &Origin::User)
    }

    /// Paints over every value in the frame.
    pub fn redact(&mut self, ocr: &mut Ocr, frame: &Frame) -> Result<Redacted, pixels::Error> {
        self.vault
            .redact(ocr, frame, &Origin::Outside("an image".into()))
    }

    /// Real text without what must not be said aloud.
    pub fn aloud(&self, text: &str) -> Plain {
        self.vault.aloud(text)
    }

    /// What a tool would be lent under these rules.
    pub fn masker<'a>(&'a mut self, policy: &'a Policy) -> Masker<'a> {
        Masker {
            vault: &mut self.vault,
            policy,
            shown_links: &mut self.links,
        }
    }
}

/// Restores a reply for the API client that gave every value in it.
#[derive(Clone, Copy)]
pub struct Restoring<'a>(pub(crate) &'a Vault);

impl Restoring<'_> {
    /// Takes the next piece of a run of words, and gives what is now certain.
    pub fn push(self, run: &mut StreamRestorer, piece: &str) -> String {
        run.push(self.0, piece).expose().to_owned()
    }

    /// Gives what a run held back.
    pub fn finish(self, run: &mut StreamRestorer) -> String {
        run.finish(self.0).expose().to_owned()
    }

    /// Restores inside the strings of a reply that is JSON.
    pub fn json(self, json: &Value) -> Value {
        self.0.restore_json_reply(json)
    }
}
