//! A received mail as text, whatever its parts and character sets.

use chrono::DateTime;
use mail_parser::{Address, HeaderValue, Message, MessageParser, MimeHeaders, PartType};

use crate::clock::Zone;
use crate::error::Result;
use crate::text::{self, one_line};

pub(super) struct Incoming<'a>(Message<'a>);

impl<'a> Incoming<'a> {
    /// What is not a mail at all reads as an empty one, so that it cannot break a listing.
    pub(super) fn parse(raw: &'a [u8]) -> Self {
        Self(MessageParser::default().parse(raw).unwrap_or_default())
    }

    fn is_empty(&self) -> bool {
        self.0.parts.is_empty()
    }

    pub(super) fn subject(&self) -> String {
        if self.is_empty() {
            return String::new();
        }
        one_line(self.0.subject().unwrap_or_default())
    }

    /// One line for a listing.
    pub(super) fn heading(&self, zone: Zone, show_recipients: bool) -> String {
        if self.is_empty() {
            return "(not readable)".to_owned();
        }
        let who = if show_recipients {
            format!("to {}", people(self.0.to()))
        } else {
            format!("from {}", people(self.0.from()))
        };
        format!("{} | {who} | {}", self.date(zone), self.subject())
    }

    pub(super) fn text(&self, zone: Zone, part: Option<u16>) -> Result<String> {
        if self.is_empty() {
            return Ok("(not readable)".to_owned());
        }
        let attachments = self
            .0
            .attachments()
            .filter_map(|part| part.attachment_name());
        let headers = [
            ("From", people(self.0.from())),
            ("Reply-To", people(self.0.reply_to())),
            ("To", people(self.0.to())),
            ("Cc", people(self.0.cc())),
            ("Date", self.date(zone)),
            ("Subject", self.subject()),
            (
                "Attachments",
                attachments.map(one_line).collect::<Vec<_>>().join(", "),
            ),
        ];
        let headers = headers.iter().filter(|(_, value)| !value.is_empty());
        let headers: String = headers
            .map(|(name, value)| format!("{name}: {value}\n"))
            .collect();
        Ok(format!("{headers}\n{}", text::part(&body(&self.0)?, part)?))
    }

    fn date(&self, zone: Zone) -> String {
        let sent = self.0.date().map(mail_parser::DateTime::to_timestamp);
        let sent = sent.and_then(|seconds| DateTime::from_timestamp(seconds, 0));
        sent.map(|sent| zone.in_words(sent)).unwrap_or_default()
    }

    /// Who gets a reply, and who gets a copy. A reply to one's own mail goes to its recipients.
    pub(super) fn reply_recipients(&self, own: &str, all: bool) -> (Vec<String>, Vec<String>) {
        if self.is_empty() {
            return Default::default();
        }
        let is_own = |address: &String| address.eq_ignore_ascii_case(own);
        let (from, reply_to) = (addresses(self.0.from()), addresses(self.0.reply_to()));
        let to = match (from.iter().any(is_own), reply_to.is_empty()) {
            (true, true) => addresses(self.0.to()),
            (false, true) => from,
            (_, false) => reply_to,
        };
        let mut cc: Vec<String> = Vec::new();
        for other in [self.0.to(), self.0.cc()].into_iter().flat_map(addresses) {
            let known = |known: &String| known.eq_ignore_ascii_case(&other);
            if all && !is_own(&other) && !to.iter().chain(&cc).any(known) {
                cc.push(other);
            }
        }
        (to, cc)
    }

    /// The ids that a reply must refer to, this mail's last.
    pub(super) fn thread(&self) -> Vec<String> {
        const KEPT: usize = 10;
        if self.is_empty() {
            return Vec::new();
        }
        let earlier = match self.0.references() {
            HeaderValue::Empty => self.0.in_reply_to(),
            references => references,
        };
        let earlier = earlier
            .as_text_list()
            .unwrap_or_default()
            .iter()
            .map(AsRef::as_ref);
        // A stranger wrote these, and they go into our headers.
        let is_id = |id: &&str| {
            id.len() < 250
                && id
                    .chars()
                    .all(|c| c.is_ascii_graphic() && !"<>".contains(c))
        };
        let ids = earlier.chain(self.0.message_id()).filter(is_id);
        let mut ids: Vec<_> = ids.map(|id| format!("<{id}>")).collect();
        ids.split_off(ids.len().saturating_sub(KEPT))
    }
}

/// Every text part in order, then any mail that is forwarded as an attachment.
fn body(message: &Message) -> Result<String> {
    let forwarded = message.attachments().filter_map(|part| part.message());
    let mut texts = vec![own_text(message)?];
    for inner in forwarded.filter(|inner| !inner.parts.is_empty()) {
        let (from, subject) = (people(inner.from()), inner.subject().unwrap_or_default());
        let text = own_text(inner)?;
        texts.push(format!("Forwarded mail from {from}: {subject}\n{text}"));
    }
    Ok(texts.join("\n\n"))
}

fn own_text(message: &Message) -> Result<String> {
    let read = |parts: &[u32]| {
        let parts = parts.iter().filter_map(|&part| message.part(part));
        let texts = parts.map(|part| match &part.body {
            PartType::Text(text) => Ok(text.replace("\r\n", "\n")),
            PartType::Html(html) => text::from_html(html),
            _ => Ok(String::new()),
        });
        Ok(texts
            .collect::<Result<Vec<_>>>()?
            .join("\n")
            .trim()
            .to_owned())
    };
    // Some senders leave the plain alternative blank.
    match read(&message.text_body)? {
        plain if plain.is_empty() => read(&message.html_body),
        plain => Ok(plain),
    }
}

fn people(header: Option<&Address>) -> String {
    let people = header.into_iter().flat_map(Address::iter);
    let people: Vec<_> = people
        .map(|person| match (person.name(), person.address()) {
            (Some(name), Some(address)) => format!("{name} <{address}>"),
            (name, address) => name.or(address).unwrap_or_default().to_owned(),
        })
        .collect();
    one_line(&people.join(", "))
}

fn addresses(header: Option<&Address>) -> Vec<String> {
    let people = header.into_iter().flat_map(Address::iter);
    people
        .filter_map(|person| Some(person.address()?.to_owned()))
        .collect()
}
