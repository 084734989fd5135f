//! Every tool, and the choice of those that a model is offered.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

use hushgate_gateway::model::ToolSpec;

use crate::error::{Result, invalid};
use crate::tool::{Area, Entry};
use crate::{
    Services, assistant, briefing, browser, calendar, computer, files, mail, memory, skills, tasks,
    text, weather, web,
};

pub(crate) const AREAS: &[Area] = &[
    mail::AREA,
    calendar::AREA,
    tasks::AREA,
    computer::reminders::AREA,
    memory::AREA,
    skills::AREA,
    web::AREA,
    weather::AREA,
    briefing::AREA,
    files::AREA,
    browser::AREA,
    computer::notes::AREA,
    computer::messages::AREA,
    computer::media::AREA,
    computer::clipboard::AREA,
    computer::apps::AREA,
    computer::scripts::AREA,
    assistant::AREA,
];

/// For a request with no cue, such as "did Priya get back to me?". They only read, and using one
/// unlocks the rest of its area.
const FIRST_LOOK: &[&str] = &[
    "mail_search",
    "calendar_list",
    "task_list",
    "memory_recall",
    "web_search",
    "skill_run",
];

const FOLLOW_UP: Duration = Duration::from_secs(5 * 60);

impl Services {
    /// The tools that are set up and that fit a request.
    pub fn offer(&self, request: &str) -> Vec<ToolSpec> {
        let words = text::spaced_words(request);
        let fits = |area: &&Area| {
            text::has_cue(&words, area.cues)
                || (area.name == skills::AREA.name && skills::is_named_in(self, &words))
        };
        let fitting = AREAS.iter().filter(fits);
        let offers: Vec<_> = fitting.flat_map(|area| self.ready_in(area)).collect();
        if !offers.is_empty() {
            return offers;
        }
        let latest = *self
            .latest_area
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let latest = latest
            .filter(|(_, at)| at.elapsed() < FOLLOW_UP)
            .map(|(name, _)| name);
        let all = AREAS.iter().flat_map(|area| {
            let offers = self.ready_in(area).into_iter();
            offers.filter(move |offer| {
                Some(area.name) == latest || FIRST_LOOK.contains(&offer.name.as_str())
            })
        });
        all.collect()
    }

    pub(crate) fn note_use_of(&self, area: &Area) {
        let mut latest = self
            .latest_area
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *latest = Some((area.name, Instant::now()));
    }

    pub(crate) fn ready_in(&self, area: &Area) -> Vec<ToolSpec> {
        if !self.has(area) {
            return Vec::new();
        }
        let ready = |tool: &&Entry| (tool.lacks)(self).is_none();
        let tools = area.tools.iter().filter(ready);
        tools
            .map(|tool| ToolSpec::constant(area.name, tool.name, tool.about, tool.schema))
            .collect()
    }

    /// The name of a built-in tool's area.
    pub fn area_of(tool: &str) -> Option<&'static str> {
        find(tool).map(|(area, _)| area.name)
    }

    pub(crate) fn find_ready(&self, name: &str) -> Result<(&'static Area, &'static Entry)> {
        let (area, tool) =
            find(name).ok_or_else(|| invalid(format!("there is no tool `{name}`")))?;
        match self.lacks(area).or_else(|| (tool.lacks)(self)) {
            Some(lack) => Err(invalid(format!("{name} cannot be used: {lack}"))),
            None => Ok((area, tool)),
        }
    }
}

pub(crate) fn find(name: &str) -> Option<(&'static Area, &'static Entry)> {
    AREAS
        .iter()
        .find_map(|area| Some((area, area.tools.iter().find(|tool| tool.name == name)?)))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::json;

    use super::*;
    use crate::testing::Bench;

    fn names(bench: &Bench, request: &str) -> Vec<&'static str> {
        let offers = bench.services.offer(request);
        offers
            .iter()
            .map(|offer| find(offer.name.as_str()).unwrap().1.name)
            .collect()
    }

    #[test]
    fn every_tool_has_a_name_and_a_schema_that_nova_takes() {
        let mut seen = BTreeSet::new();
        for offer in AREAS.iter().flat_map(|area| area.tools) {
            let plain = |c: char| c.is_ascii_lowercase() || c == '_';
            assert!(offer.name.chars().all(plain), "{}", offer.name);
            assert!(seen.insert(offer.name), "{} twice", offer.name);
            let schema = (offer.schema)();
            assert_eq!(schema["type"], "object", "{}", offer.name);
            assert!(!schema.to_string().contains("$ref"), "{}", offer.name);
        }
        assert!(FIRST_LOOK.iter().all(|name| seen.contains(name)));
        assert!(
            AREAS
                .iter()
                .map(|area| area.name)
                .eq(hushgate_policy::AREAS)
        );
    }

    #[test]
    fn the_manual_lists_every_tool() {
        let manual = include_str!("../../../docs/tools.md");
        for tool in AREAS.iter().flat_map(|area| area.tools) {
            let name = tool.name;
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }

    #[test]
    fn only_tools_that_fit_and_are_set_up_are_offered() {
        let bench = Bench::new();
        assert_eq!(names(&bench, "Will it rain tomorrow?"), ["weather"]);
        let tasks = names(&bench, "Add a task to buy milk");
        assert!(tasks.contains(&"task_add") && !tasks.contains(&"web_search"));
        // No account is connected, so this is a request with no cue.
        let fallback = names(&bench, "check my mail");
        assert_eq!(fallback, ["task_list", "memory_recall", "web_search"]);
    }

    #[test]
    fn a_tool_that_the_platform_lacks_is_not_offered() {
        let request = "make a note, text Sam and run my shortcut";
        let (linux, mac) = (names(&Bench::new(), request), names(&Bench::mac(), request));
        for tool in ["note_create", "message_send", "shortcut_run"] {
            assert!(mac.contains(&tool) && !linux.contains(&tool), "{tool}");
        }
    }

    #[tokio::test]
    async fn a_correction_gets_the_tools_that_were_just_in_use() {
        let bench = Bench::new();
        assert!(!names(&bench, "no, make it oat").contains(&"task_add"));
        bench.prepare("task_add", json!({"text": "buy milk"})).await;
        assert!(names(&bench, "no, make it oat").contains(&"task_add"));
    }

    #[tokio::test]
    async fn an_area_that_is_off_is_neither_offered_nor_prepared() {
        let bench = Bench::with(json!({"off": ["web"]}));
        assert!(!names(&bench, "search the web").contains(&"web_search"));
        let error = bench.error("web_search", json!({"query": "tides"})).await;
        assert!(error.contains("switched off"), "{error}");
    }

    #[tokio::test]
    async fn wrong_arguments_are_named() {
        let bench = Bench::new();
        for (arguments, cause) in [
            (
                json!({"text": "a", "confirmed": true}),
                "no argument `confirmed`",
            ),
            (json!({"text": ""}), "missing field `text`"),
            (json!({"text": 7}), "expected a string"),
            (json!(["a"]), "must be an object"),
        ] {
            let error = bench.error("task_add", arguments).await;
            assert!(error.contains(cause), "{error}");
        }
    }
}
