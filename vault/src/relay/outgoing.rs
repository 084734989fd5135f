//! A request after masking. Nothing of the client's can get into one except through these variants.

use crate::pixels::MaskedImage;
use crate::{Masked, MaskedJson, Origin, Vault};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Refusal;
use super::Relayed;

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
    ImageSource(MaskedImage),
    /// Masked last, when all the request's values are known.
    Name(&'a str),
    /// A number, a flag, one of the dialect's own words, or an id.
    Checked(Value),
    List(Vec<Self>),
    Fields(Vec<(&'static str, Self)>),
}

impl Outgoing<'_> {
    /// The JSON to send. This is the second line too: a value that was found late in the request is
    /// hidden in its earlier parts.
    pub(super) fn finish(self, vault: &mut Vault, shown: &mut Relayed) -> Result<Value, Refusal> {
        let mut show = |text: &Masked| {
            shown.sent.push(text);
            shown.sent.push_constant("\n");
        };
        let mut remask_json = |json: &MaskedJson| {
            let json = vault.remask_json(json)?;
            show(&json.to_text());
            Ok::<_, Refusal>(json.as_value().clone())
        };
        Ok(match self {
            Self::Json(json) => remask_json(&json)?,
            Self::JsonText(json) => remask_json(&json)?.to_string().into(),
            Self::Schema(json, original) => {
                let mut schema = remask_json(&json)?;
                keep_bounds(&mut schema, original);
                schema
            }
            Self::Text(text) => {
                let text = vault.remask(&text)?;
                show(&text);
                text.as_str().into()
            }
            Self::Name(name) => {
                let masked =
                    vault.mask_identifier(name, &Origin::Stored("a tool's name".into()))?;
                shown.tool_names.insert(masked.to_string(), name.to_owned());
                masked.as_str().into()
            }
            Self::ImageBlock(image) => {
                shown.images.push(image.clone());
                json!({ "format": image.format().as_str(), "source": { "bytes": BASE64_STANDARD.encode(image.bytes()) } })
            }
            Self::ImageUrl(image) => {
                shown.images.push(image.clone());
                image.data_url().into()
            }
            Self::ImageSource(image) => {
                shown.images.push(image.clone());
                json!({ "type": "base64", "media_type": format!("image/{}", image.format().as_str()), "data": BASE64_STANDARD.encode(image.bytes()) })
            }
            Self::Checked(value) => value,
            Self::List(items) => items
                .into_iter()
                .map(|item| item.finish(vault, shown))
                .collect::<Result<_, _>>()?,
            Self::Fields(fields) => {
                let fields = fields
                    .into_iter()
                    .map(|(key, field)| Ok((key, field.finish(vault, shown)?)));
                fields.collect::<Result<_, Refusal>>()?
            }
        })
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
