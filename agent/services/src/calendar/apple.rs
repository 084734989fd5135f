//! A Mac's own calendars, through EventKit.

use std::ops::Range;
use std::sync::Arc;

use async_trait::async_trait;
use chrono::{DateTime, Days, NaiveDate, NaiveDateTime};
use hushgate_eventkit::{self as kit, Fields, Repeat, Store, Which};

use super::event::{
    Calendar, Change, Event, EventRef, Listing, NewEvent, Part, Person, Scope, Span, Target,
    changed_meanwhile, distinct, gone,
};
use crate::clock::{Instant, Moment, Zone};
use crate::error::{Attempt, Result, blocking, failed, invalid};

const NO_GUESTS: &str = "macOS lets no program invite people or remove them; do that in Calendar, or run `hushgate connect calendar`";

pub(super) struct Apple {
    pub(super) store: Arc<dyn Store>,
    /// The Mac's own, by which it places all-day events.
    pub(super) local: Zone,
}

impl Apple {
    async fn ask<T: Send + 'static>(
        &self,
        call: impl FnOnce(&dyn Store) -> kit::Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = Arc::clone(&self.store);
        blocking(move || call(&*store).map_err(failed)).await
    }

    async fn find(&self, id: &str) -> Result<Option<kit::Event>> {
        let which = which(id)?;
        self.ask(move |store| store.event(&which)).await
    }

    async fn set(&self, id: &str, fields: Option<Fields>) -> Result<()> {
        let which = which(id)?;
        self.ask(move |store| store.set_event(&which, fields.as_ref()))
            .await
    }

    /// The fields of what a write replaces, if they are still those that were asked about.
    async fn judged(&self, target: &Target) -> Result<Fields> {
        let now = self.find(self.written_id(target)).await?.ok_or_else(gone)?;
        (version(&now) == target.version)
            .then_some(now.fields)
            .ok_or_else(changed_meanwhile)
    }

    fn span(&self, fields: &Fields) -> Span {
        let [start, end] = [fields.time.start, fields.time.end].map(instant);
        let day = |at| self.local.wall(at).date();
        match fields.is_all_day {
            // Some accounts end it at the next midnight, and some a second before.
            true => Span {
                start: Moment::Day(day(start)),
                end: Moment::Day(
                    day(start.max(end - chrono::TimeDelta::seconds(1))) + Days::new(1),
                ),
            },
            false => Span {
                start: Moment::At(start),
                end: Moment::At(end),
            },
        }
    }

    fn place(&self, fields: &mut Fields, span: Span) {
        fields.is_all_day = !span.is_timed();
        let [start, end] =
            [span.start, span.end].map(|moment| self.local.start_of(moment).timestamp());
        fields.time = start..end - i64::from(fields.is_all_day);
    }

    fn event(&self, found: kit::Event) -> Event {
        let others = found
            .attendees
            .iter()
            .chain(&found.organizer)
            .filter(|it| !it.is_user);
        let people = others.map(|it| Person {
            name: it.name.clone(),
            address: it.url.trim_start_matches("mailto:").to_owned(),
        });
        let series = Which {
            occurrence: None,
            ..found.which.clone()
        };
        let part = match &found.organizer {
            _ if found
                .attendees
                .iter()
                .any(|it| it.is_user && it.has_declined) =>
            {
                Part::Declined
            }
            Some(organizer) if !organizer.is_user => Part::Guest,
            _ => Part::Host,
        };
        Event {
            reference: EventRef {
                id: id(&found.which),
                series: found.which.occurrence.map(|_| id(&series)),
                occurrence: found.which.occurrence.map(|at| Moment::At(instant(at))),
            },
            version: version(&found),
            span: self.span(&found.fields),
            people: distinct(people),
            title: found.fields.title,
            location: found.fields.location,
            notes: found.fields.notes,
            zone_unknown: false,
            part,
        }
    }
}

#[async_trait]
impl Calendar for Apple {
    async fn list(&self, range: &Range<Instant>) -> Result<Listing> {
        let span = range.start.timestamp()..range.end.timestamp();
        let found = self.ask(move |store| store.events(span)).await?.into_iter();
        Ok(Listing {
            events: found
                .filter(|it| !it.is_cancelled)
                .map(|it| self.event(it))
                .collect(),
            unreadable: 0,
        })
    }

    async fn get(&self, wanted: &EventRef, scope: Scope) -> Result<Event> {
        let mut event = self.event(self.find(&wanted.id).await?.ok_or_else(gone)?);
        if let (Scope::Whole, Some(series)) = (scope, &wanted.series) {
            let series = self.event(self.find(series).await?.ok_or_else(gone)?);
            (event.people, event.version) = (
                distinct(event.people.into_iter().chain(series.people)),
                series.version,
            );
        }
        Ok(event)
    }

    async fn home(&self) -> Result<String> {
        self.ask(|store| store.default_calendar()).await
    }

    fn takes_guests(&self) -> Result<()> {
        Err(invalid(NO_GUESTS))
    }

    /// Its alerts and its repeats would be lost.
    fn keeps_deleted(&self) -> bool {
        false
    }

    async fn create(&self, event: &NewEvent) -> Result<String> {
        let [location, notes] =
            [&event.location, &event.notes].map(|it| it.clone().unwrap_or_default());
        let mut fields = Fields {
            title: event.title.clone(),
            location,
            notes,
            ..Fields::default()
        };
        self.place(&mut fields, event.span);
        let unfit = || invalid("Calendar has no such way to repeat");
        let (zone, repeat) = (
            event.zone.name(),
            event
                .repeat
                .as_ref()
                .map(|rule| repeat(rule, self.local).ok_or_else(unfit))
                .transpose()?,
        );
        let made = self
            .ask(move |store| store.add_event(&fields, zone, repeat.as_ref()))
            .await?;
        Ok(id(&Which {
            id: made,
            occurrence: None,
        }))
    }

    async fn content(&self, id: &str) -> Result<Option<String>> {
        Ok(self
            .find(id)
            .await?
            .map(|found| serde_json::json!(found.fields).to_string()))
    }

    async fn set_content(&self, id: &str, content: Option<&str>) -> Result<()> {
        self.set(
            id,
            content
                .map(serde_json::from_str)
                .transpose()
                .could_not("read what was kept")?,
        )
        .await
    }

    async fn change(&self, target: &Target, change: &Change) -> Result<()> {
        let mut fields = self.judged(target).await?;
        for (field, new) in [
            (&mut fields.title, &change.title),
            (&mut fields.location, &change.location),
            (&mut fields.notes, &change.notes),
        ] {
            new.iter().for_each(|new| field.clone_from(new));
        }
        if let Some(mut span) = change.span {
            if let (Scope::Whole, Some(occurrence)) = (target.scope, target.event.occurrence) {
                span = span.for_series(self.span(&fields).start, occurrence, &self.local.0)?;
            }
            self.place(&mut fields, span);
        }
        self.set(self.written_id(target), Some(fields)).await
    }

    async fn delete(&self, target: &Target) -> Result<()> {
        self.judged(target).await?;
        self.set(self.written_id(target), None).await
    }
}

fn id(which: &Which) -> String {
    serde_json::json!(which).to_string()
}

fn which(id: &str) -> Result<Which> {
    serde_json::from_str(id).map_err(|_| gone())
}

fn version(event: &kit::Event) -> String {
    let guests: Vec<_> = event.attendees.iter().map(|it| &it.url).collect();
    let whole = serde_json::json!([event.fields, guests]).to_string();
    format!(
        "{:?}",
        ring::digest::digest(&ring::digest::SHA256, whole.as_bytes())
    )
}

fn instant(seconds: i64) -> Instant {
    DateTime::from_timestamp(seconds, 0).unwrap_or_default()
}

/// `None` for a rule that EventKit can't hold. A number out of range would end the process there.
fn repeat(rule: &str, zone: Zone) -> Option<Repeat> {
    let numbers = |list: &str, most: isize| {
        list.split(',')
            .map(|it| {
                it.parse()
                    .ok()
                    .filter(|n: &isize| (1..=most).contains(&n.abs()))
            })
            .collect::<Option<Vec<_>>>()
    };
    let weekday = |text: &str| {
        let (week, day) = text.split_at_checked(text.len().checked_sub(2)?)?;
        let day = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"]
            .iter()
            .position(|it| *it == day)?;
        Some((
            day as isize + 1,
            if week.is_empty() {
                0
            } else {
                numbers(week, 53)?[0]
            },
        ))
    };
    let mut repeat = Repeat {
        interval: 1,
        ..Repeat::default()
    };
    for part in rule.split(';') {
        match part.split_once('=')? {
            ("FREQ", name) => {
                repeat.frequency = ["DAILY", "WEEKLY", "MONTHLY", "YEARLY"]
                    .iter()
                    .position(|it| *it == name)? as isize
            }
            ("INTERVAL", number) => repeat.interval = number.parse().ok().filter(|it| *it > 0)?,
            ("COUNT", number) => repeat.count = Some(number.parse().ok().filter(|it| *it > 0)?),
            ("BYDAY", days) => {
                repeat.weekdays = days.split(',').map(weekday).collect::<Option<_>>()?
            }
            ("BYMONTHDAY", days) => repeat.month_days = numbers(days, 31)?,
            ("BYMONTH", months) if !months.contains('-') => repeat.months = numbers(months, 12)?,
            ("BYSETPOS", places) => repeat.positions = numbers(places, 366)?,
            ("UNTIL", time) => {
                let exact =
                    NaiveDateTime::parse_from_str(time, "%Y%m%dT%H%M%SZ").map(|it| it.and_utc());
                let last_day =
                    || NaiveDate::parse_from_str(time, "%Y%m%d").map(|day| zone.midnight(day));
                repeat.until = Some(exact.or_else(|_| last_day()).ok()?.timestamp());
            }
            _ => return None,
        }
    }
    // EventKit ignores a list that does not go with the frequency.
    let is_whole = match repeat.frequency {
        0 => repeat.weekdays.is_empty() && repeat.month_days.is_empty() && repeat.months.is_empty(),
        1 => {
            repeat.weekdays.iter().all(|(_, week)| *week == 0)
                && repeat.month_days.is_empty()
                && repeat.months.is_empty()
        }
        2 => repeat.months.is_empty(),
        _ => repeat.month_days.is_empty(),
    };
    is_whole.then_some(repeat)
}
