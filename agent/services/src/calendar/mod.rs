//! The calendar tools, over CalDAV, Google Calendar or a Mac's EventKit.

mod apple;
pub(crate) mod caldav;
mod event;
pub(crate) mod google;
mod ical;
mod ical_edit;
pub(crate) mod oauth;
mod recurrence;
#[cfg(test)]
mod tests;

use std::ops::Range;

use chrono::{Days, NaiveDate, TimeDelta};
use hushgate_gateway::toolset::{Author, Piece};
use hushgate_policy::Effect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::event::{Calendar, Change, NewEvent, Part, Scope, Span, Target};
pub(crate) use self::event::{Event, EventRef, Listing};
use crate::clock::{Instant, Moment, Zone};
use crate::error::{Result, invalid};
use crate::kept::Thing;
use crate::mail::bare_addresses;
use crate::output::Written;
use crate::store::Stored;
use crate::text::{one_line, shorten};
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Output, Services};

const CONNECT: &str = "no calendar is connected; run `hushgate connect calendar`";
const MOST_DAYS: i64 = 366;
const MOST_EVENTS: usize = 60;

pub(crate) const AREA: Area = Area {
    name: "calendar",
    cues: "calendar, event, meet, appointment, schedul, reschedul, agenda, book, invit, am i free, \
           free time, busy, availab, standup, stand up, lunch, dinner, whats on, have on, move my, \
           cancel my, push my, postpone, block",
    lacks: |services| {
        (services.event_kit.is_none() && matches!(services.store.only::<Account>(), Ok(None)))
            .then_some(CONNECT)
    },
    tools: &[
        Entry::of::<List>(),
        Entry::of::<Create>(),
        Entry::of::<Edit>(),
        Entry::of::<Delete>(),
    ],
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Account {
    CalDav(caldav::Account),
    Google(oauth::Grant),
}

impl Stored for Account {
    const SHELF: &'static str = "calendar account";
}

fn calendar(services: &Services) -> Result<Box<dyn Calendar + '_>> {
    services.may_read(AREA.name)?;
    service(services)
}

/// Without leave to read events.
fn service(services: &Services) -> Result<Box<dyn Calendar + '_>> {
    let (http, local) = (&services.http, services.zone());
    Ok(match services.store.only()? {
        None => Box::new(apple::Apple {
            store: services.event_kit.clone().ok_or_else(|| invalid(CONNECT))?,
            local: Zone::of_system(),
        }),
        Some(Account::CalDav(account)) => Box::new(caldav::CalDav {
            http,
            account,
            local,
        }),
        Some(Account::Google(grant)) => Box::new(google::Google {
            http,
            endpoints: &services.settings.endpoints,
            token: &services.google_token,
            grant,
            local,
        }),
    })
}

/// The occurrences that overlap a range, earliest first.
pub(crate) async fn between(services: &Services, range: Range<Instant>) -> Result<Listing> {
    let zone = services.zone();
    let mut listing = calendar(services)?.list(&range).await?;
    listing
        .events
        .retain(|event| event.span.overlaps(&range, zone) && event.part != Part::Declined);
    listing
        .events
        .sort_by_key(|event| (zone.start_of(event.span.start), event.title.clone()));
    Ok(listing)
}

/// A line an event, with its handle, from the first day to the last.
pub(crate) async fn lines(
    services: &Services,
    first: NaiveDate,
    last: NaiveDate,
) -> Result<Vec<Piece>> {
    let zone = services.zone();
    let range = zone.midnight(first)..zone.midnight(last + Days::new(1));
    let Listing { events, unreadable } = between(services, range).await?;
    let line = |event: &Event| {
        let notes = shorten(&one_line(&event.notes), 200);
        let notes = if notes.is_empty() {
            notes
        } else {
            format!(" | notes: {notes}")
        };
        format!(
            "{} | {}{notes}",
            services.events.name(&event.reference),
            event.line(zone)
        )
    };
    // Every write to an event with attendees was asked about.
    let author = |event: &Event| {
        if event.people.is_empty() {
            Author::Anyone
        } else {
            Author::Others
        }
    };
    let lines = events
        .iter()
        .take(MOST_EVENTS)
        .map(|event| Piece::new(author(event), line(event)));
    let later = (events.len() > MOST_EVENTS).then(|| {
        format!(
            "({} later ones too; ask for fewer days)",
            events.len() - MOST_EVENTS
        )
    });
    let unreadable = (unreadable > 0).then(|| format!("({unreadable} more could not be read)"));
    Ok(lines
        .chain(
            later
                .into_iter()
                .chain(unreadable)
                .map(|note| Piece::new(Author::User, note)),
        )
        .collect())
}

pub(crate) async fn current(services: &Services, event: &EventRef) -> Result<Event> {
    calendar(services)?.get(event, Scope::Occurrence).await
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// The first day, as 2026-03-09. Today by default.
    from: Option<String>,
    /// The last day. By default the same as `from`, or a week on if neither is given.
    to: Option<String>,
}

impl Tool for List {
    const NAME: &'static str = "calendar_list";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "List events in the user's time zone, with handles such as e1.";
    type Plan = [NaiveDate; 2];

    async fn prepare(self, services: &Services) -> Result<Call<Self::Plan>> {
        let zone = services.zone();
        let day = |text: Option<String>| text.map(|text| zone.parse_day(&text)).transpose();
        let (first, last) = match (day(self.from)?, day(self.to)?) {
            (Some(first), last) => (first, last.unwrap_or(first)),
            (None, last) => (zone.today(), last.unwrap_or(zone.today() + Days::new(7))),
        };
        if !(0..MOST_DAYS).contains(&(last - first).num_days()) {
            return Err(invalid(format!(
                "ask for 1 to {MOST_DAYS} days, the earlier date first"
            )));
        }
        Ok(Call::new("read your calendar", [first, last]))
    }

    async fn run([first, last]: Self::Plan, services: &Services) -> Result<Output> {
        Ok(Output::lines_or(
            lines(services, first, last).await?,
            "No events.",
        ))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Create {
    title: String,
    /// 2026-03-09T14:00, or 2026-03-09 for all day.
    start: String,
    /// The end, or the last day. An hour or a day by default.
    end: Option<String>,
    /// Such as Asia/Tokyo, if the times are not in the user's zone.
    time_zone: Option<String>,
    /// An iCalendar rule, such as FREQ=WEEKLY;BYDAY=MO,WE;UNTIL=20260630.
    repeat: Option<String>,
    location: Option<String>,
    notes: Option<String>,
    /// Mail addresses to invite.
    #[serde(default)]
    attendees: Vec<String>,
}

impl Tool for Create {
    const NAME: &'static str = "calendar_create";
    const DEED: Deed = Deed::Undoable("added an event");
    const ABOUT: &'static str = "Create an event.";
    type Plan = NewEvent;

    async fn prepare(self, services: &Services) -> Result<Call<NewEvent>> {
        let zone = chosen_zone(services, self.time_zone)?;
        let start = zone.parse(&self.start)?;
        let span = match self.end {
            Some(end) => Span::stated(start, zone.parse(&end)?)?,
            None => Span::lasting(start, TimeDelta::hours(1)),
        };
        let repeat = self
            .repeat
            .map(|rule| recurrence::checked(&rule, start, zone));
        let (repeat, attendees) = (repeat.transpose()?, bare_addresses(&self.attendees)?);
        let service = service(services)?;
        if !attendees.is_empty() {
            service.takes_guests()?;
        }
        let event = NewEvent {
            title: self.title.clone(),
            span,
            zone,
            repeat: repeat.clone(),
            location: self.location.clone(),
            notes: self.notes.clone(),
            attendees: attendees.clone(),
        };
        let summary = if attendees.is_empty() {
            "create an event"
        } else {
            "send an invitation"
        };
        Ok(Call::new(summary, event)
            .sends_to(attendees)
            .detail("Event", self.title)
            .detail("When", span.in_words(services.zone()))
            .detail("Calendar", service.home().await?)
            .detail("Repeats", repeat.unwrap_or_default())
            .detail("Where", self.location.unwrap_or_default())
            .detail("Notes", self.notes.unwrap_or_default()))
    }

    async fn run(event: NewEvent, services: &Services) -> Result<Output> {
        let id = calendar(services)?.create(&event).await?;
        if event.attendees.is_empty() {
            services.made(Thing::Event(id.clone()), content(services, &id).await);
        }
        let when = event.span.in_words(services.zone());
        Ok(Output::by_anyone(format!("The event is created: {when}.")))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Edit {
    /// A handle from calendar_list.
    event: String,
    /// Every occurrence of a repeating event, and not only this one.
    #[serde(default)]
    whole_series: bool,
    title: Option<String>,
    /// 2026-03-09T14:00, or 2026-03-09 for all day. The length stays unless `end` is given.
    start: Option<String>,
    end: Option<String>,
    /// Such as Asia/Tokyo, if the times are not in the user's zone.
    time_zone: Option<String>,
    location: Option<String>,
    notes: Option<String>,
    /// Mail addresses to add.
    #[serde(default)]
    invite: Vec<String>,
    /// Mail addresses to remove.
    #[serde(default)]
    uninvite: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Editing {
    target: Target,
    change: Change,
}

impl Tool for Edit {
    const NAME: &'static str = "calendar_change";
    const DEED: Deed = Deed::Undoable("changed an event");
    const ABOUT: &'static str = "Change or move an event. Give only what changes.";
    type Plan = Editing;

    fn looks_up(&self) -> Option<&'static str> {
        Some("calendar_list")
    }

    async fn prepare(self, services: &Services) -> Result<Call<Editing>> {
        let (target, event) = target(services, &self.event, self.whole_series).await?;
        let zone = chosen_zone(services, self.time_zone)?;
        let moment = |text: Option<String>| text.map(|text| zone.parse(&text)).transpose();
        let span = match (moment(self.start)?, moment(self.end)?) {
            (None, None) => None,
            (start, Some(end)) => Some(Span::stated(start.unwrap_or(event.span.start), end)?),
            (Some(start @ Moment::At(_)), None) if !event.span.is_timed() => {
                Some(Span::lasting(start, TimeDelta::hours(1)))
            }
            (Some(start), None) => Some(Span::lasting(start, event.span.length())),
        };
        let (invite, uninvite) = (
            bare_addresses(&self.invite)?,
            bare_addresses(&self.uninvite)?,
        );
        let change = Change {
            title: self.title.clone(),
            span,
            location: self.location.clone(),
            notes: self.notes.clone(),
            invite: invite.clone(),
            uninvite: uninvite.clone(),
        };
        if change == Change::default() {
            return Err(invalid("give at least one thing to change"));
        }
        if matches!(event.part, Part::Guest | Part::Declined) {
            return Err(invalid(
                "someone else called that meeting, and only they can change it; write to them instead",
            ));
        }
        if !invite.is_empty() || !uninvite.is_empty() {
            service(services)?.takes_guests()?;
        }
        let mut recipients = event.addresses();
        recipients.retain(|known| !invite.iter().any(|new| new.eq_ignore_ascii_case(known)));
        recipients.extend(invite.iter().cloned());
        let when = span.map(|span| span.in_words(services.zone()));
        let summary = format!("change {}", what(&target));
        Ok(about(
            Call::new(summary, Editing { target, change }),
            &event,
            services,
        )
        .sends_to(recipients)
        .detail("New title", self.title.unwrap_or_default())
        .detail("New time", when.unwrap_or_default())
        .detail("New place", self.location.unwrap_or_default())
        .detail("New notes", self.notes.unwrap_or_default())
        .detail("Invite", invite.join(", "))
        .detail("Remove", uninvite.join(", ")))
    }

    async fn run(plan: Editing, services: &Services) -> Result<Output> {
        let calendar = calendar(services)?;
        let work = calendar.change(&plan.target, &plan.change);
        match plan.change.invite.is_empty() {
            true => kept_if_private(services, &*calendar, &plan.target, work).await?,
            false => work.await?,
        }
        Ok(Output::by_anyone("The event is changed."))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Delete {
    /// A handle from calendar_list.
    event: String,
    /// Every occurrence of a repeating event, and not only this one.
    #[serde(default)]
    whole_series: bool,
}

impl Tool for Delete {
    const NAME: &'static str = "calendar_delete";
    const DEED: Deed = Deed::Did("deleted an event");
    const ABOUT: &'static str = "Delete an event.";
    type Plan = Target;

    fn looks_up(&self) -> Option<&'static str> {
        Some("calendar_list")
    }

    async fn prepare(self, services: &Services) -> Result<Call<Target>> {
        let (mut target, event) = target(services, &self.event, self.whole_series).await?;
        let is_kept = service(services)?.keeps_deleted();
        target.is_private &= is_kept;
        let call = Call::new(format!("delete {}", what(&target)), target).effect(Effect::Delete);
        Ok(about(call, &event, services)
            .kept(is_kept)
            .sends_to(event.addresses()))
    }

    async fn run(target: Target, services: &Services) -> Result<Output> {
        let calendar = calendar(services)?;
        kept_if_private(services, &*calendar, &target, calendar.delete(&target)).await?;
        Ok(Output::by_anyone("The event is deleted."))
    }
}

/// Putting back an event that others are in would tell them again, so that is left to the user.
async fn kept_if_private(
    services: &Services,
    calendar: &dyn Calendar,
    target: &Target,
    work: impl Future<Output = Result<()>>,
) -> Result<()> {
    if !target.is_private {
        return work.await;
    }
    let id = calendar.written_id(target);
    services
        .keeping(Thing::Event(id.to_owned()), || calendar.content(id), work)
        .await
}

pub(crate) async fn content(services: &Services, id: &str) -> Result<Option<String>> {
    calendar(services)?.content(id).await
}

pub(crate) async fn set_content(
    services: &Services,
    id: &str,
    content: Option<&str>,
) -> Result<()> {
    calendar(services)?.set_content(id, content).await
}

fn chosen_zone(services: &Services, name: Option<String>) -> Result<Zone> {
    name.map_or_else(|| Ok(services.zone()), Zone::try_from)
}

async fn target(services: &Services, handle: &str, whole_series: bool) -> Result<(Target, Event)> {
    let reference: EventRef = services.events.get(handle)?;
    let scope = match reference.occurrence {
        Some(_) if !whole_series => Scope::Occurrence,
        _ => Scope::Whole,
    };
    let event = calendar(services)?.get(&reference, scope).await?;
    let target = Target {
        event: reference,
        scope,
        version: event.version.clone(),
        is_private: event.people.is_empty(),
    };
    Ok((target, event))
}

fn what(target: &Target) -> &'static str {
    match (target.scope, target.event.occurrence) {
        (_, None) => "an event",
        (Scope::Occurrence, _) => "one occurrence of an event",
        (Scope::Whole, _) => "a whole series of events",
    }
}

fn about<P>(call: Call<P>, event: &Event, services: &Services) -> Call<P> {
    call.kept(true)
        .detail("Event", one_line(&event.title))
        .detail("When", event.span.in_words(services.zone()))
}
