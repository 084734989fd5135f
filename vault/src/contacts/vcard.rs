//! Reads contacts from a vCard file, as Apple, Google and Outlook export them.

use calcard::vcard::{VCard, VCardEntry, VCardProperty};
use calcard::{Entry, Parser};

use super::{Contact, add_relatives};
use crate::{Error, Plain, Result};

/// Reads every card in `text`.
///
/// A file doesn't say which card is the user's own, so the related names on any card count as the
/// user's. Where two cards disagree about a relation, the user is asked.
pub fn read_vcards(text: &str) -> Result<Vec<Contact>> {
    // The parser takes only what the standard allows; a file that was edited by hand has more.
    let lines = text.trim_start_matches('\u{FEFF}').split(['\r', '\n']);
    let lines = lines.filter(|line| !line.trim().is_empty()).map(|line| {
        if line.to_ascii_uppercase().contains(":VCARD") {
            line.trim()
        } else {
            line
        }
    });
    let text = Plain::from(lines.flat_map(|line| [line, "\r\n"]).collect::<String>());
    let mut parser = Parser::new(text.expose()).strict();
    let (mut contacts, mut relatives) = (Vec::new(), Vec::new());
    for number in 1.. {
        let card = match parser.entry() {
            Entry::VCard(card) => card,
            Entry::Eof if number == 1 => return Err(Error::Contacts("it holds no card".into())),
            Entry::Eof => break,
            _ => {
                return Err(Error::Contacts(format!(
                    "card {number} does not run from BEGIN:VCARD to END:VCARD"
                )));
            }
        };
        relatives.extend(
            card.entries
                .iter()
                .filter_map(|entry| relative(&card, entry)),
        );
        contacts.extend(contact(&card));
    }
    add_relatives(&mut contacts, relatives);
    Ok(contacts)
}

fn contact(card: &VCard) -> Option<Contact> {
    let all = |property: VCardProperty| -> Vec<Plain> {
        let values = card.properties(&property).flat_map(values);
        values
            .map(|value| {
                value
                    .trim_start_matches("tel:")
                    .trim_start_matches("mailto:")
                    .into()
            })
            .collect()
    };
    // N is family name; given name; middle names; …
    let from_parts = card.property(&VCardProperty::N).map(|entry| {
        let parts = [1, 2, 0].map(|part| {
            entry
                .values
                .get(part)
                .and_then(|value| value.as_text())
                .unwrap_or_default()
        });
        Plain::from(
            parts
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(" "),
        )
    });
    let name = all(VCardProperty::Fn)
        .into_iter()
        .next()
        .or(from_parts)
        .filter(|name| !name.expose().is_empty())?;
    let is_company = all(VCardProperty::Org).first() == Some(&name);
    (!is_company).then(|| Contact {
        name,
        nicknames: all(VCardProperty::Nickname),
        emails: all(VCardProperty::Email),
        phones: all(VCardProperty::Tel),
        relations: Vec::new(),
    })
}

/// `RELATED;TYPE=spouse:…`, or Apple's and Google's `item1.X-ABRELATEDNAMES:…` with its label.
fn relative(card: &VCard, entry: &VCardEntry) -> Option<(String, Plain)> {
    let is = |entry: &VCardEntry, name: &str| matches!(&entry.name, VCardProperty::Other(other) if other.eq_ignore_ascii_case(name));
    let relation = if entry.name == VCardProperty::Related {
        entry
            .params
            .iter()
            .filter_map(|parameter| parameter.value.as_text())
            .find(|value| !value.eq_ignore_ascii_case("text"))?
    } else if is(entry, "X-ABRELATEDNAMES") {
        let label = card.entries.iter().find(|other| {
            other.group.is_some() && other.group == entry.group && is(other, "X-ABLABEL")
        })?;
        values(label).next()?
    } else {
        return None;
    };
    let name = values(entry).next().filter(|name| !name.contains(':'))?;
    Some((relation.to_owned(), name.into()))
}

fn values(entry: &VCardEntry) -> impl Iterator<Item = &str> {
    entry
        .values
        .iter()
        .filter_map(|value| value.as_text())
        .map(str::trim)
        .filter(|value| !value.is_empty())
}
