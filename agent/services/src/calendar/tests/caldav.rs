//! The tools against Radicale.

use hushgate_policy::Effect;
use hushgate_tests::services::USER;
use serde_json::json;

use super::{handle, listed};
use crate::testing::{Bench, details};

const REVIEW: &str = "BEGIN:VEVENT
    UID:review
    DTSTAMP:20270101T000000Z
    DTSTART;TZID=Europe/Berlin:20270315T100000
    DTEND;TZID=Europe/Berlin:20270315T110000
    RRULE:FREQ=WEEKLY;UNTIL=20270405T080000Z
    SUMMARY:Review
    X-OTHER-CLIENT:kept
    ORGANIZER:mailto:robin@home.example
    ATTENDEE;CN=Li Wen;PARTSTAT=ACCEPTED:mailto:li@firm.example
    BEGIN:VALARM
    ACTION:DISPLAY
    DESCRIPTION:Soon
    TRIGGER:-PT10M
    END:VALARM
    END:VEVENT";

#[tokio::test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
async fn events_are_created_listed_changed_and_deleted() {
    let bench = Bench::new();
    let server = bench.connect_calendar().await;
    assert_eq!(
        listed(&bench, "2027-03-01", "2027-03-31").await,
        ["No events."]
    );
    let call = json!({
        "title": "Call; Zoë, Ito\r\nATTENDEE:mailto:x@else.example",
        "start": "2027-03-22T17:00",
        "time_zone": "Asia/Tokyo",
        "repeat": "FREQ=WEEKLY;COUNT=2",
    });
    assert_eq!(
        bench.prepare("calendar_create", call.clone()).await.effects,
        []
    );
    bench.run("calendar_create", call).await;
    bench
        .run(
            "calendar_create",
            json!({"title": "Fair", "start": "2027-03-23", "end": "2027-03-24"}),
        )
        .await;
    assert_eq!(
        listed(&bench, "2027-03-22", "2027-04-30").await,
        [
            "Mon 22 Mar 2027 at 09:00 to 10:00 | Call; Zoë, Ito ATTENDEE:mailto:x@else.example | repeats",
            "Tue 23 Mar 2027 to Wed 24 Mar 2027 | Fair",
            "Mon 29 Mar 2027 at 10:00 to 11:00 | Call; Zoë, Ito ATTENDEE:mailto:x@else.example | repeats",
        ]
    );
    assert!(!server.resources("Work").concat().contains("\nATTENDEE"));

    let fair = handle(&bench, "2027-03-24").await;
    let change = json!({"event": fair, "start": "2027-03-25T14:00", "location": "Hall 2"});
    assert_eq!(
        bench
            .prepare("calendar_change", change.clone())
            .await
            .effects,
        []
    );
    bench.run("calendar_change", change).await;
    let moved = listed(&bench, "2027-03-23", "2027-03-25").await;
    assert_eq!(
        moved,
        ["Thu 25 Mar 2027 at 14:00 to 15:00 | Fair | at Hall 2"]
    );

    let delete = bench
        .prepare("calendar_delete", json!({"event": fair}))
        .await;
    assert_eq!(delete.effects, [Effect::Delete]);
    assert_eq!(
        details(&delete),
        ["Event: Fair", "When: Thu 25 Mar 2027 at 14:00 to 15:00"]
    );
    bench.perform(&delete).await;
    assert_eq!(server.resources("Work").len(), 1);
    assert!(
        bench
            .error("calendar_delete", json!({"event": fair}))
            .await
            .contains("no longer there")
    );
}

#[tokio::test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
async fn one_occurrence_or_a_whole_series_changes_and_the_rest_is_kept() {
    let bench = Bench::new();
    let server = bench.connect_calendar().await;
    server.put("Home", "review", REVIEW);
    let times = async || -> Vec<_> {
        let lines = listed(&bench, "2027-03-01", "2027-04-30").await;
        lines
            .iter()
            .map(|line| line.split(" | ").next().unwrap().replace(" 2027", ""))
            .collect()
    };
    bench
        .run(
            "calendar_delete",
            json!({"event": handle(&bench, "2027-03-22").await}),
        )
        .await;
    let third = handle(&bench, "2027-03-29").await;
    bench
        .run(
            "calendar_change",
            json!({"event": third, "start": "2027-03-30T08:00"}),
        )
        .await;
    assert_eq!(
        times().await,
        [
            "Mon 15 Mar at 10:00 to 11:00",
            "Tue 30 Mar at 08:00 to 09:00",
            "Mon 5 Apr at 10:00 to 11:00"
        ]
    );

    let last = handle(&bench, "2027-04-05").await;
    let series = |start| json!({"event": last, "whole_series": true, "start": start});
    assert!(
        bench
            .error("calendar_change", series("2027-04-06T10:00"))
            .await
            .contains("not its days")
    );
    bench
        .run("calendar_change", series("2027-04-05T16:30"))
        .await;
    assert_eq!(
        times().await,
        [
            "Mon 15 Mar at 16:30 to 17:30",
            "Tue 30 Mar at 08:00 to 09:00",
            "Mon 5 Apr at 16:30 to 17:30"
        ]
    );
    let stored = server.resources("Home").concat();
    for kept in ["X-OTHER-CLIENT:kept", "TRIGGER:-PT10M", "PARTSTAT=ACCEPTED"] {
        assert_eq!(stored.matches(kept).count(), 2, "{kept} in {stored}");
    }

    bench
        .run(
            "calendar_delete",
            json!({"event": handle(&bench, "2027-03-30").await}),
        )
        .await;
    assert_eq!(
        times().await,
        [
            "Mon 15 Mar at 16:30 to 17:30",
            "Mon 5 Apr at 16:30 to 17:30"
        ]
    );
    let all = json!({"event": handle(&bench, "2027-03-15").await, "whole_series": true});
    assert_eq!(
        bench.prepare("calendar_delete", all.clone()).await.summary,
        "delete a whole series of events"
    );
    bench.run("calendar_delete", all).await;
    assert_eq!(server.resources("Home"), [""; 0]);
}

#[tokio::test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
async fn every_write_with_attendees_is_a_send_to_them_and_is_bound_to_what_was_asked() {
    let bench = Bench::new();
    let server = bench.connect_calendar().await;
    let invitation =
        json!({"title": "Tea", "start": "2027-02-01T15:00", "attendees": ["omar@firm.example"]});
    let create = bench.prepare("calendar_create", invitation).await;
    assert_eq!(
        (&create.effects[..], create.recipients.join(" ")),
        (&[Effect::Send][..], "omar@firm.example".into())
    );
    bench.perform(&create).await;
    assert!(server.resources("Work")[0].contains(&format!("ORGANIZER:mailto:{USER}")));
    let swap = json!({
        "event": handle(&bench, "2027-02-01").await,
        "invite": ["ida@firm.example"],
        "uninvite": ["Omar@firm.example"],
    });
    let swap = bench.prepare("calendar_change", swap).await;
    assert_eq!(swap.recipients, ["omar@firm.example", "ida@firm.example"]);
    bench.perform(&swap).await;
    assert!(
        listed(&bench, "2027-02-01", "2027-02-01").await[0].ends_with("| with ida@firm.example")
    );

    server.put("Home", "review", REVIEW);
    let event = handle(&bench, "2027-03-15").await;
    let rename = bench
        .prepare("calendar_change", json!({"event": event, "title": "Retro"}))
        .await;
    let delete = bench
        .prepare(
            "calendar_delete",
            json!({"event": event, "whole_series": true}),
        )
        .await;
    assert_eq!(rename.effects, [Effect::Send]);
    assert_eq!(delete.effects, [Effect::Delete, Effect::Send]);
    server.put("Home", "review", &REVIEW.replace("li@firm", "someone@else"));
    for stale in [rename, delete] {
        assert_eq!(stale.recipients, ["li@firm.example"]);
        let error = bench.failure(&stale).await.to_string();
        assert!(error.contains("changed that event meanwhile"), "{error}");
    }
    assert!(server.resources("Home")[0].contains("SUMMARY:Review"));
}

#[tokio::test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
async fn calendars_that_come_and_go_after_connecting_are_followed() {
    let bench = Bench::new();
    let server = bench.connect_calendar().await;
    server.remove("Home");
    server.add("Club", "VEVENT");
    server.put("Club", "review", REVIEW);
    assert_eq!(
        listed(&bench, "2027-03-15", "2027-03-15")
            .await
            .concat()
            .matches("Review")
            .count(),
        1
    );
}

/// Nextcloud's answers, cut to what is read. Radicale shares nothing.
#[tokio::test(flavor = "multi_thread")]
#[expect(clippy::disallowed_methods, reason = "the test's own server")]
async fn new_events_go_to_the_user_s_own_calendar_and_not_to_the_first() {
    let calendar = |name: &str, owner: &str, may: &str| {
        format!(
            "<response><href>/home/{name}/</href><resourcetype><calendar/></resourcetype><displayname>{name}</displayname><owner><href>{owner}</href></owner>\
         <current-user-principal><href>/me</href></current-user-principal><privilege><{may}/></privilege></response>"
        )
    };
    let all = [
        calendar("Birthdays", "/me", "read"),
        calendar("Family", "/li", "write"),
        calendar("Personal", "/me", "write"),
    ]
    .concat();
    let xml = format!(
        "<multistatus><calendar-home-set><href>/home/</href></calendar-home-set>{all}</multistatus>"
    );
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(
        axum::serve(listener, axum::Router::new().fallback(async move || xml)).into_future(),
    );
    let account = super::super::caldav::discover(
        &Default::default(),
        &url.parse().unwrap(),
        USER.into(),
        String::new().into(),
    )
    .await
    .unwrap();
    assert_eq!(
        Vec::from_iter(account.calendars.iter().map(|it| it.name.as_str())),
        ["Personal", "Family", "Birthdays"]
    );
}
