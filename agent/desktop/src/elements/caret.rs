//! The text that is being edited, and the place in it.

use std::ops::Range;

use super::context::focused_handle;
use crate::platform::Platform;
use crate::{Error, Result, Window};

/// A field's text, unmasked, with what is selected in it.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Caret {
    /// The text. In a rich editor it is one paragraph.
    pub text: Vec<char>,
    /// It is empty where there is only a caret.
    pub selection: Range<usize>,
}

pub(crate) fn caret(platform: &impl Platform, window: &Window) -> Result<Option<Caret>> {
    let Some(field) = focused_handle(platform, window)? else {
        return Ok(None);
    };
    let caret = platform.caret(&field)?.map(|(text, selection)| Caret {
        text: text.chars().collect(),
        selection,
    });
    Ok(caret.filter(|it| it.text.get(it.selection.clone()).is_some()))
}

/// What follows, such as Backspace, acts on the selection, so one that did not take is an error.
pub(crate) fn select(platform: &impl Platform, window: &Window, range: Range<usize>) -> Result<()> {
    let field = focused_handle(platform, window)?.ok_or(Error::Unfit("no field has the focus"))?;
    platform.select(&field, range.clone())?;
    let has_taken = || Ok(platform.caret(&field)?.is_some_and(|(_, now)| now == range));
    crate::platform::wait_until(std::time::Duration::from_secs(2), has_taken)?
        .then_some(())
        .ok_or(Error::Unfit("the app did not select it"))
}
