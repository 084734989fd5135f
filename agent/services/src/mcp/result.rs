//! A server's result, as text and at most one redacted image.

use base64::prelude::{BASE64_STANDARD, Engine};
use hushgate_gateway::masking::Masker;
use hushgate_gateway::masking::pixels::{Frame, MaskedImage, Ocr};
use hushgate_gateway::model::Part;
use hushgate_gateway::toolset::{Author, Output, Piece};
use hushgate_policy::Context;
use serde_json::Value;

/// More than a model is given of any result, and little enough to mask at once.
const LONGEST: usize = 100_000;

/// With no `ocr`, images are left out.
pub(super) fn output(
    result: &Value,
    server: &str,
    mut ocr: Option<&mut Ocr>,
    masker: &mut Masker,
) -> Output {
    let (mut texts, mut view) = (Vec::new(), Vec::new());
    for block in result["content"].as_array().into_iter().flatten() {
        let field = |name: &str| block[name].as_str().or(block["resource"][name].as_str());
        texts.push(match (field("type"), field("text")) {
            (_, Some(text)) => text.to_owned(),
            (Some("resource_link"), _) => {
                Vec::from_iter(["name", "uri", "description"].into_iter().filter_map(field))
                    .join(" | ")
            }
            (Some("image"), _) => match ocr
                .take()
                .and_then(|ocr| redacted(field("data")?, server, ocr, masker))
            {
                Some(image) => {
                    view.push(Part::Image(image));
                    "(An image follows.)".into()
                }
                None => "(An image is left out.)".into(),
            },
            _ => "(Sound or a file is left out, since it can't be masked.)".into(),
        });
    }
    // Most servers say it twice.
    let is_told = |data: &Value| {
        texts.iter().any(|text| {
            data["content"] == **text
                || data["result"] == **text
                || serde_json::from_str(text).is_ok_and(|it: Value| it == *data)
        })
    };
    let data = result
        .get("structuredContent")
        .filter(|data| !data.is_null() && !is_told(data) && view.is_empty());
    texts.extend(data.map(|data| format!("{data:#}")));
    let text = Some(texts.join("\n"))
        .filter(|it| !it.trim().is_empty())
        .unwrap_or("It gave no result.".into());
    Output {
        view,
        ..Piece::new(Author::Anyone, crate::text::shorten(&text, LONGEST)).into()
    }
}

fn redacted(
    encoded: &str,
    server: &str,
    ocr: &mut Ocr,
    masker: &mut Masker,
) -> Option<MaskedImage> {
    let frame = Frame::decode(&BASE64_STANDARD.decode(encoded).ok()?).ok()?;
    let source = Context {
        app: Some(format!("{server}{}", super::Servers::PLACE)),
        ..Context::default()
    };
    tokio::task::block_in_place(|| {
        masker
            .window(&source)
            .redact(ocr, frame)
            .ok()?
            .encode()
            .ok()
    })
}
