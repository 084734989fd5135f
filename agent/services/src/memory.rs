//! What the user asked to have remembered, found again by meaning, and the latest tasks.

use std::path::Path;
use std::sync::Arc;

use chrono::{TimeDelta, Utc};
use hushgate_audit::Keys;
use hushgate_bert::Embedder;
use hushgate_gateway::toolset::{Author, Piece};
use hushgate_policy::Effect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::clock::Instant;
use crate::error::{Attempt, Result, blocking, failed, invalid};
use crate::output::{Written, author};
use crate::store::{Number, Store, Stored};
use crate::text::{self, one_line};
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Error, Output, Services};

const LONGEST_MEMORY: usize = 1000;
const MOST_LISTED: usize = 100;
/// The least similarity for a memory that was asked for, and for one that is volunteered.
const ASKED_FOR: f32 = 0.25;
const VOLUNTEERED: f32 = 0.45;

const RECENT_TASKS: usize = 3;
const RECENT_FOR: TimeDelta = TimeDelta::hours(24);
const REFERS_BACK: &str = "that$, those$, again$, same$, earlier$, before$, previous, last time, \
                           just did, just asked, you just, do it$, undo$";

pub(crate) const AREA: Area = Area {
    name: "memory",
    cues: "remember, memor, recall, forget, forgot, keep in mind, know about, did i tell, did i say",
    lacks: |_| None,
    tools: &[
        Entry::of::<Remember>(),
        Entry::of::<Recall>(),
        Entry::of::<List>(),
        Entry::of::<Forget>(),
    ],
};

/// The vector is sealed with the text, since it gives much of it away.
#[derive(Serialize, Deserialize)]
struct Memory {
    text: String,
    /// From all-MiniLM-L6-v2. Another model needs another format.
    meaning: Vec<f32>,
    /// Whether no outside content can have shaped it. Of an older memory, that is not known.
    #[serde(default)]
    is_users_own: bool,
}

impl Stored for Memory {
    const SHELF: &'static str = "memory";
}

#[derive(Serialize, Deserialize)]
struct RecentTask {
    at: Instant,
    request: String,
    reply: String,
    /// Whether a model saw it. An older one may be a direct command's, and is never passed on.
    #[serde(default)]
    was_sent: bool,
}

impl Stored for RecentTask {
    const SHELF: &'static str = "recent task";
}

async fn meaning(services: &Services, text: &str) -> Result<Vec<f32>> {
    let host = Arc::clone(&services.host);
    let load = move || {
        let folder = host.embedding_model().map_err(failed)?;
        Embedder::open(&folder)
            .map(Arc::new)
            .could_not("load the embedding model")
    };
    let model = Arc::clone(services.embedder.get_or_try_init(|| blocking(load)).await?);
    let text = text::shorten(text, LONGEST_MEMORY);
    let mut vectors = blocking(move || model.embed(&[&text]).could_not("embed the text")).await?;
    vectors
        .pop()
        .ok_or_else(|| failed("the embedding model gave nothing"))
}

fn similarity(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(f32::EPSILON)
}

/// The closest memories first. With none stored, the model is not even loaded.
async fn closest(services: &Services, to: &str, least: f32, most: usize) -> Result<Vec<Piece>> {
    services.may_read(AREA.name)?;
    let memories = services.store.all::<Memory>()?;
    if memories.is_empty() {
        return Ok(Vec::new());
    }
    let wanted = meaning(services, to).await?;
    let scored = memories
        .iter()
        .map(|(number, memory)| (similarity(&wanted, &memory.meaning), line(*number, memory)));
    let mut scored: Vec<_> = scored.filter(|(score, _)| *score >= least).collect();
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    Ok(scored
        .into_iter()
        .take(most)
        .map(|(_, line)| line)
        .collect())
}

fn line(number: Number, memory: &Memory) -> Piece {
    Piece::new(
        author(memory.is_users_own),
        format!("{number}. {}", memory.text),
    )
}

pub(crate) async fn recall(services: &Services, about: &str) -> Result<Vec<Piece>> {
    closest(services, about, ASKED_FOR, 5).await
}

/// Whether there could be anything for [`background`].
pub(crate) fn any(services: &Services) -> bool {
    let none = |count: Result<usize>| count.is_ok_and(|count| count == 0);
    !none(services.store.all::<Memory>().map(|it| it.len()))
        || !none(services.store.all::<RecentTask>().map(|it| it.len()))
}

/// As little as will do: each line here goes to the model unasked.
pub(crate) async fn background(services: &Services, request: &str) -> Result<Vec<Piece>> {
    let close = closest(services, request, VOLUNTEERED, 3).await?;
    let mut lines: Vec<_> = close
        .into_iter()
        .map(|line| Piece {
            text: format!("Memory {}", line.text),
            ..line
        })
        .collect();
    if text::has_cue(&text::spaced_words(request), REFERS_BACK) {
        let recent = services.store.all::<RecentTask>()?.into_iter();
        let recent = recent.filter(|(_, task)| task.was_sent && Utc::now() - task.at < RECENT_FOR);
        lines.extend(recent.map(|(_, RecentTask { request, reply, .. })| {
            Piece::new(
                Author::Anyone,
                format!("Earlier request: {request} | Its reply: {reply}"),
            )
        }));
    }
    Ok(lines)
}

pub(crate) fn keep_recent(services: &Services, request: &str, reply: &str) -> Result<()> {
    services.store.change(|shelves| {
        shelves.add(&RecentTask {
            at: Utc::now(),
            was_sent: true,
            request: text::shorten(&one_line(request), 600),
            reply: text::shorten(&one_line(reply), 300),
        })?;
        for (newer, (number, task)) in shelves.all::<RecentTask>()?.iter().rev().enumerate() {
            if newer >= RECENT_TASKS || Utc::now() - task.at > RECENT_FOR {
                shelves.remove::<RecentTask>(*number)?;
            }
        }
        Ok(())
    })
}

/// Erases the copies of the latest requests that give later ones their context, and their steps.
pub fn forget_recent_tasks(state: &Path, keys: Keys) -> Result<(), Error> {
    Store::open(state, keys)?.change(|shelves| {
        shelves.clear::<crate::skills::routine::Trail>()?;
        shelves.clear::<crate::skills::routine::Habit>()?;
        shelves.clear::<crate::tasks::schedules::Untold>()?;
        shelves.clear::<RecentTask>().map(drop)
    })
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Remember {
    /// One fact that makes sense by itself, in the user's own words where they do.
    text: String,
}

impl Tool for Remember {
    const NAME: &'static str = "memory_remember";
    const DEED: Deed = Deed::Undoable("saved a memory");
    const ABOUT: &'static str = "Remember a fact that the user asks you to keep.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        let text = one_line(&self.text);
        if text.is_empty() || text.len() > LONGEST_MEMORY {
            return Err(invalid(format!(
                "a memory holds 1 to {LONGEST_MEMORY} bytes"
            )));
        }
        Ok(Call::new("remember something", Self { text: text.clone() })
            .kept(true)
            .remembers(&text)
            .detail("Memory", text))
    }

    async fn run(Self { text }: Self, services: &Services) -> Result<Output> {
        let meaning = meaning(services, &text).await?;
        let (number, is_new) = services.store.change(|shelves| {
            match shelves
                .all::<Memory>()?
                .iter()
                .find(|(_, known)| known.text == text)
            {
                Some((number, _)) => Ok((*number, false)),
                None => shelves
                    .add(&Memory {
                        text,
                        meaning,
                        is_users_own: services.is_users_own,
                    })
                    .map(|number| (number, true)),
            }
        })?;
        if is_new {
            services.made_row::<Memory>(number);
        }
        Ok(Output::by(
            Author::User,
            format!("Kept as memory {number}."),
        ))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Recall {
    /// A question or a topic.
    about: String,
}

impl Tool for Recall {
    const NAME: &'static str = "memory_recall";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Find what the user asked you to remember, by meaning.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("search your memories", self))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let found = recall(services, &plan.about).await?;
        Ok(Output::lines_or(found, "No memory is about that."))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct List {}

impl Tool for List {
    const NAME: &'static str = "memory_list";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "List the memories, newest first, with their numbers.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("list your memories", self))
    }

    async fn run(_: Self, services: &Services) -> Result<Output> {
        let all = services.store.all::<Memory>()?;
        let lines = all
            .iter()
            .rev()
            .take(MOST_LISTED)
            .map(|(number, it)| line(*number, it));
        let more = (all.len() > MOST_LISTED)
            .then(|| Piece::new(Author::User, format!("({} in all)", all.len())));
        Ok(Output::lines_or(lines.chain(more), "No memories."))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Forget {
    /// A number from memory_recall or memory_list.
    memory: Number,
}

impl Tool for Forget {
    const NAME: &'static str = "memory_forget";
    const DEED: Deed = Deed::Did("forgot a memory");
    const ABOUT: &'static str = "Forget one memory.";
    type Plan = Number;

    fn looks_up(&self) -> Option<&'static str> {
        Some("memory_recall")
    }

    async fn prepare(self, services: &Services) -> Result<Call<Number>> {
        services.may_read(AREA.name)?;
        let unknown = || invalid(format!("there is no memory {}", self.memory));
        let memory: Memory = services.store.get(self.memory)?.ok_or_else(unknown)?;
        let call = Call::new("forget a memory", self.memory).effect(Effect::Delete);
        Ok(call.kept(true).detail("Memory", memory.text))
    }

    async fn run(number: Number, services: &Services) -> Result<Output> {
        services.keeping_rows::<Memory>(&[number], |shelves| {
            // The request that stored it may still be among the latest.
            shelves.clear::<RecentTask>()?;
            shelves.remove::<Memory>(number)
        })?;
        Ok(Output::by_anyone(format!("Memory {number} is forgotten.")))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Bench;

    #[tokio::test]
    async fn memories_are_found_by_meaning_and_forgotten_for_good() {
        let bench = Bench::new();
        for text in [
            "I parked the car on level three of the garage.",
            "My sister is allergic to peanuts.",
            "The wifi password is on the fridge.",
            "My sister is allergic to peanuts.",
        ] {
            bench.run("memory_remember", json!({"text": text})).await;
        }
        let bench = bench.restarted();
        assert_eq!(bench.run("memory_list", json!({})).await.lines().count(), 3);
        for (about, first) in [
            ("where is my vehicle?", "1. I parked"),
            ("which foods make a relative ill", "2. My sister"),
            ("how do guests get on the internet", "3. The wifi"),
            ("the capital of Peru", "No memory"),
        ] {
            let found = bench.run("memory_recall", json!({"about": about})).await;
            assert!(found.starts_with(first), "{about}: {found}");
        }

        let background = bench.background("where did I park the car").await;
        assert_eq!(
            background[..],
            ["Memory 1. I parked the car on level three of the garage."]
        );
        assert_eq!(bench.background("open the window").await.len(), 0);

        bench
            .services
            .finished("remember my sister's allergy", "Done.")
            .unwrap();
        let forget = bench.prepare("memory_forget", json!({"memory": 2})).await;
        assert_eq!(forget.effects, [Effect::Delete]);
        assert_eq!(forget.details[0].value, "My sister is allergic to peanuts.");
        bench.perform(&forget).await;
        let after = bench
            .background("what was that about my sister's allergy")
            .await;
        assert_eq!(after.len(), 0, "{after:?}");
    }

    #[tokio::test]
    async fn the_latest_tasks_are_given_only_to_a_request_that_refers_back() {
        let bench = Bench::new();
        for number in 1..=4 {
            bench
                .services
                .finished(&format!("job {number}"), "Done.")
                .unwrap();
        }
        assert_eq!(bench.background("what is a tarn?").await.len(), 0);
        let background = bench.background("do that again").await;
        let expected = [2, 3, 4].map(|n| format!("Earlier request: job {n} | Its reply: Done."));
        assert_eq!(background[..], expected);
    }
}
