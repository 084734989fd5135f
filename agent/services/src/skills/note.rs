//! A note, run as a list of requests.

use std::sync::PoisonError;

use hushgate_policy::Effect;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Attempt, Result, invalid};
use crate::output::Written;
use crate::tool::{Call, Deed, Tool};
use crate::{Output, Services, computer, files, text};

const MOST_LINES: usize = 30;
const LARGEST: u64 = 20_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Run {
    /// A title in Notes, or the path of a text file.
    note: String,
}

impl Run {
    fn is_a_path(&self) -> bool {
        self.note.starts_with(['~', '/'])
            || self.note.ends_with(".md")
            || self.note.ends_with(".txt")
    }
}

impl Tool for Run {
    const NAME: &'static str = "note_run";
    const DEED: Deed = Deed::Did("started a note's requests");
    const ABOUT: &'static str = "Carry out each line of a note as a request, after this task.";
    type Plan = Vec<String>;

    fn looks_up(&self) -> Option<&'static str> {
        Some(if self.is_a_path() || !cfg!(target_os = "macos") {
            "file_read"
        } else {
            "note_read"
        })
    }

    async fn prepare(self, services: &Services) -> Result<Call<Vec<String>>> {
        let (mut path, title) = (None, &self.note);
        let content = if services.programs.is_mac() && !self.is_a_path() {
            computer::notes::titled(services, title).await?
        } else {
            services.may_read(files::AREA.name)?;
            let places = [
                title.clone(),
                format!("~/Documents/{title}.md"),
                format!("~/Documents/{title}.txt"),
            ];
            let mut places = places
                .iter()
                .filter_map(|it| files::paths::resolve(services, it).ok());
            let file = places.find(|it| {
                std::fs::metadata(it).is_ok_and(|it| it.is_file() && it.len() <= LARGEST)
            });
            let file = path.insert(file.ok_or_else(|| {
                invalid(format!(
                    "there is no such note of up to {LARGEST} bytes in Documents"
                ))
            })?);
            text::decode(&std::fs::read(file).could_not("read the note")?)?
        };
        let lines = requests(&content);
        if lines.is_empty() || lines.len() > MOST_LINES {
            return Err(invalid(format!(
                "a note to run has 1 to {MOST_LINES} lines"
            )));
        }
        // Others may have written in it, and its lines will count as the user's own words.
        let call = Call::new(
            format!("carry out these requests: {}", lines.join("; ")),
            lines,
        )
        .effect(Effect::Execute);
        Ok(path.into_iter().fold(call, Call::path))
    }

    async fn run(lines: Vec<String>, services: &Services) -> Result<Output> {
        let told = format!("{} requests follow.", lines.len());
        *services
            .requests
            .lock()
            .unwrap_or_else(PoisonError::into_inner) = lines;
        Ok(Output::by_anyone(told))
    }
}

impl Services {
    /// The requests that the latest task has left to be carried out, in order.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The lines without their bullets. Headings and ticked items are left out.
fn requests(note: &str) -> Vec<String> {
    let item = text::pattern(r"^\s*(?:(?:[-*+•]|\d+[.)])\s+)?(?:\[([ xX])\]\s*)?(.*)$");
    let items = note
        .split(['\n', '\r'])
        .filter_map(|line| item.captures(line))
        .filter(|it| it.get(1).is_none_or(|tick| tick.as_str() == " "));
    items
        .map(|it| text::one_line(&it[2]))
        .filter(|it| !it.is_empty() && !it.starts_with('#'))
        .collect()
}
