//! The standing cards on the console's first page. No model sees them.

use chrono::{TimeDelta, Utc};

use crate::error::Result;
use crate::tool::Area;
use crate::{Card, Services, calendar, skills, tasks, weather};

const MOST_LINES: usize = 8;

impl Services {
    /// The open tasks. Like each glance, it is `None` when there is nothing to show.
    pub async fn glance_at_tasks(&self) -> Option<Card> {
        let lines = async {
            Ok(tasks::open(self)?
                .into_iter()
                .map(|(_, task)| task)
                .collect())
        };
        self.card(&tasks::AREA, "Open tasks", lines).await
    }

    /// The saved skills.
    pub async fn glance_at_skills(&self) -> Option<Card> {
        self.card(&skills::AREA, "Skills", async { Ok(skills::lines(self)) })
            .await
    }

    /// The meeting that is under way or comes next. It asks the calendar's server.
    pub async fn glance_at_calendar(&self) -> Option<Card> {
        let lines = async {
            let week = Utc::now()..Utc::now() + TimeDelta::days(7);
            let events = calendar::between(self, week).await?.events;
            let next = events.iter().find(|event| event.span.is_timed());
            Ok(next.iter().map(|event| event.line(self.zone())).collect())
        };
        self.card(&calendar::AREA, "Next meeting", lines).await
    }

    /// The weather at the configured place. It asks the weather service, if a place is set.
    pub async fn glance_at_weather(&self) -> Option<Card> {
        let report = weather::report(self, self.settings.place.as_ref()?, 2);
        self.card(&weather::AREA, "Weather", report).await
    }

    async fn card(
        &self,
        area: &Area,
        title: &str,
        lines: impl Future<Output = Result<Vec<String>>>,
    ) -> Option<Card> {
        if !self.has(area) {
            return None;
        }
        let mut lines = lines
            .await
            .unwrap_or_else(|error| vec![format!("Not available: {error}")]);
        if lines.len() > MOST_LINES {
            let more = lines.split_off(MOST_LINES).len();
            lines.push(format!("and {more} more"));
        }
        let title = title.to_owned();
        (!lines.is_empty()).then_some(Card { title, lines })
    }
}
