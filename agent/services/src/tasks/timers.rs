//! Timers. They are stored, so they outlive the process that set them.

use chrono::{TimeDelta, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::clock::{Instant, duration_in_words};
use crate::error::{Result, invalid};
use crate::output::Written;
use crate::store::{Number, Stored};
use crate::text::{lines_or, one_line};
use crate::tool::{Call, Deed, Tool};
use crate::{Output, Services};

const LONGEST_TIMER: u32 = 7 * 24 * 3600;

#[derive(Serialize, Deserialize)]
pub(super) struct Timer {
    pub(super) label: String,
    pub(super) ends: Instant,
}

impl Stored for Timer {
    const SHELF: &'static str = "timer";
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct StartTimer {
    seconds: u32,
    /// What it is for, such as "pasta".
    label: Option<String>,
}

impl Tool for StartTimer {
    const NAME: &'static str = "timer_start";
    const DEED: Deed = Deed::Undoable("started a timer");
    const ABOUT: &'static str = "Start a timer.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        if !(1..=LONGEST_TIMER).contains(&self.seconds) {
            return Err(invalid("a timer runs for one second to one week"));
        }
        Ok(Call::new("start a timer", self))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let length = TimeDelta::seconds(plan.seconds.into());
        let words = duration_in_words(length);
        let timer = Timer {
            label: one_line(plan.label.as_ref().unwrap_or(&words)),
            ends: Utc::now() + length,
        };
        let number = services.store.change(|shelves| shelves.add(&timer))?;
        services.made_row::<Timer>(number);
        Ok(Output::by_anyone(format!(
            "Timer set for {words}.{}",
            services.unless_listening()
        )))
    }
}

fn running(services: &Services) -> Result<Vec<(Number, Timer)>> {
    let mut timers = services.store.all::<Timer>()?;
    timers.retain(|(_, timer)| timer.ends > Utc::now());
    Ok(timers)
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct ListTimers {}

impl Tool for ListTimers {
    const NAME: &'static str = "timer_list";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Say how long each timer has left.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("list your timers", self))
    }

    async fn run(_: Self, services: &Services) -> Result<Output> {
        let lines = running(services)?
            .into_iter()
            .map(|(_, Timer { label, ends })| {
                format!(
                    "Timer for {label}: {} left.",
                    duration_in_words(ends - Utc::now())
                )
            });
        Ok(Output::by_anyone(lines_or(lines, "No timer is running.")))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct CancelTimer {
    /// Which timer. The latest by default.
    label: Option<String>,
    /// Every timer.
    #[serde(default)]
    all: bool,
}

impl Tool for CancelTimer {
    const NAME: &'static str = "timer_cancel";
    const DEED: Deed = Deed::Undoable("cancelled a timer");
    const ABOUT: &'static str = "Cancel a timer.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("cancel a timer", self))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let wanted = plan
            .label
            .as_ref()
            .map(|label| one_line(label).to_lowercase());
        let mut timers = running(services)?;
        timers.retain(|(_, timer)| {
            wanted
                .as_ref()
                .is_none_or(|it| timer.label.to_lowercase() == *it)
        });
        let count = if plan.all { timers.len() } else { 1 };
        let timers: Vec<_> = timers.into_iter().rev().take(count).collect();
        let numbers = Vec::from_iter(timers.iter().map(|(number, _)| *number));
        services.keeping_rows::<Timer>(&numbers, |shelves| {
            numbers
                .iter()
                .try_for_each(|it| shelves.remove::<Timer>(*it))
        })?;
        let lines = timers
            .iter()
            .map(|(_, timer)| format!("Cancelled the timer for {}.", timer.label));
        Ok(Output::by_anyone(lines_or(
            lines,
            "No such timer is running.",
        )))
    }
}
