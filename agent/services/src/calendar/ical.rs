//! Reading one iCalendar resource: an event, or a series with its exceptions.

use calcard::common::PartialDateTime;
use calcard::common::timezone::Tz;
use calcard::icalendar::{
    ICalendar, ICalendarComponent as Component, ICalendarEntry as Entry, ICalendarParameterName,
    ICalendarPeriod, ICalendarProperty as Property, ICalendarStatus, ICalendarValue as Value,
};
use chrono::{NaiveDateTime, TimeDelta};

use super::event::{Event, EventRef, Part, Person, Span, distinct};
use super::recurrence;
use crate::clock::{Instant, Moment, Zone, instant_in};
use crate::error::{Result, failed};

pub(super) struct Resource {
    pub(super) calendar: ICalendar,
    pub(super) url: String,
    pub(super) version: String,
    /// For times that name no zone.
    pub(super) local: Zone,
    pub(super) own_address: Option<String>,
}

/// A date or time as it is written.
#[derive(Clone)]
pub(super) struct Stamp {
    pub(super) wall: NaiveDateTime,
    pub(super) zone: Tz,
    pub(super) form: Form,
}

#[derive(Clone, PartialEq)]
pub(super) enum Form {
    Date,
    Utc,
    Floating,
    Zoned { id: String, known: bool },
}

impl Stamp {
    pub(super) fn moment(&self) -> Moment {
        self.moment_at(self.wall)
    }

    /// Another time on the same clock.
    fn moment_at(&self, wall: NaiveDateTime) -> Moment {
        match self.form {
            Form::Date => Moment::Day(wall.date()),
            _ => Moment::At(instant_in(&self.zone, wall)),
        }
    }

    /// The occurrence that an EXDATE or RECURRENCE-ID means, in a series with this start.
    /// Clients write dates for timed series, and times for all-day ones.
    pub(super) fn occurrence(&self, named: &Self) -> Moment {
        match (&self.form, &named.form) {
            (Form::Date, _) | (_, Form::Floating) => self.moment_at(named.wall),
            (_, Form::Date) => self.moment_at(named.wall.date().and_time(self.wall.time())),
            _ => named.moment(),
        }
    }
}

impl Resource {
    /// Every occurrence that starts before `horizon`, and perhaps later ones.
    pub(super) fn events(&self, horizon: Instant) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        let mut exceptions = Vec::new();
        for (index, occurrence) in self.exceptions() {
            let component = &self.calendar.components[index];
            let span = self.span(component)?;
            exceptions.push((occurrence, component, span));
            events.extend(self.event(component, span, Some(occurrence)));
        }
        let Some(master) = self.master().map(|index| &self.calendar.components[index]) else {
            return Ok(events);
        };
        let span = self.span(master)?;
        if !master.is_recurrent() {
            events.extend(self.event(master, span, None));
            return Ok(events);
        }
        let at = |moment| self.local.start_of(moment);
        for start in self.starts(master, horizon)? {
            if exceptions.iter().any(|(replaced, ..)| *replaced == start) {
                continue;
            }
            let earlier = exceptions.iter().filter(|(from, ..)| at(*from) < at(start));
            let in_force = earlier
                .filter(|(_, component, _)| is_this_and_future(component))
                .max_by_key(|(from, ..)| at(*from));
            let (component, span) = match in_force {
                Some(&(from, component, moved)) => {
                    let shift = Span {
                        start: from,
                        end: moved.start,
                    }
                    .length();
                    (
                        component,
                        Span::lasting(shifted(start, shift), moved.length()),
                    )
                }
                None => (master, Span::lasting(start, span.length())),
            };
            events.extend(self.event(component, span, Some(start)));
        }
        Ok(events)
    }

    fn starts(&self, master: &Component, horizon: Instant) -> Result<Vec<Moment>> {
        let first = self.start(master)?;
        // A month more, for occurrences that an exception moves forward.
        let horizon = horizon.naive_utc() + TimeDelta::days(31);
        let walls = match master
            .property(&Property::Rrule)
            .map(|rule| rule.values.first())
        {
            Some(Some(Value::RecurrenceRule(rule))) => {
                recurrence::starts(rule, first.wall, first.zone, horizon)?
            }
            Some(_) => return Err(failed("the event's rule is not readable")),
            None => vec![first.wall],
        };
        let mut starts: Vec<_> = walls
            .into_iter()
            .map(|wall| first.moment_at(wall))
            .collect();
        let listed = |property| -> Vec<_> {
            let stamps = self.stamps(master, property);
            stamps.iter().map(|stamp| first.occurrence(stamp)).collect()
        };
        for added in listed(Property::Rdate) {
            if !starts.contains(&added) {
                starts.push(added);
            }
        }
        let excluded = listed(Property::Exdate);
        starts.retain(|start| !excluded.contains(start));
        Ok(starts)
    }

    pub(super) fn vevents(&self) -> impl Iterator<Item = (usize, &Component)> {
        let components = self.calendar.components.iter().enumerate();
        components.filter(|(_, component)| component.component_type.is_event())
    }

    /// Someone who is invited to one occurrence gets no master.
    pub(super) fn master(&self) -> Option<usize> {
        let master = self
            .vevents()
            .find(|(_, event)| !event.is_recurrence_override());
        master.map(|(index, _)| index)
    }

    /// The components that replace an occurrence, and which.
    pub(super) fn exceptions(&self) -> Vec<(usize, Moment)> {
        let master = self.master().map(|index| &self.calendar.components[index]);
        let first = master.and_then(|master| self.start(master).ok());
        let replaced = |(index, component)| {
            let named = self.stamps(component, Property::RecurrenceId).pop()?;
            Some((index, first.as_ref().unwrap_or(&named).occurrence(&named)))
        };
        self.vevents().filter_map(replaced).collect()
    }

    pub(super) fn start(&self, component: &Component) -> Result<Stamp> {
        let mut written = [Property::Dtstart, Property::RecurrenceId].into_iter();
        let start = written.find_map(|property| self.stamps(component, property).pop());
        start.ok_or_else(|| failed("the event has no start"))
    }

    fn span(&self, component: &Component) -> Result<Span> {
        let start = self.start(component)?.moment();
        let duration = component.property(&Property::Duration);
        let length = match (self.stamps(component, Property::Dtend).pop(), duration) {
            (Some(end), _) => Some(
                Span {
                    start,
                    end: end.moment(),
                }
                .length(),
            ),
            (None, Some(entry)) => match entry.values.first() {
                Some(Value::Duration(duration)) => duration.to_time_delta(),
                _ => None,
            },
            (None, None) => None,
        };
        Ok(Span::lasting(start, length.unwrap_or_default()))
    }

    fn stamps(&self, component: &Component, property: Property) -> Vec<Stamp> {
        let entries = component
            .entries
            .iter()
            .filter(|entry| entry.name == property);
        let values = entries.flat_map(|entry| entry.values.iter().map(move |value| (entry, value)));
        let stamp = |(entry, value): (&Entry, &Value)| match value {
            Value::PartialDateTime(written) => self.stamp(entry, written),
            Value::Period(
                ICalendarPeriod::Range { start, .. } | ICalendarPeriod::Duration { start, .. },
            ) => self.stamp(entry, start),
            _ => None,
        };
        values.filter_map(stamp).collect()
    }

    fn stamp(&self, entry: &Entry, written: &PartialDateTime) -> Option<Stamp> {
        let (time, local) = (written.to_date_time()?, Tz::Tz(self.local.0));
        let (wall, zone, form) = match (time.offset, entry.tz_id()) {
            _ if !written.has_time() => (time.date_time, local, Form::Date),
            (Some(offset), _) => (time.date_time - offset, Tz::UTC, Form::Utc),
            (None, None) => (time.date_time, local, Form::Floating),
            (None, Some(id)) => {
                let zone = self.calendar.build_tz_resolver().resolve(id);
                let (id, known) = (id.to_owned(), zone.is_some());
                (
                    time.date_time,
                    zone.unwrap_or(local),
                    Form::Zoned { id, known },
                )
            }
        };
        Some(Stamp { wall, zone, form })
    }

    /// `None` if it is cancelled.
    fn event(
        &self,
        component: &Component,
        span: Span,
        occurrence: Option<Moment>,
    ) -> Option<Event> {
        let text = |property| {
            let value = component
                .property(&property)
                .and_then(|entry| entry.values.first());
            value
                .and_then(Value::as_text)
                .unwrap_or_default()
                .to_owned()
        };
        let form = self.start(component).ok()?.form;
        (component.status() != Some(&ICalendarStatus::Cancelled)).then(|| Event {
            reference: EventRef {
                id: self.url.clone(),
                series: None,
                occurrence,
            },
            version: self.version.clone(),
            title: text(Property::Summary),
            span,
            location: text(Property::Location),
            notes: text(Property::Description),
            people: distinct(self.people(component)),
            zone_unknown: matches!(form, Form::Zoned { known: false, .. }),
            part: self.part(component),
        })
    }

    /// Where the user's address is not known, every event counts as their own.
    fn part(&self, component: &Component) -> Part {
        let Some(own) = &self.own_address else {
            return Part::Host;
        };
        let is_own = |entry: &Entry| address(entry).is_some_and(|it| it.eq_ignore_ascii_case(own));
        let invited = component
            .entries
            .iter()
            .find(|entry| entry.name == Property::Attendee && is_own(entry));
        let answer = invited.and_then(|entry| {
            entry
                .parameter(&ICalendarParameterName::Partstat)?
                .as_text()
        });
        match component.property(&Property::Organizer) {
            _ if answer.is_some_and(|it| it.eq_ignore_ascii_case("DECLINED")) => Part::Declined,
            Some(organizer) if !is_own(organizer) => Part::Guest,
            _ => Part::Host,
        }
    }

    pub(super) fn people(&self, component: &Component) -> Vec<Person> {
        let person = |entry: &Entry| {
            let name = entry.parameter(&ICalendarParameterName::Cn);
            Some(Person {
                name: name.and_then(|name| name.as_text()).map(str::to_owned),
                address: address(entry)?.to_owned(),
            })
        };
        let own = self.own_address.as_deref().unwrap_or_default();
        let entries = component.entries.iter();
        let entries =
            entries.filter(|entry| matches!(entry.name, Property::Attendee | Property::Organizer));
        let people = entries.filter_map(person);
        people
            .filter(|person| !person.address.eq_ignore_ascii_case(own))
            .collect()
    }
}

/// iCloud names its own users by a path, with the address in a parameter.
pub(super) fn address(entry: &Entry) -> Option<&str> {
    let email = entry.parameter(&ICalendarParameterName::Email);
    match entry.calendar_address() {
        Some(address) if address.contains('@') => Some(address),
        other => email.and_then(|email| email.as_text()).or(other),
    }
}

fn is_this_and_future(component: &Component) -> bool {
    let id = component.property(&Property::RecurrenceId);
    id.is_some_and(|id| id.has_parameter(&ICalendarParameterName::Range))
}

fn shifted(moment: Moment, by: TimeDelta) -> Moment {
    match moment {
        Moment::Day(day) => Moment::Day(day + by),
        Moment::At(instant) => Moment::At(instant + by),
    }
}
