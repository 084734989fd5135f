//! Writing iCalendar. An edit keeps every property that it does not name, such as alarms.

use calcard::common::PartialDateTime;
use calcard::common::timezone::Tz;
use calcard::icalendar::{
    ICalendar, ICalendarComponent as Component, ICalendarComponentType, ICalendarEntry as Entry,
    ICalendarParameter as Parameter, ICalendarParticipationStatus, ICalendarProperty as Property,
    ICalendarValue as Value, ICalendarValueType, Uri,
};
use chrono::{NaiveTime, TimeDelta};

use super::event::{Change, NewEvent, Scope, Span, Target, gone};
use super::ical::{Form, Resource, Stamp, address};
use super::recurrence::{self, floating};
use crate::clock::{Moment, Zone, instant_in};
use crate::error::{Result, failed, invalid};

pub(super) fn new_calendar(new: &NewEvent, uid: &str, own_address: Option<&str>) -> Result<String> {
    let mut event = Component::new(ICalendarComponentType::VEvent);
    event.add_uid(uid);
    if let Some(rule) = &new.repeat {
        let rule = recurrence::parse(rule).ok_or_else(|| invalid("the rule is not readable"))?;
        event.add_property(Property::Rrule, rule);
    }
    let change = Change {
        title: Some(new.title.clone()),
        span: Some(new.span),
        location: new.location.clone(),
        notes: new.notes.clone(),
        invite: new.attendees.clone(),
        uninvite: Vec::new(),
    };
    apply(
        &mut event,
        &change,
        change.span,
        &clock_of(new.zone),
        own_address,
    )?;

    let mut root = Component::new(ICalendarComponentType::VCalendar);
    root.add_property(Property::Version, "2.0");
    root.add_property(Property::Prodid, "-//Hushgate//EN");
    root.component_ids.push(1);
    let mut calendar = ICalendar {
        components: vec![root, event],
    };
    calendar.add_missing_timezones();
    Ok(calendar.to_string())
}

impl Resource {
    pub(super) fn change(&mut self, target: &Target, change: &Change) -> Result<()> {
        let own = self.own_address.clone();
        let mut edits = Vec::new();
        match (target.scope, target.event.occurrence) {
            (Scope::Occurrence, Some(occurrence)) => {
                edits.push((self.exception_for(occurrence)?, change.span));
            }
            (_, None) => edits.push((self.master().ok_or_else(gone)?, change.span)),
            (Scope::Whole, Some(occurrence)) => {
                let master = self.master().ok_or_else(gone)?;
                edits.extend(self.exceptions().iter().map(|(index, _)| (*index, None)));
                let moved = change
                    .span
                    .map(|span| self.retime_series(master, occurrence, span));
                edits.push((master, moved.transpose()?));
            }
        }
        for (index, span) in edits {
            let clock = match self.start(&self.calendar.components[index])? {
                Stamp {
                    form: Form::Date, ..
                } => clock_of(self.local),
                clock => clock,
            };
            apply(
                &mut self.calendar.components[index],
                change,
                span,
                &clock,
                own.as_deref(),
            )?;
        }
        self.calendar.add_missing_timezones();
        Ok(())
    }

    /// Takes one occurrence out, and says whether anything is left.
    pub(super) fn exclude(&mut self, occurrence: Moment) -> Result<bool> {
        let exceptions = self.exceptions().into_iter();
        let replaced = exceptions.filter(|(_, replaced)| *replaced == occurrence);
        let replaced: Vec<_> = replaced.map(|(index, _)| index as u32).collect();
        self.calendar.remove_component_ids(&replaced);
        if let Some(master) = self.master() {
            let first = self.start(&self.calendar.components[master])?;
            let master = &mut self.calendar.components[master];
            master
                .entries
                .push(time_entry(Property::Exdate, occurrence, &first));
            revise(master);
        }
        self.calendar.add_missing_timezones();
        Ok(self.vevents().next().is_some())
    }

    /// The component that stands for one occurrence, split off from the series if need be.
    fn exception_for(&mut self, occurrence: Moment) -> Result<usize> {
        if let Some((index, _)) = self.exceptions().iter().find(|(_, at)| *at == occurrence) {
            return Ok(*index);
        }
        let events = self.events(self.local.start_of(occurrence))?;
        let mut events = events.iter();
        let event = events.find(|event| event.reference.occurrence == Some(occurrence));
        let span = event.ok_or_else(gone)?.span;
        let mut copy = self.calendar.components[self.master().ok_or_else(gone)?].clone();
        let first = self.start(&copy)?;
        let of_the_series = [Property::Rrule, Property::Rdate, Property::Exdate];
        copy.entries
            .retain(|entry| !of_the_series.contains(&entry.name));
        copy.entries
            .push(time_entry(Property::RecurrenceId, occurrence, &first));
        set_span(&mut copy, span, &first);

        let components = &mut self.calendar.components;
        for alarm in &mut copy.component_ids {
            components.push(components[*alarm as usize].clone());
            *alarm = components.len() as u32 - 1;
        }
        let index = components.len();
        components.push(copy);
        components[0].component_ids.push(index as u32);
        Ok(index)
    }

    /// Moves everything that names an occurrence by its time, so that a skipped week stays
    /// skipped. Returns the span for the master.
    fn retime_series(&mut self, master: usize, occurrence: Moment, span: Span) -> Result<Span> {
        let first = self.start(&self.calendar.components[master])?;
        let moved = span.for_series(first.moment(), occurrence, &first.zone)?;
        let shift = Span {
            start: first.moment(),
            end: moved.start,
        }
        .length();
        let naming = [
            Property::Exdate,
            Property::Rdate,
            Property::RecurrenceId,
            Property::Rrule,
        ];
        let components = self.calendar.components.iter_mut();
        let events = components.filter(|component| component.component_type.is_event());
        let entries = events.flat_map(|event| &mut event.entries);
        let entries = entries.filter(|entry| naming.contains(&entry.name));
        for value in entries.flat_map(|entry| &mut entry.values) {
            match value {
                Value::PartialDateTime(time) => shift_time(time, shift),
                Value::RecurrenceRule(rule) => {
                    rule.until
                        .iter_mut()
                        .for_each(|until| shift_time(until, shift));
                }
                _ => {}
            }
        }
        Ok(moved)
    }
}

fn apply(
    event: &mut Component,
    change: &Change,
    span: Option<Span>,
    clock: &Stamp,
    own_address: Option<&str>,
) -> Result<()> {
    for (property, text) in [
        (Property::Summary, &change.title),
        (Property::Location, &change.location),
        (Property::Description, &change.notes),
    ] {
        if let Some(text) = text {
            set(
                event,
                Entry::new(property).with_value(text.replace('\r', "")),
            );
        }
    }
    if let Some(span) = span {
        set_span(event, span, clock);
    }
    event.entries.retain(|entry| {
        entry.name != Property::Attendee || !address(entry).is_some_and(|to| change.drops(to))
    });
    let mailto = |address: &str| Uri::Location(format!("mailto:{address}"));
    for guest in &change.invite {
        let asked = Parameter::partstat(ICalendarParticipationStatus::NeedsAction);
        let attendee =
            Entry::new(Property::Attendee).with_params(vec![asked, Parameter::rsvp(true)]);
        event.entries.push(attendee.with_value(mailto(guest)));
    }
    if !change.invite.is_empty() && !event.has_property(&Property::Organizer) {
        let unknown = || failed("the calendar server knows no address of yours to invite from");
        event.add_property(
            Property::Organizer,
            mailto(own_address.ok_or_else(unknown)?),
        );
    }
    revise(event);
    Ok(())
}

/// Other clients ignore an update whose SEQUENCE has not grown.
fn revise(event: &mut Component) {
    let sequence = event.property(&Property::Sequence);
    let sequence = sequence.and_then(|entry| entry.values.first()?.as_integer());
    let was_stored = event.has_property(&Property::Dtstamp);
    let next = sequence.unwrap_or(0).saturating_add(was_stored.into());
    set(event, Entry::new(Property::Sequence).with_value(next));
    set(
        event,
        Entry::new(Property::Dtstamp).with_value(PartialDateTime::now()),
    );
}

fn set(event: &mut Component, entry: Entry) {
    event.entries.retain(|old| old.name != entry.name);
    event.entries.push(entry);
}

fn set_span(event: &mut Component, span: Span, clock: &Stamp) {
    event
        .entries
        .retain(|entry| entry.name != Property::Duration);
    set(event, time_entry(Property::Dtstart, span.start, clock));
    set(event, time_entry(Property::Dtend, span.end, clock));
}

fn clock_of(zone: Zone) -> Stamp {
    let id = zone.name().to_owned();
    Stamp {
        wall: chrono::NaiveDateTime::default(),
        zone: Tz::Tz(zone.0),
        form: match zone.0 {
            chrono_tz::UTC | chrono_tz::Etc::UTC => Form::Utc,
            _ => Form::Zoned { id, known: true },
        },
    }
}

/// Writes a moment in the same form and zone as `like`.
fn time_entry(property: Property, moment: Moment, like: &Stamp) -> Entry {
    let entry = Entry::new(property);
    let instant = match moment {
        Moment::At(instant) => instant,
        Moment::Day(day) => {
            let midnight = day.and_time(NaiveTime::MIN).and_utc().timestamp();
            let entry = entry.with_param(Parameter::value(ICalendarValueType::Date));
            return entry.with_value(PartialDateTime::from_date_timestamp(midnight));
        }
    };
    let wall = instant.with_timezone(&like.zone).naive_local();
    // The second of two equal hours has no name on the wall clock.
    let nameable = instant_in(&like.zone, wall) == instant;
    match &like.form {
        Form::Zoned { id, .. } if nameable => entry
            .with_param(Parameter::tzid(id.clone()))
            .with_value(floating(wall)),
        Form::Floating => entry.with_value(floating(wall)),
        _ => entry.with_value(PartialDateTime::from_utc_timestamp(instant.timestamp())),
    }
}

fn shift_time(time: &mut PartialDateTime, by: TimeDelta) {
    if let Some(old) = time.to_date_time().filter(|_| time.has_time()) {
        *time = PartialDateTime {
            tz_hour: time.tz_hour,
            tz_minute: time.tz_minute,
            tz_minus: time.tz_minus,
            ..floating(old.date_time + by)
        };
    }
}
