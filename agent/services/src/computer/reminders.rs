//! Apple Reminders, through EventKit.

use chrono::{DateTime, NaiveTime, TimeDelta};
use hushgate_eventkit::Store;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::clock::{Instant, Moment};
use crate::error::{Result, blocking, failed, invalid};
use crate::kept::Thing;
use crate::output::Written;
use crate::text::{lines_or, one_line};
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Output, Services};

const NEEDS: &str = "it needs a Mac";
const MOST_LISTED: usize = 100;

pub(crate) const AREA: Area = Area {
    name: "reminders",
    cues: "remind, list$, lists$, grocer, tick off, check off, cross off",
    lacks: |services| services.event_kit.is_none().then_some(NEEDS),
    tools: &[
        Entry::of::<List>(),
        Entry::of::<Add>(),
        Entry::of::<Complete>(),
    ],
};

async fn ask<T: Send + 'static>(
    services: &Services,
    call: impl FnOnce(&dyn Store) -> hushgate_eventkit::Result<T> + Send + 'static,
) -> Result<T> {
    services.may_read(AREA.name)?;
    let store = services.event_kit.clone().ok_or_else(|| invalid(NEEDS))?;
    blocking(move || call(&*store).map_err(failed)).await
}

/// Whether it is done, as undo keeps it.
pub(crate) async fn content(services: &Services, id: &str) -> Result<Option<String>> {
    let id = id.to_owned();
    Ok(ask(services, move |store| store.is_done(&id))
        .await?
        .map(|is_done| is_done.to_string()))
}

pub(crate) async fn set_content(
    services: &Services,
    id: &str,
    content: Option<&str>,
) -> Result<()> {
    let (id, is_done) = (id.to_owned(), content.map(|it| it == "true"));
    ask(services, move |store| store.set_done(&id, is_done)).await
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct List {}

impl Tool for List {
    const NAME: &'static str = "reminders_list";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "List what is open in the Reminders app, with handles such as r1.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("list your reminders", self))
    }

    async fn run(_: Self, services: &Services) -> Result<Output> {
        let mut all = ask(services, |store| store.reminders()).await?;
        all.sort_by_key(|it| (it.due.is_none(), it.due));
        let lines = all.iter().take(MOST_LISTED).map(|it| {
            let due = it.due.and_then(|due| DateTime::from_timestamp(due, 0));
            let due = due
                .map(|due| format!(" | due {}", services.zone().in_words(due)))
                .unwrap_or_default();
            format!(
                "{} | {} | {}{due}",
                services.reminders.name(&it.id),
                one_line(&it.list),
                one_line(&it.title)
            )
        });
        let more = (all.len() > MOST_LISTED).then(|| format!("({} in all)", all.len()));
        // A list may be shared.
        Ok(Output::by_others(lines_or(
            lines.chain(more),
            "No reminders.",
        )))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Add {
    text: String,
    /// As 2026-03-09T14:00 or 2026-03-09.
    due: Option<String>,
    /// The name of a list, such as Groceries.
    list: Option<String>,
}

impl Tool for Add {
    const NAME: &'static str = "reminders_add";
    const DEED: Deed = Deed::Undoable("added a reminder");
    const ABOUT: &'static str = "Add to the Reminders app, which alerts on all the user's devices.";
    type Plan = (String, Option<Instant>, Option<String>);

    async fn prepare(self, services: &Services) -> Result<Call<Self::Plan>> {
        let (zone, text) = (services.zone(), one_line(&self.text));
        let due = self
            .due
            .map(|due| zone.parse(&due))
            .transpose()?
            .map(|due| match due {
                Moment::At(due) => due,
                Moment::Day(day) => {
                    zone.instant(day.and_time(NaiveTime::MIN) + TimeDelta::hours(9))
                }
            });
        Ok(
            Call::new("add a reminder", (text.clone(), due, self.list.clone()))
                .detail("Reminder", text)
                .detail("List", self.list.unwrap_or_default()),
        )
    }

    async fn run((text, due, list): Self::Plan, services: &Services) -> Result<Output> {
        let id = ask(services, move |store| {
            store.add_reminder(&text, due.map(|it| it.timestamp()), list.as_deref())
        })
        .await?;
        services.made(Thing::Reminder(id.clone()), content(services, &id).await);
        Ok(Output::by_anyone("It is in Reminders."))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Complete {
    /// A handle from reminders_list.
    reminder: String,
}

impl Tool for Complete {
    const NAME: &'static str = "reminders_complete";
    const DEED: Deed = Deed::Undoable("completed a reminder");
    const ABOUT: &'static str = "Mark something in the Reminders app as done.";
    type Plan = String;

    async fn prepare(self, services: &Services) -> Result<Call<String>> {
        Ok(Call::new(
            "complete a reminder",
            services.reminders.get(&self.reminder)?,
        )
        .kept(true))
    }

    async fn run(id: String, services: &Services) -> Result<Output> {
        services
            .keeping(
                Thing::Reminder(id.clone()),
                || content(services, &id),
                set_content(services, &id, Some("true")),
            )
            .await?;
        Ok(Output::by_anyone("The reminder is done."))
    }
}
