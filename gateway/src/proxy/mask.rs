//! Walks a request along its dialect's allow-list, masking as it goes.

use std::collections::HashMap;
use std::sync::Mutex;

use base64::prelude::{BASE64_STANDARD, Engine};
use hushgate_vault::pixels::{Frame, MaskedImage, Ocr};
use hushgate_vault::{Masked, Origin, Vault};
use serde_json::{Map, Value};

use super::fault::Fault;
use super::outgoing::{Outgoing, Shown};
use super::shape::{Shape, is_identifier};
use crate::task::Relayed;
use crate::{Halt, locked};

/// Bedrock's own limit. Each costs a run of OCR.
const MOST_IMAGES: usize = 20;

/// The body to send, and what the gate and the log need to know of it. With no `ocr`, images are
/// refused.
pub(super) fn mask(
    request: &Value,
    shape: &Shape,
    vault: &mut Vault,
    ocr: Option<&Mutex<Ocr>>,
) -> Result<(Vec<u8>, Relayed), Fault> {
    let mut walk = Walk {
        vault,
        ocr,
        images: 0,
        path: Vec::new(),
        voice: Voice::System,
        calls: HashMap::new(),
        open_call: None,
        relayed: Relayed::default(),
    };
    let outgoing = walk.node(request, shape)?;
    let mut shown = Shown::default();
    let body = outgoing.map(|outgoing| outgoing.finish(walk.vault, &mut shown));
    let body = serde_json::to_vec(&body).map_err(|error| Fault::Invalid(error.to_string()))?;
    let relayed = Relayed {
        request: walk.vault.remask(&walk.relayed.request),
        sent: shown.text,
        image: shown.last_image,
        ..walk.relayed
    };
    Ok((body, relayed))
}

/// The messages' own words. The name model reads them together in a third of the time that it
/// takes for one after another. Whatever this leaves out is still read by the walk.
pub(super) fn prose(request: &Value) -> Vec<&str> {
    let messages = request["messages"].as_array().into_iter().flatten();
    let texts = messages.flat_map(|message| {
        let blocks = message["content"].as_array().into_iter().flatten();
        blocks
            .map(|block| &block["text"])
            .chain([&message["content"]])
    });
    texts.filter_map(Value::as_str).collect()
}

/// Whose words the walk is in. The gate trusts a value by where it came from.
#[derive(Clone, PartialEq)]
enum Voice {
    System,
    User,
    /// A value that the model repeats from a tool's result must not pass as the user's.
    Model,
    Outside(String),
}

enum Step {
    Field(&'static str),
    Item(usize),
}

/// A call in the history: the id that it is sent with, and its tool.
struct EarlierCall {
    id: String,
    tool: String,
}

struct Walk<'a> {
    vault: &'a mut Vault,
    ocr: Option<&'a Mutex<Ocr>>,
    images: usize,
    path: Vec<Step>,
    voice: Voice,
    calls: HashMap<&'a str, EarlierCall>,
    open_call: Option<&'a str>,
    relayed: Relayed,
}

impl<'a> Walk<'a> {
    /// `None` for what is left out.
    fn node(&mut self, value: &'a Value, shape: &Shape) -> Result<Option<Outgoing<'a>>, Fault> {
        let checked = || Outgoing::Checked(value.clone());
        Ok(Some(match (shape, value) {
            (Shape::Dropped, _) => return Ok(None),
            (Shape::Refused(what), _) => {
                return Err(self.refuse(&format!("is {what}, which can't be masked")));
            }
            (Shape::StringOr(shape, _), Value::String(_)) | (Shape::StringOr(_, shape), _) => {
                return self.node(value, shape);
            }
            (Shape::Outside(place, shape), _) => {
                let voice = std::mem::replace(&mut self.voice, Voice::Outside((*place).into()));
                let outgoing = self.node(value, shape);
                self.voice = voice;
                return outgoing;
            }
            (Shape::Fields(fields), Value::Object(members)) => return self.fields(members, fields),
            (Shape::List(shape), Value::Array(items)) => {
                let mut list = Vec::with_capacity(items.len());
                for (index, item) in items.iter().enumerate() {
                    self.path.push(Step::Item(index));
                    list.extend(self.node(item, shape)?);
                    self.path.pop();
                }
                Outgoing::List(list)
            }
            (Shape::Text, Value::String(text)) => self.text(text)?,
            (Shape::JsonText, Value::String(text)) => match serde_json::from_str(text) {
                Ok(json) => Outgoing::JsonText(self.json(&json)?),
                Err(_) => self.text(text)?,
            },
            (Shape::Json, _) => Outgoing::Json(self.json(value)?),
            (Shape::Schema, _) => Outgoing::Schema(self.json(value)?, value),
            (Shape::ImageBlock, _) => {
                let encoded = value["source"]["bytes"].as_str();
                Outgoing::ImageBlock(self.image(encoded, "an image in S3 or with no bytes")?)
            }
            (Shape::ImageUrl, Value::String(url)) => {
                let inline = url
                    .strip_prefix("data:")
                    .and_then(|url| url.split_once(";base64,"));
                Outgoing::ImageUrl(self.image(inline.map(|(_, data)| data), "an image by URL")?)
            }
            (Shape::Number, Value::Number(_)) | (Shape::Flag, Value::Bool(_)) => checked(),
            (Shape::Word(words), Value::String(word)) if words.contains(&word.as_str()) => {
                checked()
            }
            (Shape::Role(roles), Value::String(role)) if roles.contains(&role.as_str()) => {
                self.take_role(role);
                checked()
            }
            (Shape::Name, Value::String(name)) if is_identifier(name) => checked(),
            (Shape::CalledName, Value::String(name)) if is_identifier(name) => {
                if let Some(call) = self.open_call.take().and_then(|id| self.calls.get_mut(id)) {
                    call.tool.clone_from(name);
                }
                checked()
            }
            (Shape::CallId, Value::String(id)) => {
                self.open_call = Some(id);
                Outgoing::Checked(self.call(id).id.as_str().into())
            }
            (Shape::AnsweredId, Value::String(id)) => {
                self.voice = Voice::Outside(self.call(id).tool.clone());
                self.relayed.read_outside = true;
                Outgoing::Checked(self.call(id).id.as_str().into())
            }
            _ => return Err(self.refuse(&format!("must be {}", expectation(shape)))),
        }))
    }

    fn fields(
        &mut self,
        members: &'a Map<String, Value>,
        fields: &[(&'static str, Shape)],
    ) -> Result<Option<Outgoing<'a>>, Fault> {
        // Client libraries write null for whatever was not set.
        let is_unknown = |key: &str| fields.iter().all(|(name, _)| *name != key);
        if let Some((key, _)) = members
            .iter()
            .find(|(key, value)| !value.is_null() && is_unknown(key))
        {
            let key: String = key.chars().take(64).collect();
            return Err(self.refuse(&format!(
                "has the field {key:?}, which is not known to be safe to send"
            )));
        }
        let voice = self.voice.clone();
        let (mut kept, mut dropped) = (Vec::new(), false);
        for (name, shape) in fields {
            match (members.get(*name), shape) {
                (None, _) => {}
                (Some(Value::Null), Shape::StringOr(..)) => {
                    kept.push((*name, Outgoing::Checked(Value::Null)))
                }
                (Some(Value::Null), _) => {}
                (Some(value), _) => {
                    self.path.push(Step::Field(name));
                    match self.node(value, shape)? {
                        Some(outgoing) => kept.push((*name, outgoing)),
                        None => dropped = true,
                    }
                    self.path.pop();
                }
            }
        }
        self.voice = voice;
        Ok((!dropped || !kept.is_empty()).then_some(Outgoing::Fields(kept)))
    }

    fn take_role(&mut self, role: &str) {
        self.voice = match role {
            "user" => Voice::User,
            "assistant" => Voice::Model,
            "tool" => Voice::Outside("tool".into()),
            _ => Voice::System,
        };
        if self.voice == Voice::Model {
            self.relayed.answered = self.relayed.user_words.len();
        }
    }

    /// An id that could be a number or a sentence of the client's gets a neutral one.
    fn call(&mut self, id: &'a str) -> &EarlierCall {
        let number = self.calls.len() + 1;
        let is_plain = is_identifier(id) && id.starts_with(|c: char| c.is_ascii_alphabetic());
        self.calls.entry(id).or_insert_with(|| EarlierCall {
            id: if is_plain {
                id.to_owned()
            } else {
                format!("hushgate_call_{number}")
            },
            tool: "tool".into(),
        })
    }

    fn origin(&self) -> Origin {
        match &self.voice {
            Voice::System | Voice::User => Origin::User,
            Voice::Model => Origin::Outside("the conversation".into()),
            Voice::Outside(place) => Origin::Outside(place.clone()),
        }
    }

    fn text(&mut self, text: &str) -> Result<Outgoing<'a>, Fault> {
        let is_outside = matches!(self.voice, Voice::Outside(_));
        // Tools often return serialised JSON, where `Jos\u00e9` would hide a name from the vault.
        if is_outside
            && text.contains('\\')
            && !text.trim().contains('\n')
            && let Ok(json @ (Value::Object(_) | Value::Array(_) | Value::String(_))) =
                serde_json::from_str(text)
        {
            return Ok(Outgoing::JsonText(self.json(&json)?));
        }
        let masked = self.vault.mask(text, &self.origin()).map_err(Halt::from)?;
        if is_outside {
            self.relayed.links.extend(links(text));
        } else if self.voice == Voice::User {
            if self.relayed.answered == self.relayed.user_words.len() {
                self.relayed.request = Masked::default();
            } else {
                self.relayed.request.push_constant("\n");
            }
            self.relayed.request.push(&masked);
            self.relayed.user_words.push(text.into());
        }
        Ok(Outgoing::Text(masked))
    }

    fn json(&mut self, json: &Value) -> Result<hushgate_vault::MaskedJson, Fault> {
        if matches!(self.voice, Voice::Outside(_)) {
            self.relayed.links.extend(links(&json.to_string()));
        }
        Ok(self
            .vault
            .mask_json(json, &self.origin())
            .map_err(Halt::from)?)
    }

    /// `otherwise` says what an image is when it is not inline.
    fn image(&mut self, encoded: Option<&str>, otherwise: &str) -> Result<MaskedImage, Fault> {
        let encoded = encoded
            .ok_or_else(|| self.refuse(&format!("is {otherwise}, which can't be masked")))?;
        let ocr = self.ocr.ok_or(Halt::TextOnly)?;
        self.images += 1;
        if self.images > MOST_IMAGES {
            return Err(self.refuse(&format!("is over the limit of {MOST_IMAGES} images")));
        }
        let file = BASE64_STANDARD
            .decode(encoded)
            .map_err(|_| self.refuse("is not valid base64"))?;
        let frame = Frame::decode(&file)
            .map_err(|error| self.refuse(&format!("can't be read: {error}")))?;
        self.relayed.read_outside = true;
        let redacted = self.vault.redact(
            &mut locked(ocr),
            &frame,
            &Origin::Outside("an image".into()),
        );
        redacted
            .and_then(|redacted| redacted.encode())
            .map_err(|error| Fault::Redaction(error.to_string()))
    }

    fn refuse(&self, why: &str) -> Fault {
        let path: String = (self.path.iter())
            .map(|step| match step {
                Step::Field(name) => format!(".{name}"),
                Step::Item(index) => format!("[{index}]"),
            })
            .collect();
        let place = path.strip_prefix('.').unwrap_or("the request");
        Fault::Invalid(format!("{place} {why}; nothing was sent"))
    }
}

fn expectation(shape: &Shape) -> String {
    match shape {
        Shape::Word(words) | Shape::Role(words) => format!("one of: {}", words.join(", ")),
        Shape::Name | Shape::CalledName => "a name made of letters, digits and _-.:/".into(),
        Shape::Number => "a number".into(),
        Shape::Flag => "true or false".into(),
        Shape::List(_) => "a list".into(),
        Shape::Fields(_) => "an object".into(),
        _ => "a string".into(),
    }
}

/// The links that a text shows. Opening one of them discloses nothing that the model added.
fn links(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| c.is_whitespace() || "\"'<>()\\".contains(c))
        .filter(|word| word.starts_with("https://") || word.starts_with("http://"))
        .map(|link| link.trim_end_matches(['.', ',', ';']).to_owned())
}
