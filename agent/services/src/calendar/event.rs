//! Events, and what any calendar service must do with them.

use std::ops::Range;

use async_trait::async_trait;
use chrono::{Days, TimeDelta, TimeZone};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::clock::{Instant, Moment, Zone, day_in_words, instant_in};
use crate::error::{Result, failed, invalid};
use crate::text::{self, one_line};

#[async_trait]
pub(super) trait Calendar: Send + Sync {
    /// Every occurrence that overlaps the range. Others may come too, in any order.
    async fn list(&self, range: &Range<Instant>) -> Result<Listing>;

    /// The occurrence as it is now, with everyone whom a write in this scope may reach.
    async fn get(&self, event: &EventRef, scope: Scope) -> Result<Event>;

    /// The name of the calendar that new events go to.
    async fn home(&self) -> Result<String>;

    /// Fails, with the cause, where people can't be invited.
    fn takes_guests(&self) -> Result<()> {
        Ok(())
    }

    /// Whether a deleted event can be put back whole.
    fn keeps_deleted(&self) -> bool {
        true
    }

    /// Gives its id.
    async fn create(&self, event: &NewEvent) -> Result<String>;

    /// The id of what a write to the target replaces.
    fn written_id<'a>(&self, target: &'a Target) -> &'a str {
        match (target.scope, &target.event.series) {
            (Scope::Whole, Some(series)) => series,
            _ => &target.event.id,
        }
    }

    /// All that a write can change of it. `None` if it is not there.
    async fn content(&self, id: &str) -> Result<Option<String>>;

    async fn set_content(&self, id: &str, content: Option<&str>) -> Result<()>;

    async fn change(&self, target: &Target, change: &Change) -> Result<()>;

    async fn delete(&self, target: &Target) -> Result<()>;
}

#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) events: Vec<Event>,
    /// Counted, so that a broken event is never taken for free time.
    pub(crate) unreadable: usize,
}

/// One occurrence of an event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct EventRef {
    /// A CalDAV resource's URL, or Google's id.
    pub(super) id: String,
    /// The id of the series, where it has one of its own.
    pub(super) series: Option<String>,
    /// The start that the series' rule gives it, even if it has been moved.
    pub(super) occurrence: Option<Moment>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Scope {
    Occurrence,
    /// The whole series, or an event that does not repeat.
    Whole,
}

/// What a write applies to. It fails if the event has changed since the question.
#[derive(Serialize, Deserialize)]
pub(super) struct Target {
    pub(super) event: EventRef,
    pub(super) scope: Scope,
    pub(super) version: String,
    /// Whether nobody else is in the event.
    pub(super) is_private: bool,
}

pub(super) fn gone() -> Error {
    invalid("that event is no longer there; list the events again")
}

pub(super) fn changed_meanwhile() -> Error {
    failed("someone changed that event meanwhile, so nothing was done")
}

#[derive(Clone)]
pub(crate) struct Event {
    pub(crate) reference: EventRef,
    pub(super) version: String,
    pub(crate) title: String,
    pub(crate) span: Span,
    pub(super) location: String,
    pub(crate) notes: String,
    /// Everyone but the user, the organizer included.
    pub(crate) people: Vec<Person>,
    /// Its time zone is not known, so the time is read as local.
    pub(super) zone_unknown: bool,
    pub(super) part: Part,
}

/// What an event is to the user.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    /// Their own, to change as they like.
    Host,
    /// Someone else's meeting.
    Guest,
    Declined,
    /// No appointment: where they work that day, or time set aside.
    Marker(&'static str),
}

#[derive(Clone)]
pub(crate) struct Person {
    pub(super) name: Option<String>,
    pub(crate) address: String,
}

impl Person {
    pub(crate) fn in_words(&self) -> String {
        match &self.name {
            Some(name) if *name != self.address => one_line(&format!("{name} <{}>", self.address)),
            _ => one_line(&self.address),
        }
    }
}

/// Keeps the first entry for each address.
pub(super) fn distinct(people: impl IntoIterator<Item = Person>) -> Vec<Person> {
    let mut kept: Vec<Person> = Vec::new();
    for person in people {
        let same = |known: &Person| known.address.eq_ignore_ascii_case(&person.address);
        if !kept.iter().any(same) {
            kept.push(person);
        }
    }
    kept
}

impl Event {
    /// Whether the user is expected somewhere at a time.
    pub(crate) fn is_a_meeting(&self) -> bool {
        self.span.is_timed() && matches!(self.part, Part::Host | Part::Guest)
    }

    pub(crate) fn addresses(&self) -> Vec<String> {
        let addresses = self.people.iter().map(|person| person.address.clone());
        addresses.collect()
    }

    pub(crate) fn line(&self, zone: Zone) -> String {
        let people: Vec<_> = self.people.iter().map(Person::in_words).collect();
        let labelled =
            |label: &str, text: String| (!text.is_empty()).then(|| format!("{label} {text}"));
        let parts = [
            Some(self.span.in_words(zone)),
            self.zone_unknown.then(|| "time zone unknown".to_owned()),
            Some(one_line(&self.title)),
            match self.part {
                Part::Marker(kind) => Some(format!("{kind}, not a meeting")),
                _ => None,
            },
            labelled("at", one_line(&self.location)),
            labelled("with", text::shorten(&people.join(", "), 600)),
            self.reference.occurrence.map(|_| "repeats".to_owned()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" | ")
    }
}

/// Two days or two instants. The end is not part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Span {
    pub(crate) start: Moment,
    pub(super) end: Moment,
}

impl Span {
    pub(super) fn lasting(start: Moment, length: TimeDelta) -> Self {
        let length = length.clamp(TimeDelta::zero(), TimeDelta::days(36_500));
        let end = match start {
            Moment::Day(day) => Moment::Day(day + length.max(TimeDelta::days(1))),
            Moment::At(instant) => Moment::At(instant + length),
        };
        Self { start, end }
    }

    /// As a person gives it: the last day of an all-day event is part of it.
    pub(super) fn stated(start: Moment, end: Moment) -> Result<Self> {
        let end = match (start, end) {
            (Moment::Day(first), Moment::Day(last)) if first <= last => {
                Moment::Day(last + Days::new(1))
            }
            (Moment::At(start), Moment::At(end)) if start < end => Moment::At(end),
            _ => {
                return Err(invalid(
                    "the end must follow the start, both as dates or both as times",
                ));
            }
        };
        Ok(Self { start, end })
    }

    pub(super) fn length(self) -> TimeDelta {
        let utc = Zone(chrono_tz::UTC);
        utc.start_of(self.end) - utc.start_of(self.start)
    }

    pub(crate) fn is_timed(self) -> bool {
        matches!(self.start, Moment::At(_))
    }

    pub(super) fn overlaps(self, range: &Range<Instant>, zone: Zone) -> bool {
        let (start, end) = (zone.start_of(self.start), zone.start_of(self.end));
        range.contains(&start) || (start < range.start && range.start < end)
    }

    pub(crate) fn in_words(self, zone: Zone) -> String {
        match (self.start, self.end) {
            (Moment::Day(first), Moment::Day(end)) if first + Days::new(1) < end => {
                format!(
                    "{} to {}",
                    day_in_words(first),
                    day_in_words(end - Days::new(1))
                )
            }
            (Moment::Day(day), _) => format!("{}, all day", day_in_words(day)),
            (Moment::At(start), end) => {
                let end = zone.start_of(end);
                let until = if zone.wall(start).date() == zone.wall(end).date() {
                    zone.wall(end).format("%H:%M").to_string()
                } else {
                    zone.in_words(end)
                };
                format!("{} to {until}", zone.in_words(start))
            }
        }
    }

    /// A series' first occurrence, once one `occurrence` of it has been given this span.
    ///
    /// Only the time of day may change. Another day would need another rule.
    pub(super) fn for_series(
        self,
        first: Moment,
        occurrence: Moment,
        zone: &impl TimeZone,
    ) -> Result<Self> {
        let wall = |instant: Instant| instant.with_timezone(zone).naive_local();
        match (self.start, first, occurrence) {
            (Moment::At(new), Moment::At(first), Moment::At(old))
                if wall(new).date() == wall(old).date() =>
            {
                let start = instant_in(zone, wall(first).date().and_time(wall(new).time()));
                Ok(Self::lasting(Moment::At(start), self.length()))
            }
            _ => Err(invalid(
                "a whole series can change its time of day, but not its days; \
                 delete it and create another",
            )),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct NewEvent {
    pub(super) title: String,
    pub(super) span: Span,
    /// The clock that a series follows.
    pub(super) zone: Zone,
    /// A checked RRULE value.
    pub(super) repeat: Option<String>,
    pub(super) location: Option<String>,
    pub(super) notes: Option<String>,
    pub(super) attendees: Vec<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Change {
    pub(super) title: Option<String>,
    pub(super) span: Option<Span>,
    pub(super) location: Option<String>,
    pub(super) notes: Option<String>,
    pub(super) invite: Vec<String>,
    pub(super) uninvite: Vec<String>,
}

impl Change {
    /// Whether an attendee's old entry goes. Inviting someone again asks them afresh.
    pub(super) fn drops(&self, address: &str) -> bool {
        let mut named = self.invite.iter().chain(&self.uninvite);
        named.any(|named| named.eq_ignore_ascii_case(address))
    }
}
