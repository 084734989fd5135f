//! The standing cards on the console's first page. No model sees them.

use chrono::{TimeDelta, Utc};
use hushgate_gateway::Permit;
use hushgate_gateway::hub::Card;
use hushgate_policy::ToolCall;

use crate::error::Result;
use crate::output::{card, texts};
use crate::toolset::reading;
use crate::{Services, calendar, skills, tasks, weather};

const MOST_LINES: usize = 8;

impl Services {
    /// The look that a card needs, by the tool that reads the same. `None` if there is nothing to show.
    pub fn glance_for(&self, tool: &str) -> Option<ToolCall> {
        let (area, _) = self.find_ready(tool).ok()?;
        let is_weather = area.name == weather::AREA.name;
        let outbound = (is_weather || area.name == calendar::AREA.name)
            .then(|| format!("the {} service", area.name));
        (!is_weather || self.settings.place.is_some()).then(|| ToolCall {
            outbound,
            ..reading(tool)
        })
    }

    /// The card that the permit is for, unless it is empty.
    pub async fn glance(&self, permit: Permit) -> Option<Card> {
        let approved = permit.spend().ok()?;
        self.card_of(approved.action().name()).await
    }

    pub(crate) async fn card_of(&self, tool: &str) -> Option<Card> {
        let (area, tool) = self.find_ready(tool).ok()?;
        let services = Self {
            reach: vec![area.name],
            ..self.clone()
        };
        let (title, lines) = match tool.name {
            "task_list" => (
                "Open tasks",
                tasks::open(&services).map(|open| open.into_iter().map(|(_, task)| task).collect()),
            ),
            "skill_list" => ("Skills", Ok(texts(skills::lines(&services)))),
            "calendar_list" => ("Next meeting", services.next_meeting().await),
            "weather" => (
                "Weather",
                weather::report(&services, self.settings.place.as_ref()?, 2).await,
            ),
            _ => return None,
        };
        let mut lines = lines.unwrap_or_else(|error| vec![format!("Not available: {error}")]);
        if lines.len() > MOST_LINES {
            let more = lines.split_off(MOST_LINES).len();
            lines.push(format!("and {more} more"));
        }
        (!lines.is_empty()).then(|| card(title.to_owned(), lines))
    }

    /// The meeting that is under way or comes next.
    async fn next_meeting(&self) -> Result<Vec<String>> {
        let events = calendar::between(self, Utc::now()..Utc::now() + TimeDelta::days(7))
            .await?
            .events;
        let next = events.iter().find(|event| event.is_a_meeting());
        Ok(next.iter().map(|event| event.line(self.zone())).collect())
    }
}
