//! A request after masking. Nothing of the client's can get into one except through these variants.

use base64::prelude::{BASE64_STANDARD, Engine};
use hushgate_vault::pixels::MaskedImage;
use hushgate_vault::{Masked, MaskedJson, Vault};
use serde_json::{Value, json};

use crate::model::{data_url, image_format};

/// JSON Schema's keywords that take a number.
const BOUNDS: [&str; 9] = [
    "exclusiveMaximum",
    "exclusiveMinimum",
    "maxItems",
    "maxLength",
    "maximum",
    "minItems",
    "minLength",
    "minimum",
    "multipleOf",
];

pub(super) enum Outgoing<'a> {
    Text(Masked),
    Json(MaskedJson),
    JsonText(MaskedJson),
    /// With the client's own schema, for its bounds.
    Schema(MaskedJson, &'a Value),
    ImageBlock(MaskedImage),
    ImageUrl(MaskedImage),
    /// A number, a flag, one of the dialect's own words, or an identifier.
    Checked(Value),
    List(Vec<Self>),
    Fields(Vec<(&'static str, Self)>),
}

/// What a request shows the model, for the log.
#[derive(Default)]
pub(super) struct Shown {
    pub(super) text: Masked,
    pub(super) last_image: Option<MaskedImage>,
}

impl Outgoing<'_> {
    /// The JSON to send. This is the second line too: a value that was found late in the request is
    /// hidden in its earlier parts.
    pub(super) fn finish(self, vault: &Vault, shown: &mut Shown) -> Value {
        let mut show = |text: &Masked| {
            shown.text.push(text);
            shown.text.push_constant("\n");
        };
        let mut remask_json = |json: &MaskedJson| {
            let json = vault.remask_json(json);
            show(&json.to_text());
            json
        };
        match self {
            Self::Json(json) => remask_json(&json).as_value().clone(),
            Self::JsonText(json) => remask_json(&json).as_value().to_string().into(),
            Self::Schema(json, original) => {
                let mut schema = remask_json(&json).as_value().clone();
                keep_bounds(&mut schema, original);
                schema
            }
            Self::Text(text) => {
                let text = vault.remask(&text);
                show(&text);
                text.as_str().into()
            }
            Self::ImageBlock(image) => {
                let image = shown.last_image.insert(image);
                let bytes = BASE64_STANDARD.encode(image.bytes());
                json!({ "format": image_format(image), "source": { "bytes": bytes } })
            }
            Self::ImageUrl(image) => data_url(shown.last_image.insert(image)).into(),
            Self::Checked(value) => value,
            Self::List(items) => items
                .into_iter()
                .map(|item| item.finish(vault, shown))
                .collect(),
            Self::Fields(fields) => fields
                .into_iter()
                .map(|(key, field)| (key, field.finish(vault, shown)))
                .collect(),
        }
    }
}

/// `"maximum": 2147483647` looks like a phone number, and as a placeholder it would break the schema.
fn keep_bounds(masked: &mut Value, original: &Value) {
    match (masked, original) {
        (Value::Array(masked), Value::Array(original)) => {
            masked
                .iter_mut()
                .zip(original)
                .for_each(|(masked, original)| keep_bounds(masked, original));
        }
        (Value::Object(masked), Value::Object(original)) => {
            for (masked, (key, original)) in masked.values_mut().zip(original) {
                if original.is_number() && BOUNDS.contains(&key.as_str()) {
                    masked.clone_from(original);
                } else {
                    keep_bounds(masked, original);
                }
            }
        }
        _ => {}
    }
}
