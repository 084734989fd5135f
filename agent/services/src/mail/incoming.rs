//! A received mail as text, whatever its parts and character sets.

use chrono::DateTime;
use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{
    Address, Encoding, HeaderValue, Message, MessageParser, MessagePart, MimeHeaders, PartType,
};

use super::attachment::Attachment;
use super::html;
use crate::clock::Zone;
use crate::error::{Result, invalid};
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
        Ok(format!(
            "{}\n{}",
            self.headers(zone),
            text::part(&body(&self.0)?, part)?
        ))
    }

    /// The lines in which an IMAP key such as `FROM` looks for these words.
    pub(super) fn searched(&self, key: &str, words: &str, zone: Zone) -> String {
        match key {
            _ if self.is_empty() => String::new(),
            "FROM" => people(self.0.from()),
            "TO" => people(self.0.to()),
            _ => text::lines_with(
                &(self.headers(zone) + &body(&self.0).unwrap_or_default()),
                words,
            ),
        }
    }

    /// As it is quoted in a mail that forwards it.
    pub(super) fn quoted(&self, zone: Zone) -> Result<String> {
        if self.is_empty() {
            return Err(invalid("that mail is not readable"));
        }
        Ok(format!("{}\n{}", self.headers(zone), own_text(&self.0)?))
    }

    pub(super) fn attachments(&self) -> Vec<Attachment> {
        let all = self.0.attachments().map(|part| {
            let unnamed = if part.is_message() { "mail.eml" } else { "" };
            Attachment::new(
                part.attachment_name().unwrap_or(unnamed),
                self.bytes_of(part),
            )
        });
        all.collect()
    }

    /// The parser gives text in UTF-8, which is no longer the file that was sent.
    fn bytes_of(&self, part: &MessagePart) -> Vec<u8> {
        let range = part.raw_body_offset() as usize..part.raw_end_offset() as usize;
        let raw = self.0.raw_message().get(range).filter(|_| part.is_text());
        let sent = raw.and_then(|raw| match part.encoding {
            Encoding::None => Some(raw.to_vec()),
            Encoding::QuotedPrintable => quoted_printable_decode(raw),
            Encoding::Base64 => base64_decode(raw),
        });
        sent.unwrap_or_else(|| part.contents().to_vec())
    }

    /// Counted from 1, as [`Self::text`] lists them.
    pub(super) fn attachment(&self, number: u8) -> Result<Attachment> {
        let all = self.attachments();
        let missing = match all.len() {
            0 => invalid("that mail has no attachment"),
            count => invalid(format!("the attachments are 1 to {count}")),
        };
        all.into_iter()
            .nth(usize::from(number).wrapping_sub(1))
            .ok_or(missing)
    }

    fn headers(&self, zone: Zone) -> String {
        let attachments = (1..).zip(self.attachments());
        let attachments = attachments.map(|(number, file)| format!("{number}. {}", file.name));
        let headers = [
            ("From", people(self.0.from())),
            ("Reply-To", people(self.0.reply_to())),
            ("To", people(self.0.to())),
            ("Cc", people(self.0.cc())),
            ("Date", self.date(zone)),
            ("Subject", self.subject()),
            ("Attachments", attachments.collect::<Vec<_>>().join(", ")),
        ];
        let headers = headers.iter().filter(|(_, value)| !value.is_empty());
        headers
            .map(|(name, value)| format!("{name}: {value}\n"))
            .collect()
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

    pub(super) fn involves(&self, address: &str) -> bool {
        let headers = (!self.is_empty()).then(|| [self.0.from(), self.0.to(), self.0.cc()]);
        headers
            .into_iter()
            .flatten()
            .flat_map(addresses)
            .any(|it| it.eq_ignore_ascii_case(address))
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
            PartType::Html(html) => html::to_text(html),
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
