//! The general pasteboard.

use objc2::rc::Retained;
use objc2::runtime::ProtocolObject;
use objc2_app_kit::{NSPasteboard, NSPasteboardItem};
use objc2_foundation::{NSArray, NSData, NSString};

use crate::{Error, Result};

const TEXT: &str = "public.utf8-plain-text";
/// Clipboard histories skip an item that has this type.
const CONCEALED: &str = "org.nspasteboard.ConcealedType";

/// Each item's types, with their bytes.
pub(crate) type Clipping = Vec<Vec<(String, Vec<u8>)>>;

pub(super) fn text() -> Option<String> {
    Some(
        NSPasteboard::generalPasteboard()
            .stringForType(&NSString::from_str(TEXT))?
            .to_string(),
    )
}

pub(super) fn clipping() -> Clipping {
    let items = NSPasteboard::generalPasteboard()
        .pasteboardItems()
        .map(|items| items.to_vec())
        .unwrap_or_default();
    let forms = |item: &Retained<NSPasteboardItem>| {
        item.types()
            .iter()
            .filter_map(|kind| Some((kind.to_string(), item.dataForType(&kind)?.to_vec())))
            .collect()
    };
    items.iter().map(forms).collect()
}

pub(super) fn set_text(text: &str) -> Result<()> {
    write(vec![vec![
        (TEXT.into(), text.into()),
        (CONCEALED.into(), Vec::new()),
    ]])
}

pub(super) fn write(clipping: Clipping) -> Result<()> {
    let item = |forms: Vec<(String, Vec<u8>)>| {
        let item = NSPasteboardItem::new();
        for (kind, bytes) in forms {
            item.setData_forType(&NSData::from_vec(bytes), &NSString::from_str(&kind));
        }
        ProtocolObject::from_retained(item)
    };
    let (board, items) = (
        NSPasteboard::generalPasteboard(),
        Vec::from_iter(clipping.into_iter().map(item)),
    );
    board.clearContents();
    match items.is_empty() || board.writeObjects(&NSArray::from_retained_slice(&items)) {
        true => Ok(()),
        false => Err(Error::system("use the clipboard", "it refused the content")),
    }
}
