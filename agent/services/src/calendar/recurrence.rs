//! RRULEs, worked out on the wall clock so that a series keeps its hour across summer time.

use calcard::common::PartialDateTime;
use calcard::common::timezone::Tz;
use calcard::icalendar::{
    ICalendar, ICalendarComponent, ICalendarComponentType, ICalendarProperty,
    ICalendarRecurrenceRule, ICalendarValue,
};
use chrono::{NaiveDateTime, NaiveTime, TimeDelta};

use crate::clock::{Moment, Zone};
use crate::error::{Result, failed, invalid};

/// A daily series since 1900 fits.
const MOST_OCCURRENCES: usize = 50_000;

pub(super) fn floating(wall: NaiveDateTime) -> PartialDateTime {
    PartialDateTime::from_naive_timestamp(wall.and_utc().timestamp())
}

/// Every start from `first` up to `horizon`, as a clock in `zone` shows them.
///
/// The library is given the bare rule. With zones it loses times near a change of the clocks,
/// and it pairs a moved occurrence with its series only while their SEQUENCEs are equal.
pub(super) fn starts(
    rule: &ICalendarRecurrenceRule,
    first: NaiveDateTime,
    zone: Tz,
    horizon: NaiveDateTime,
) -> Result<Vec<NaiveDateTime>> {
    let last = until(rule, zone).map_or(horizon, |until| until.min(horizon));
    let mut starts = vec![first];
    if last > first {
        let mut bare = rule.clone();
        (bare.count, bare.until) = (None, Some(floating(last)));
        let count = rule.count.map(|count| count as usize);
        let limit = count.unwrap_or(usize::MAX).min(MOST_OCCURRENCES);
        let mut event = ICalendarComponent::new(ICalendarComponentType::VEvent);
        event.add_property(ICalendarProperty::Dtstart, floating(first));
        event.add_property(ICalendarProperty::Rrule, bare);
        let components = vec![event];
        let expanded = ICalendar { components }.expand_dates(Tz::Floating, limit);
        if !expanded.errors.is_empty() || expanded.events.len() == MOST_OCCURRENCES {
            return Err(failed("the rule is not valid, or repeats too often"));
        }
        let later = expanded
            .events
            .iter()
            .map(|event| event.start.naive_local());
        starts.extend(later.filter(|start| *start > first));
        starts.truncate(limit.max(1));
    }
    Ok(starts)
}

/// The last moment at which an occurrence may start, on the zone's clock.
fn until(rule: &ICalendarRecurrenceRule, zone: Tz) -> Option<NaiveDateTime> {
    let written = rule.until.as_ref()?;
    let until = written.to_date_time()?;
    Some(match until.offset {
        _ if !written.has_time() => until.date_time + TimeDelta::days(1) - TimeDelta::seconds(1),
        Some(offset) => (until.date_time - offset)
            .and_utc()
            .with_timezone(&zone)
            .naive_local(),
        None => until.date_time,
    })
}

pub(super) fn parse(rule: &str) -> Option<ICalendarRecurrenceRule> {
    if !rule
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "=;,+-".contains(c))
    {
        return None;
    }
    let parsed =
        ICalendar::parse(format!("BEGIN:VEVENT\r\nRRULE:{rule}\r\nEND:VEVENT\r\n")).ok()?;
    let entry = parsed
        .components
        .first()?
        .property(&ICalendarProperty::Rrule)?;
    match entry.values.first()? {
        ICalendarValue::RecurrenceRule(rule) => Some((**rule).clone()),
        _ => None,
    }
}

/// A model's rule in the form that servers insist on: UNTIL in UTC for a timed event, and as a
/// date for an all-day one.
pub(super) fn checked(written: &str, start: Moment, zone: Zone) -> Result<String> {
    let wrong = || {
        invalid(format!(
            "`{written}` is not a rule like FREQ=WEEKLY;BYDAY=MO;COUNT=6"
        ))
    };
    let text = written.trim().to_uppercase();
    let text = text.trim_start_matches("RRULE:").trim_end_matches(';');
    // The parser drops a part that it cannot read.
    let is_whole = |rule: &ICalendarRecurrenceRule| {
        rule.to_string().matches('=').count() == text.matches('=').count()
    };
    let rule = parse(text).filter(is_whole).ok_or_else(wrong)?;
    let first = match start {
        Moment::Day(day) => day.and_time(NaiveTime::MIN),
        Moment::At(instant) => zone.wall(instant),
    };
    let until = until(&rule, Tz::Tz(zone.0));
    if until.is_some_and(|until| until < first || rule.count.is_some()) {
        return Err(wrong());
    }
    starts(&rule, first, Tz::Tz(zone.0), first + TimeDelta::days(7)).map_err(|_| wrong())?;
    let parts = text.split(';').filter(|part| !part.starts_with("UNTIL="));
    let until = until.map(|until| match start {
        Moment::Day(_) => until.format("UNTIL=%Y%m%d").to_string(),
        Moment::At(_) => zone
            .instant(until)
            .format("UNTIL=%Y%m%dT%H%M%SZ")
            .to_string(),
    });
    Ok(parts
        .map(str::to_owned)
        .chain(until)
        .collect::<Vec<_>>()
        .join(";"))
}
