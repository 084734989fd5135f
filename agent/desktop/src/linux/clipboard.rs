//! The X11 clipboard.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use arboard::{ImageData, SetExtLinux as _};

use crate::Result;
use crate::error::Doing;

/// Opened on first use and then kept, because the content lives in the process that set it.
#[derive(Default)]
pub(super) struct Clipboard(Mutex<Option<arboard::Clipboard>>);

/// The richest form of what the clipboard held.
#[derive(Hash)]
pub(crate) enum Clipping {
    Files(Vec<PathBuf>),
    /// Its width, height and pixels.
    Image(usize, usize, Vec<u8>),
    Html(String, Option<String>),
    Text(String),
    Nothing,
}

impl Clipboard {
    pub(super) fn text(&self) -> Option<String> {
        self.with(arboard::Clipboard::get_text).ok()
    }

    pub(super) fn clipping(&self) -> Result<Clipping> {
        self.with(|clipboard| {
            let plain = clipboard.get_text().ok();
            let files = clipboard
                .get()
                .file_list()
                .ok()
                .filter(|files| !files.is_empty());
            // An office suite offers a picture of copied text too.
            let clipping = (files.map(Clipping::Files))
                .or_else(|| {
                    plain
                        .is_none()
                        .then(|| clipboard.get_image().ok())?
                        .map(|it| Clipping::Image(it.width, it.height, it.bytes.into()))
                })
                .or_else(|| Some(Clipping::Html(clipboard.get().html().ok()?, plain.clone())))
                .or(plain.map(Clipping::Text));
            Ok(clipping.unwrap_or(Clipping::Nothing))
        })
    }

    pub(super) fn set(&self, clipping: Clipping) -> Result<()> {
        self.with(|clipboard| match clipping {
            Clipping::Files(files) => clipboard.set().file_list(&files),
            Clipping::Image(width, height, bytes) => clipboard.set_image(ImageData {
                width,
                height,
                bytes: bytes.into(),
            }),
            Clipping::Html(html, plain) => clipboard.set_html(html, plain),
            Clipping::Text(text) => clipboard.set().exclude_from_history().text(text),
            Clipping::Nothing => clipboard.clear(),
        })
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&mut arboard::Clipboard) -> Result<T, arboard::Error>,
    ) -> Result<T> {
        const USE: &str = "use the clipboard";
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match &mut *slot {
            Some(clipboard) => work(clipboard),
            None => work(slot.insert(arboard::Clipboard::new().doing(USE)?)),
        }
        .doing(USE)
    }
}
