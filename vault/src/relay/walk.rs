//! Walks a request along its dialect's allow-list, masking as it goes.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, PoisonError};

use crate::pixels::{Frame, MaskedImage, Ocr};
use crate::{Echoing, Kind, Masked, MaskedJson, Origin, Vault};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value};

use super::outgoing::Outgoing;
use super::replies::Replies;
use super::shape::{Shape, is_identifier};
use super::{Refusal, Relayed};

/// Bedrock's own limit. Each costs a run of OCR.
const MOST_IMAGES: usize = 20;

/// Masks a request of this shape. With no `ocr`, an image is refused.
pub fn mask(
    json: &Value,
    shape: &Shape,
    ocr: Option<&Mutex<Ocr>>,
    vault: &mut Vault,
    replies: &Replies,
) -> Result<Relayed, Refusal> {
    // A fault here comes again in the walk, which reports it.
    let _ = vault.detector.prepare(&prose(json));
    let mut walk = Walk {
        vault,
        replies,
        ocr,
        images: 0,
        path: Vec::new(),
        voice: Voice::System,
        calls: HashMap::new(),
        open_call: None,
        typed: None,
        is_echoed: None,
        adjacent: VecDeque::new(),
        relayed: Relayed::default(),
    };
    let outgoing = walk.node(json, shape)?;
    let mut relayed = walk.relayed;
    let body = outgoing
        .map(|outgoing| outgoing.finish(walk.vault, &mut relayed))
        .transpose()?;
    relayed.body = body.unwrap_or_default().to_string().into_bytes();
    relayed.request = walk.vault.remask(&relayed.request)?;
    Ok(relayed)
}

/// The messages' own words. The name model reads them together in a third of the time that it
/// takes for one after another. Whatever this leaves out is still read by the walk.
fn prose(request: &Value) -> Vec<&str> {
    let messages = ["messages", "input"]
        .into_iter()
        .filter_map(|key| request[key].as_array())
        .flatten();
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
    /// What the client's program says of itself.
    Client(&'static str),
    Tool(String),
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
    replies: &'a Replies,
    ocr: Option<&'a Mutex<Ocr>>,
    images: usize,
    path: Vec<Step>,
    voice: Voice,
    calls: HashMap<&'a str, EarlierCall>,
    open_call: Option<&'a str>,
    /// Within an echo, whether all of its strings so far are the provider's own.
    is_echoed: Option<bool>,
    /// The object whose `type` has been checked.
    typed: Option<&'a Value>,
    /// Text parts that have been masked together, and not yet reached.
    adjacent: VecDeque<(&'a str, Masked)>,
    relayed: Relayed,
}

impl<'a> Walk<'a> {
    /// `None` for what is left out.
    fn node(&mut self, value: &'a Value, shape: &Shape) -> Result<Option<Outgoing<'a>>, Refusal> {
        let checked = || Outgoing::Checked(value.clone());
        Ok(Some(match (shape, value) {
            (Shape::Dropped, _) => return Ok(None),
            (Shape::Refused(what), _) => {
                return Err(self.refuse(&format!("is {what}, which can't be masked")));
            }
            (Shape::Remote(_), Value::Bool(false)) => checked(),
            (Shape::Remote(what), _) => {
                return Err(self.refuse(&format!(
                    "{what}, which is beyond the reach of the vault and the gate"
                )));
            }
            (Shape::Typed(kinds), Value::Object(_)) => {
                let kind = value["type"].as_str().unwrap_or_default();
                let Some((name, shape)) = kinds.iter().find(|(name, _)| *name == kind) else {
                    return Err(self.refuse(&format!(
                        "has the type {:?}, which is not known to be safe to send",
                        kind.chars().take(64).collect::<String>()
                    )));
                };
                let outer = self.typed.replace(value);
                let outgoing = self.node(value, shape)?;
                self.typed = outer;
                match outgoing {
                    Some(Outgoing::Fields(mut fields)) if !name.is_empty() => {
                        fields.insert(0, ("type", Outgoing::Checked((*name).into())));
                        Outgoing::Fields(fields)
                    }
                    other => return Ok(other),
                }
            }
            (Shape::As(role, shape), _) => {
                let voice = self.voice.clone();
                self.take_role(role);
                let outgoing = self.node(value, shape);
                self.voice = voice;
                return outgoing;
            }
            (Shape::Echo(shape), _) => {
                self.is_echoed = None;
                let outgoing = self.node(value, shape)?;
                return Ok(outgoing.filter(|_| self.is_echoed.take() == Some(true)));
            }
            (Shape::Verbatim, Value::String(text)) if text.is_empty() => checked(),
            (Shape::Verbatim, Value::String(text)) => {
                let is_known = self.replies.gave_verbatim(text);
                self.is_echoed = Some(is_known && self.is_echoed != Some(false));
                return Ok(is_known.then(checked));
            }
            (Shape::ImageSource, _) => {
                let encoded = value["data"].as_str().filter(|_| value["type"] == "base64");
                Outgoing::ImageSource(self.image(encoded, "an image by URL or by file id")?)
            }
            (Shape::StringOr(shape, _), Value::String(_)) | (Shape::StringOr(_, shape), _) => {
                return self.node(value, shape);
            }
            (Shape::Described(place, shape), _) => {
                let voice = std::mem::replace(&mut self.voice, Voice::Client(place));
                let outgoing = self.node(value, shape);
                self.voice = voice;
                return outgoing;
            }
            (Shape::Fields(fields), Value::Object(members)) => return self.fields(members, fields),
            (Shape::List(shape), Value::Array(items)) => {
                self.read_ahead(items)?;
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
            (Shape::Address, Value::String(name)) if is_identifier(name) => checked(),
            (Shape::Name, Value::String(name)) if is_identifier(name) => Outgoing::Name(name),
            (Shape::CalledName, Value::String(name)) if is_identifier(name) => {
                if let Some(call) = self.open_call.and_then(|id| self.calls.get_mut(id)) {
                    call.tool.clone_from(name);
                }
                Outgoing::Name(name)
            }
            (Shape::CallId, Value::String(id)) => {
                self.open_call = Some(id);
                Outgoing::Checked(self.call(id).id.as_str().into())
            }
            (Shape::AnsweredId, Value::String(id)) => {
                self.voice = Voice::Tool(self.call(id).tool.clone());
                Outgoing::Checked(self.call(id).id.as_str().into())
            }
            _ => return Err(self.refuse(&format!("must be {}", expectation(shape)))),
        }))
    }

    fn fields(
        &mut self,
        members: &'a Map<String, Value>,
        fields: &[(&'static str, Shape)],
    ) -> Result<Option<Outgoing<'a>>, Refusal> {
        // Client libraries write null for whatever was not set.
        let is_typed = self
            .typed
            .and_then(Value::as_object)
            .is_some_and(|it| std::ptr::eq(it, members));
        let is_unknown =
            |key: &str| fields.iter().all(|(name, _)| *name != key) && !(is_typed && key == "type");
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
            "tool" => Voice::Tool("tool".into()),
            _ => Voice::System,
        };
        if self.voice == Voice::Model {
            self.relayed.answered = self.relayed.user_words.len();
        }
    }

    /// An id that could be a number or a sentence of the client's gets a neutral one.
    fn call(&mut self, id: &'a str) -> &EarlierCall {
        let number = self.calls.len() + 1;
        // A provider's own ids are random, and so look like secrets.
        let holds_no_value = || {
            self.vault
                .patterns_in(&id.replace('_', " "))
                .iter()
                .all(|kind| *kind == Kind::Secret)
        };
        let is_plain = is_identifier(id)
            && id.starts_with(|c: char| c.is_ascii_alphabetic())
            && holds_no_value();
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
            Voice::Model => Origin::Stored("the conversation".into()),
            Voice::Client(place) => Origin::Stored((*place).into()),
            Voice::Tool(tool) => Origin::Outside(tool.clone()),
        }
    }

    /// Masks content in the present voice. The model's may hold values that were restored into it.
    fn masking<T>(
        &mut self,
        mask: impl FnOnce(&mut Vault, &Origin) -> crate::Result<T>,
    ) -> Result<T, Refusal> {
        let origin = self.origin();
        Ok(match self.voice {
            Voice::Model => self.vault.mask_untraced(|vault| mask(vault, &origin))?,
            _ => mask(self.vault, &origin)?,
        })
    }

    /// The model's words as it wrote them, if they are a reply that was restored here.
    fn as_written(&mut self, restored: &Value) -> Option<MaskedJson> {
        let trace = (self.voice == Voice::Model).then(|| self.replies.trace_of(restored))??;
        Some(self.vault.readmit(restored, &trace, &self.origin()))
    }

    /// A model reads a message's text parts as one text, so a value may lie across them.
    fn read_ahead(&mut self, items: &'a [Value]) -> Result<(), Refusal> {
        let parts: Vec<_> = items
            .iter()
            .filter_map(|item| item["text"].as_str())
            .collect();
        if parts.len() > 1 {
            let masked = self.masking(|vault, origin| vault.mask_adjacent(&parts, origin))?;
            self.adjacent.extend(parts.into_iter().zip(masked));
        }
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<Outgoing<'a>, Refusal> {
        let read_ahead = self
            .adjacent
            .iter()
            .position(|(part, _)| std::ptr::eq(*part, text));
        let read_ahead = read_ahead.and_then(|at| self.adjacent.remove(at));
        if self.voice == Voice::Model {
            if let Some(written) = self.as_written(&text.into()) {
                return Ok(Outgoing::Text(written.text_at("")));
            }
            if let Some(written) = serde_json::from_str(text)
                .ok()
                .and_then(|json| self.as_written(&json))
            {
                return Ok(Outgoing::JsonText(written));
            }
        }
        let masked = match read_ahead {
            Some((_, masked)) => masked,
            None => self.masking(|vault, origin| vault.mask(text, origin))?,
        };
        if matches!(self.voice, Voice::Tool(_)) {
            self.relayed.results.push(text.into());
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

    fn json(&mut self, json: &Value) -> Result<MaskedJson, Refusal> {
        if let Some(written) = self.as_written(json) {
            let call = self.open_call.and_then(|id| self.calls.get(id));
            let echoing = call.map(|call| Echoing::From {
                place: call.tool.clone(),
                field: None,
            });
            echoing.inspect(|echoing| self.vault.expect_back(&written, echoing));
            return Ok(written);
        }
        if matches!(self.voice, Voice::Tool(_)) {
            self.relayed.results.push(json.to_string().into());
        }
        self.masking(|vault, origin| vault.mask_json(json, origin))
    }

    /// `otherwise` says what an image is when it is not inline.
    fn image(&mut self, encoded: Option<&str>, otherwise: &str) -> Result<MaskedImage, Refusal> {
        let encoded = encoded
            .ok_or_else(|| self.refuse(&format!("is {otherwise}, which can't be masked")))?;
        let ocr = self.ocr.ok_or(Refusal::TextOnly)?;
        self.images += 1;
        if self.images > MOST_IMAGES {
            return Err(self.refuse(&format!("is over the limit of {MOST_IMAGES} images")));
        }
        let file = BASE64_STANDARD
            .decode(encoded)
            .map_err(|_| self.refuse("is not valid base64"))?;
        let frame = Frame::decode(&file)
            .map_err(|error| self.refuse(&format!("can't be read: {error}")))?;
        let redacted = self.vault.redact(
            &mut ocr.lock().unwrap_or_else(PoisonError::into_inner),
            &frame,
            &Origin::Outside("an image".into()),
        );
        redacted
            .and_then(|redacted| redacted.encode())
            .map_err(Refusal::Redaction)
    }

    fn refuse(&self, why: &str) -> Refusal {
        let path: String = (self.path.iter())
            .map(|step| match step {
                Step::Field(name) => format!(".{name}"),
                Step::Item(index) => format!("[{index}]"),
            })
            .collect();
        let place = path.strip_prefix('.').unwrap_or("the request");
        Refusal::Invalid(format!("{place} {why}; nothing was sent"))
    }
}

fn expectation(shape: &Shape) -> String {
    match shape {
        Shape::Word(words) | Shape::Role(words) => format!("one of: {}", words.join(", ")),
        Shape::Address | Shape::Name | Shape::CalledName => {
            "a name made of letters, digits and _-.:/".into()
        }
        Shape::Number => "a number".into(),
        Shape::Flag => "true or false".into(),
        Shape::List(_) => "a list".into(),
        Shape::Fields(_) | Shape::Typed(_) => "an object".into(),
        _ => "a string".into(),
    }
}
