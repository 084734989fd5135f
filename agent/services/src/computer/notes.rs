//! Apple Notes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::clock::Instant;
use crate::error::{Result, failed};
use crate::kept::Thing;
use crate::output::Written;
use crate::text::{self, lines_or, one_line};
use crate::tool::needs_a_mac;
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Output, Services};

const SCRIPT: &str = include_str!("notes.js");
const MOST_LISTED: usize = 15;

pub(crate) const AREA: Area = Area {
    name: "notes",
    cues: "note, jot, write down, write this down, write that down",
    lacks: needs_a_mac,
    tools: &[
        Entry::of::<Search>(),
        Entry::of::<Read>(),
        Entry::of::<Create>(),
        Entry::of::<Append>(),
    ],
};

#[derive(Deserialize)]
struct Note {
    id: String,
    title: String,
    changed: Instant,
    /// The lines that the search matched.
    #[serde(default)]
    found: String,
}

/// A note's body is HTML, and the user's text must stay text in it.
fn paragraphs(text: &str) -> String {
    let escaped = text
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    let lines = escaped
        .lines()
        .map(|line| if line.is_empty() { "<br>" } else { line });
    lines.map(|line| format!("<div>{line}</div>")).collect()
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Search {
    /// Text in the note. Leave it out for the latest notes.
    #[serde(default)]
    words: String,
}

impl Tool for Search {
    const NAME: &'static str = "note_search";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Find notes in the Notes app, with handles such as n1.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("search your notes", self))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let mut notes: Vec<Note> = services
            .programs
            .jxa(SCRIPT, &["search", &plan.words])
            .await?;
        notes.sort_by_key(|note| std::cmp::Reverse(note.changed));
        let with_text = |note: Note| {
            let text = format!("{}\n{}", note.title, note.found);
            (note, text)
        };
        let notes = services
            .matching(
                notes
                    .into_iter()
                    .take(2 * MOST_LISTED)
                    .map(with_text)
                    .collect(),
                &plan.words,
            )
            .await?;
        let lines = notes.iter().take(MOST_LISTED).map(|note| {
            let (title, changed) = (
                one_line(&note.title),
                services.zone().in_words(note.changed),
            );
            format!(
                "{} | {title} | changed {changed}",
                services.notes.name(&note.id)
            )
        });
        Ok(Output::by_anyone(lines_or(lines, "No note matches.")))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Read {
    /// A handle from note_search.
    note: String,
    /// Which part of a long note, from 1.
    part: Option<u16>,
}

impl Tool for Read {
    const NAME: &'static str = "note_read";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Read a note.";
    type Plan = Self;

    async fn prepare(self, services: &Services) -> Result<Call<Self>> {
        let note = services.notes.get(&self.note)?;
        Ok(Call::new("read a note", Self { note, ..self }))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let text: String = services.programs.jxa(SCRIPT, &["read", &plan.note]).await?;
        Ok(Output::by_anyone(text::part(&text, plan.part)?))
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Create {
    title: String,
    #[serde(default)]
    text: String,
}

impl Tool for Create {
    const NAME: &'static str = "note_create";
    const DEED: Deed = Deed::Undoable("made a note");
    const ABOUT: &'static str = "Create a note in the Notes app.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        let call = Call::new("create a note", self.clone());
        Ok(call.detail("Title", self.title).detail("Text", self.text))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        // Notes takes the first line for the title.
        let body = paragraphs(&format!("{}\n{}", one_line(&plan.title), plan.text));
        let id: String = services.programs.jxa(SCRIPT, &["create", &body]).await?;
        services.made(Thing::Note(id.clone()), self::body(services, &id).await);
        Ok(Output::by_anyone("The note is created."))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Append {
    /// A handle from note_search.
    note: String,
    text: String,
}

impl Tool for Append {
    const NAME: &'static str = "note_append";
    const DEED: Deed = Deed::Undoable("added to a note");
    const ABOUT: &'static str = "Add text to the end of a note.";
    type Plan = Self;

    async fn prepare(self, services: &Services) -> Result<Call<Self>> {
        let (note, text) = (services.notes.get(&self.note)?, self.text.clone());
        Ok(Call::new("add to a note", Self { note, ..self }).detail("Text", text))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let values = ["append", &plan.note, &paragraphs(&plan.text)];
        services
            .keeping(
                Thing::Note(plan.note.clone()),
                || body(services, &plan.note),
                change(services, &values),
            )
            .await?;
        Ok(Output::by_anyone("The text is added."))
    }
}

async fn change(services: &Services, values: &[&str]) -> Result<()> {
    let is_changed: Option<bool> = services.programs.jxa(SCRIPT, values).await?;
    (is_changed == Some(true))
        .then_some(())
        .ok_or_else(|| failed("that note is shared or has attachments, so it was left alone"))
}

pub(crate) async fn body(services: &Services, id: &str) -> Result<Option<String>> {
    services.programs.jxa(SCRIPT, &["body", id]).await
}

/// A deleted note goes to Recently Deleted.
pub(crate) async fn set_body(services: &Services, id: &str, body: Option<&str>) -> Result<()> {
    match body {
        Some(body) => change(services, &["set", id, body]).await,
        None => change(services, &["delete", id]).await,
    }
}

/// The text under a note's title.
pub(crate) async fn titled(services: &Services, title: &str) -> Result<String> {
    services.may_read(AREA.name)?;
    let notes: Vec<Note> = services.programs.jxa(SCRIPT, &["search", title]).await?;
    let [note] = Vec::from_iter(
        notes
            .iter()
            .filter(|it| text::spaced_words(&it.title) == text::spaced_words(title)),
    )[..] else {
        return Err(failed("no note, or more than one, has that title"));
    };
    let text: String = services.programs.jxa(SCRIPT, &["read", &note.id]).await?;
    Ok(text
        .split_once('\n')
        .map_or("", |(_, rest)| rest)
        .to_owned())
}
