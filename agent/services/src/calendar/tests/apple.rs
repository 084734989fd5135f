//! The calendar and Reminders on a Mac, against a stand-in for EventKit.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use hushgate_eventkit::{Event, Fields, Person, Reminder, Repeat, Result, Store, Which};
use serde_json::json;

use crate::testing::{Bench, details};

#[derive(Default)]
struct Kit {
    events: Mutex<Vec<Event>>,
    repeat: Mutex<Option<Repeat>>,
    reminders: Mutex<Vec<(Reminder, bool)>>,
}

impl Store for Kit {
    fn events(&self, span: Range<i64>) -> Result<Vec<Event>> {
        Ok(self
            .events
            .lock()
            .unwrap()
            .iter()
            .filter(|it| it.fields.time.start < span.end && span.start < it.fields.time.end)
            .cloned()
            .collect())
    }

    fn default_calendar(&self) -> Result<String> {
        Ok("Work".into())
    }

    fn add_event(&self, fields: &Fields, _: &str, repeat: Option<&Repeat>) -> Result<String> {
        *self.repeat.lock().unwrap() = repeat.cloned();
        let which = Which {
            id: fields.title.clone(),
            occurrence: None,
        };
        self.events.lock().unwrap().push(Event {
            which,
            fields: fields.clone(),
            ..Event::default()
        });
        Ok(fields.title.clone())
    }

    fn event(&self, which: &Which) -> Result<Option<Event>> {
        Ok(self
            .events
            .lock()
            .unwrap()
            .iter()
            .find(|it| it.which == *which)
            .cloned())
    }

    fn set_event(&self, which: &Which, fields: Option<&Fields>) -> Result<()> {
        self.events.lock().unwrap().retain_mut(|it| {
            it.which != *which || fields.inspect(|new| it.fields.clone_from(new)).is_some()
        });
        Ok(())
    }

    fn reminders(&self) -> Result<Vec<Reminder>> {
        Ok(self
            .reminders
            .lock()
            .unwrap()
            .iter()
            .filter(|(_, is_done)| !is_done)
            .map(|(it, _)| it.clone())
            .collect())
    }

    fn add_reminder(&self, title: &str, due: Option<i64>, list: Option<&str>) -> Result<String> {
        let reminder = Reminder {
            id: title.into(),
            title: title.into(),
            list: list.unwrap_or("Reminders").into(),
            due,
        };
        self.reminders.lock().unwrap().push((reminder, false));
        Ok(title.into())
    }

    fn is_done(&self, id: &str) -> Result<Option<bool>> {
        Ok(self
            .reminders
            .lock()
            .unwrap()
            .iter()
            .find(|(it, _)| it.id == id)
            .map(|(_, is_done)| *is_done))
    }

    fn set_done(&self, id: &str, is_done: Option<bool>) -> Result<()> {
        self.reminders
            .lock()
            .unwrap()
            .retain_mut(|(it, was)| it.id != id || is_done.inspect(|now| *was = *now).is_some());
        Ok(())
    }
}

#[tokio::test]
async fn a_macs_calendar_works_with_no_account_connected() {
    let kit = Arc::new(Kit::default());
    let bench = Bench::with_event_kit(kit.clone());
    let days = json!({"from": "2027-03-08", "to": "2027-03-12"});
    let yoga = json!({"title": "Yoga", "start": "2027-03-08T18:00", "repeat": "FREQ=WEEKLY;BYDAY=MO,WE;COUNT=6"});
    assert!(
        details(&bench.prepare("calendar_create", yoga.clone()).await)
            .contains(&"Calendar: Work".into())
    );
    bench.run("calendar_create", yoga).await;
    let weekly = Repeat {
        frequency: 1,
        interval: 1,
        weekdays: vec![(2, 0), (4, 0)],
        count: Some(6),
        ..Repeat::default()
    };
    assert_eq!(*kit.repeat.lock().unwrap(), Some(weekly));
    bench
        .run(
            "calendar_create",
            json!({"title": "Fair", "start": "2027-03-10", "end": "2027-03-11"}),
        )
        .await;
    bench.run("calendar_list", days.clone()).await;
    bench
        .run(
            "calendar_change",
            json!({"event": "e1", "start": "2027-03-09T07:00"}),
        )
        .await;
    assert_eq!(
        bench.run("calendar_list", days.clone()).await,
        "e1 | Tue 9 Mar 2027 at 07:00 to 08:00 | Yoga\ne2 | Wed 10 Mar 2027 to Thu 11 Mar 2027 | Fair"
    );

    let deleting = bench
        .prepare("calendar_delete", json!({"event": "e2"}))
        .await;
    assert!(!deleting.can_be_undone);
    kit.events.lock().unwrap()[1].fields.notes = "Tickets are booked".into();
    assert!(
        bench
            .failure(&deleting)
            .await
            .to_string()
            .contains("changed that event meanwhile")
    );

    for (arguments, cause) in [
        (
            json!({"title": "Call", "start": "2027-03-08T09:00", "attendees": ["li@example.com"]}),
            "lets no program invite",
        ),
        (
            json!({"title": "Pills", "start": "2027-03-08T09:00", "repeat": "FREQ=HOURLY"}),
            "no such way to repeat",
        ),
    ] {
        assert!(
            bench
                .error("calendar_create", arguments)
                .await
                .contains(cause)
        );
    }
    kit.events.lock().unwrap()[0].organizer = Some(Person {
        url: "mailto:li@example.com".into(),
        ..Person::default()
    });
    assert!(
        bench
            .error("calendar_change", json!({"event": "e1", "title": "Mine"}))
            .await
            .contains("only they can")
    );
    kit.events.lock().unwrap()[0].attendees = vec![Person {
        is_user: true,
        has_declined: true,
        ..Person::default()
    }];
    assert!(!bench.run("calendar_list", days).await.contains("Yoga"));
}

#[tokio::test]
async fn reminders_are_added_listed_and_completed() {
    let bench = Bench::with_event_kit(Arc::new(Kit::default()));
    bench
        .run(
            "reminders_add",
            json!({"text": "Oat milk", "list": "Groceries", "due": "2027-03-08"}),
        )
        .await;
    assert_eq!(
        bench.run("reminders_list", json!({})).await,
        "r1 | Groceries | Oat milk | due Mon 8 Mar 2027 at 09:00"
    );
    bench
        .run("reminders_complete", json!({"reminder": "r1"}))
        .await;
    assert_eq!(
        bench.run("reminders_list", json!({})).await,
        "No reminders."
    );
}
