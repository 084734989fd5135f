//! The framework itself. Each call has a store of its own, so no object crosses a thread or goes stale.

#![expect(unsafe_code, reason = "EventKit is reached through Objective-C")]

use std::ops::Range;
use std::sync::mpsc::channel;
use std::time::Duration;

use block2::RcBlock;
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::Bool;
use objc2::{AnyThread, Message, msg_send};
use objc2_event_kit::{
    EKAlarm, EKAuthorizationStatus, EKCalendarItem, EKEntityType, EKEvent, EKEventStatus,
    EKEventStore, EKParticipant, EKParticipantStatus, EKRecurrenceDayOfWeek, EKRecurrenceEnd,
    EKRecurrenceFrequency, EKRecurrenceRule, EKReminder, EKSpan, EKWeekday,
};
use objc2_foundation::{
    NSArray, NSCalendar, NSCalendarUnit, NSDate, NSError, NSNumber, NSString, NSTimeZone,
};

use crate::{Event, Fields, Person, Reminder, Repeat, Result, Store, Which};

/// Long enough for a person to answer the system's prompt.
const PATIENCE: Duration = Duration::from_secs(90);
/// How far from its place in the series a moved occurrence is looked for.
const YEAR: i64 = 366 * 24 * 3600;
const GONE: &str = "it is no longer there";

pub(crate) struct EventKit;

fn with_store<T>(kind: EKEntityType, work: impl FnOnce(&EKEventStore) -> Result<T>) -> Result<T> {
    // SAFETY: a store may be made on any thread. The block is copied, and may go to another.
    autoreleasepool(|_| unsafe {
        let store = EKEventStore::new();
        if EKEventStore::authorizationStatusForEntityType(kind) != EKAuthorizationStatus::FullAccess
        {
            let (answer, answered) = channel();
            let reply = RcBlock::new(move |is_granted: Bool, _: *mut NSError| {
                let _ = answer.send(is_granted.as_bool());
            });
            let name = if kind == EKEntityType::Event {
                store.requestFullAccessToEventsWithCompletion(RcBlock::as_ptr(&reply));
                "Calendars"
            } else {
                store.requestFullAccessToRemindersWithCompletion(RcBlock::as_ptr(&reply));
                "Reminders"
            };
            if answered.recv_timeout(PATIENCE) != Ok(true) {
                return Err(format!(
                    "macOS refused; give full access in System Settings, Privacy & Security, {name}"
                ));
            }
            store.reset();
        }
        work(&store)
    })
}

impl Store for EventKit {
    fn events(&self, span: Range<i64>) -> Result<Vec<Event>> {
        with_store(EKEntityType::Event, |store| {
            Ok(between(store, span).iter().map(|it| read(it)).collect())
        })
    }

    fn default_calendar(&self) -> Result<String> {
        // SAFETY: these are plain getters.
        with_store(EKEntityType::Event, |store| unsafe {
            Ok(store
                .defaultCalendarForNewEvents()
                .ok_or("this Mac has no calendar for new events")?
                .title()
                .to_string())
        })
    }

    fn add_event(&self, fields: &Fields, zone: &str, repeat: Option<&Repeat>) -> Result<String> {
        // SAFETY: the event, its calendar and the store belong together.
        with_store(EKEntityType::Event, |store| unsafe {
            let event = EKEvent::eventWithEventStore(store);
            event.setCalendar(store.defaultCalendarForNewEvents().as_deref());
            event.setTimeZone(
                NSTimeZone::timeZoneWithName(&NSString::from_str(zone))
                    .filter(|_| !fields.is_all_day)
                    .as_deref(),
            );
            write(&event, fields);
            repeat.inspect(|repeat| event.addRecurrenceRule(&rule(repeat)));
            store
                .saveEvent_span_error(&event, EKSpan::FutureEvents)
                .map_err(cause)?;
            Ok(read(&event).which.id)
        })
    }

    fn event(&self, which: &Which) -> Result<Option<Event>> {
        with_store(EKEntityType::Event, |store| {
            Ok(find(store, which).map(|it| read(&it)))
        })
    }

    fn set_event(&self, which: &Which, fields: Option<&Fields>) -> Result<()> {
        // SAFETY: the event is this store's.
        with_store(EKEntityType::Event, |store| unsafe {
            let event = find(store, which).ok_or(GONE)?;
            let span = if which.occurrence.is_some() {
                EKSpan::ThisEvent
            } else {
                EKSpan::FutureEvents
            };
            match fields.inspect(|fields| write(&event, fields)) {
                Some(_) => store.saveEvent_span_error(&event, span),
                None => store.removeEvent_span_error(&event, span),
            }
            .map_err(cause)
        })
    }

    fn reminders(&self) -> Result<Vec<Reminder>> {
        let (answer, answered) = channel();
        // SAFETY: the list is null, or valid until the block returns. Only plain records leave it.
        let done = RcBlock::new(move |all: *mut NSArray<EKReminder>| unsafe {
            let record = |it: Retained<EKReminder>| Reminder {
                id: it.calendarItemIdentifier().to_string(),
                title: title(&it),
                list: it
                    .calendar()
                    .map(|list| list.title().to_string())
                    .unwrap_or_default(),
                due: it
                    .dueDateComponents()
                    .and_then(|due| NSCalendar::currentCalendar().dateFromComponents(&due))
                    .map(|it| seconds(&it)),
            };
            let _ = answer.send(all.as_ref().map(|all| all.iter().map(record).collect()));
        });
        // SAFETY: the predicate is this store's, which outlives the fetch.
        with_store(EKEntityType::Reminder, |store| unsafe {
            let open = store.predicateForIncompleteRemindersWithDueDateStarting_ending_calendars(
                None, None, None,
            );
            store.fetchRemindersMatchingPredicate_completion(&open, &done);
            answered
                .recv_timeout(PATIENCE)
                .ok()
                .flatten()
                .ok_or_else(|| "Reminders did not answer".into())
        })
    }

    fn add_reminder(&self, title: &str, due: Option<i64>, list: Option<&str>) -> Result<String> {
        // SAFETY: the reminder, its list and the store belong together. A due date must be Gregorian, and this is.
        with_store(EKEntityType::Reminder, |store| unsafe {
            let list = match list {
                Some(name) => store
                    .calendarsForEntityType(EKEntityType::Reminder)
                    .iter()
                    .find(|it| it.title().to_string().to_lowercase() == name.to_lowercase()),
                None => store.defaultCalendarForNewReminders(),
            };
            let reminder = EKReminder::reminderWithEventStore(store);
            reminder.setCalendar(Some(&*list.ok_or("Reminders has no such list")?));
            reminder.setTitle(Some(&NSString::from_str(title)));
            if let Some((due, calendar)) = due.map(date).zip(NSCalendar::calendarWithIdentifier(
                objc2_foundation::NSCalendarIdentifierGregorian,
            )) {
                let units = NSCalendarUnit::Year
                    | NSCalendarUnit::Month
                    | NSCalendarUnit::Day
                    | NSCalendarUnit::Hour
                    | NSCalendarUnit::Minute;
                reminder.setDueDateComponents(Some(&calendar.components_fromDate(units, &due)));
                reminder.addAlarm(&EKAlarm::alarmWithAbsoluteDate(&due));
            }
            store
                .saveReminder_commit_error(&reminder, true)
                .map_err(cause)?;
            Ok(reminder.calendarItemIdentifier().to_string())
        })
    }

    fn is_done(&self, id: &str) -> Result<Option<bool>> {
        with_store(EKEntityType::Reminder, |store| {
            let found = reminder(store, id);
            // SAFETY: it only reads a property of a live reminder.
            Ok(found.map(|it| unsafe { it.isCompleted() }))
        })
    }

    fn set_done(&self, id: &str, is_done: Option<bool>) -> Result<()> {
        // SAFETY: the reminder is this store's.
        with_store(EKEntityType::Reminder, |store| unsafe {
            let reminder = reminder(store, id).ok_or(GONE)?;
            match is_done.inspect(|is_done| reminder.setCompleted(*is_done)) {
                Some(_) => store.saveReminder_commit_error(&reminder, true),
                None => store.removeReminder_commit_error(&reminder, true),
            }
            .map_err(cause)
        })
    }
}

fn reminder(store: &EKEventStore, id: &str) -> Option<Retained<EKReminder>> {
    // SAFETY: an unknown id gives nothing.
    unsafe { store.calendarItemWithIdentifier(&NSString::from_str(id)) }?
        .downcast()
        .ok()
}

fn between(store: &EKEventStore, span: Range<i64>) -> Vec<Retained<EKEvent>> {
    // SAFETY: the predicate is this store's.
    unsafe {
        store.eventsMatchingPredicate(&store.predicateForEventsWithStartDate_endDate_calendars(
            &date(span.start),
            &date(span.end),
            None,
        ))
    }
    .to_vec()
}

fn find(store: &EKEventStore, which: &Which) -> Option<Retained<EKEvent>> {
    match which.occurrence {
        Some(at) => [1, YEAR].into_iter().find_map(|reach| {
            between(store, at - reach..at + reach)
                .into_iter()
                .find(|it| read(it).which == *which)
        }),
        // SAFETY: an unknown id gives nothing.
        None => unsafe { store.eventWithIdentifier(&NSString::from_str(&which.id)) },
    }
}

fn read(event: &EKEvent) -> Event {
    let text = |text: Option<Retained<NSString>>| text.map(|it| it.to_string()).unwrap_or_default();
    // SAFETY: these are plain getters, on an event that has been saved.
    unsafe {
        let person = |it: Retained<EKParticipant>| Person {
            name: it.name().map(|name| name.to_string()),
            url: text(it.URL().absoluteString()),
            is_user: it.isCurrentUser(),
            has_declined: it.participantStatus() == EKParticipantStatus::Declined,
        };
        let occurrence = event
            .occurrenceDate()
            .filter(|_| event.hasRecurrenceRules() || event.isDetached());
        // A moved occurrence has its series' id, and then its own date.
        let id = text(event.eventIdentifier())
            .split("/RID=")
            .next()
            .unwrap_or_default()
            .to_owned();
        Event {
            which: Which {
                id,
                occurrence: occurrence.map(|it| seconds(&it)),
            },
            fields: Fields {
                title: title(event),
                time: seconds(&event.startDate())..seconds(&event.endDate()),
                is_all_day: event.isAllDay(),
                location: text(event.location()),
                notes: text(event.notes()),
            },
            organizer: event.organizer().map(person),
            attendees: event
                .attendees()
                .iter()
                .flat_map(|all| all.iter().map(person))
                .collect(),
            is_cancelled: event.status() == EKEventStatus::Canceled,
        }
    }
}

fn title(item: &EKCalendarItem) -> String {
    // SAFETY: the getter gives a string or, though the bindings say otherwise, nil.
    let title: Option<Retained<NSString>> = unsafe { msg_send![item, title] };
    title.map(|it| it.to_string()).unwrap_or_default()
}

fn write(event: &EKEvent, fields: &Fields) {
    let (before, text) = (title(event), NSString::from_str);
    // SAFETY: these are plain setters.
    unsafe {
        if before != fields.title {
            event.setTitle(Some(&text(&fields.title)));
        }
        // Setting a place drops its position on the map.
        if event
            .location()
            .map(|it| it.to_string())
            .unwrap_or_default()
            != fields.location
        {
            event.setLocation(Some(&text(&fields.location)));
        }
        event.setNotes(Some(&text(&fields.notes)));
        event.setAllDay(fields.is_all_day);
        event.setStartDate(Some(&date(fields.time.start)));
        event.setEndDate(Some(&date(fields.time.end)));
    }
}

fn rule(repeat: &Repeat) -> Retained<EKRecurrenceRule> {
    fn some<T: Message>(items: Vec<Retained<T>>) -> Option<Retained<NSArray<T>>> {
        (!items.is_empty()).then(|| NSArray::from_retained_slice(&items))
    }
    let numbers = |all: &[isize]| some(all.iter().map(|it| NSNumber::new_isize(*it)).collect());
    // SAFETY: the caller has checked each number's range, outside which these raise an exception.
    unsafe {
        let days = repeat
            .weekdays
            .iter()
            .map(|(day, week)| EKRecurrenceDayOfWeek::dayOfWeek_weekNumber(EKWeekday(*day), *week));
        let end = repeat
            .count
            .map(|count| EKRecurrenceEnd::recurrenceEndWithOccurrenceCount(count));
        let end = end.or_else(|| {
            repeat
                .until
                .map(|until| EKRecurrenceEnd::recurrenceEndWithEndDate(&date(until)))
        });
        EKRecurrenceRule::initRecurrenceWithFrequency_interval_daysOfTheWeek_daysOfTheMonth_monthsOfTheYear_weeksOfTheYear_daysOfTheYear_setPositions_end(
            EKRecurrenceRule::alloc(),
            EKRecurrenceFrequency(repeat.frequency),
            repeat.interval,
            some(days.collect()).as_deref(),
            numbers(&repeat.month_days).as_deref(),
            numbers(&repeat.months).as_deref(),
            None,
            None,
            numbers(&repeat.positions).as_deref(),
            end.as_deref(),
        )
    }
}

fn date(seconds: i64) -> Retained<NSDate> {
    NSDate::dateWithTimeIntervalSince1970(seconds as f64)
}

fn seconds(date: &NSDate) -> i64 {
    date.timeIntervalSince1970() as i64
}

fn cause(error: Retained<NSError>) -> String {
    error.localizedDescription().to_string()
}
