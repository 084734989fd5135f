//! Masks JSON leaf by leaf, so that it stays valid whatever the values hold.

use std::convert::Infallible;

use serde_json::Value;

use crate::leaves::{Label, Leaves};
use crate::stamp::Stamp;
use crate::text::{Source, slice};
use crate::{MaskedJson, Origin, Result, Vault};

impl Vault {
    /// Masks every key, string and number. A key is read as its value's label, so
    /// `{"pin": 4821}` is a secret. A number that is masked becomes a string.
    pub fn mask_json(&mut self, json: &Value, origin: &Origin) -> Result<MaskedJson> {
        let mut leaves = Leaves::default();
        leaves.add(json, Label::None, None);
        let inputs = Vec::from_iter(leaves.inputs());
        let spans = self.scan_inputs(&inputs, origin, Source::Exact)?;
        let stamp = self.mint.stamp(origin);
        let mut masked = inputs.iter().zip(spans).map(|(input, spans)| {
            let whole = stamp.swapping(input.text, &spans).text;
            slice(&whole, input.label..whole.len()).to_owned()
        });
        let Ok(json) = rewrite::<Infallible>(json, None, &mut |_, _| {
            Ok(masked.next().unwrap_or_default())
        });
        Ok(MaskedJson { json, stamp })
    }

    /// [`admit`](Self::admit) for a model's tool arguments.
    pub fn admit_json(&mut self, json: &Value, after_outside: bool) -> Result<MaskedJson> {
        let json = rewrite(json, None, &mut |_, leaf| {
            Ok(self.admit(leaf, after_outside)?.text)
        })?;
        Ok(MaskedJson {
            json,
            stamp: Stamp {
                mint: self.mint,
                is_outside: after_outside,
            },
        })
    }

    /// [`remask`](Self::remask) for JSON.
    pub fn remask_json(&self, &MaskedJson { ref json, stamp }: &MaskedJson) -> Result<MaskedJson> {
        let json = rewrite(json, None, &mut |_, leaf| {
            Ok(self.remask(&stamp.on(leaf))?.text)
        })?;
        Ok(MaskedJson { json, stamp })
    }
}

/// A copy of `json` with `change(key, text)` in place of each key, string and number.
pub(crate) fn rewrite<E>(
    json: &Value,
    key: Option<&str>,
    change: &mut impl FnMut(Option<&str>, &str) -> Result<String, E>,
) -> Result<Value, E> {
    Ok(match json {
        Value::Null | Value::Bool(_) => json.clone(),
        Value::Number(number) => {
            let digits = number.to_string();
            let changed = change(key, &digits)?;
            if changed == digits {
                json.clone()
            } else {
                Value::String(changed)
            }
        }
        Value::String(text) => Value::String(change(key, text)?),
        Value::Array(items) => items
            .iter()
            .map(|item| rewrite(item, key, change))
            .collect::<Result<_, E>>()?,
        Value::Object(members) => {
            let mut object = serde_json::Map::new();
            for (key, value) in members {
                let mut name = change(None, key)?;
                // Two spellings of one value share a placeholder; neither member may be lost.
                while !name.is_empty() && object.contains_key(&name) {
                    name.push(' ');
                }
                object.insert(name, rewrite(value, Some(key), change)?);
            }
            Value::Object(object)
        }
    })
}
