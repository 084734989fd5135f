//! The tools against a double of Google.

use hushgate_tests::services::{CLIENT_ID, CLIENT_SECRET, Google, USER};
use serde_json::{Value, json};

use super::{handle, listed};
use crate::Error;
use crate::testing::Bench;

/// The browser first gets a forged redirect, and then the real page.
async fn sign_in(bench: &Bench) -> Result<(), Error> {
    let mut browser = None;
    let visit = |page: &str| {
        let page = url::Url::parse(page).unwrap();
        browser = Some(std::thread::spawn(move || {
            let back = page
                .query_pairs()
                .find(|(name, _)| name == "redirect_uri")
                .unwrap()
                .1;
            [format!("{back}?state=forged&code=forged"), page.to_string()]
                .map(|url| Google::browse(&url))
        }));
    };
    let secret = CLIENT_SECRET.to_owned().into();
    let outcome = bench
        .accounts()
        .google(CLIENT_ID.into(), secret, false, visit)
        .await;
    assert_eq!(browser.unwrap().join().unwrap(), [400, 200]);
    outcome
}

async fn start() -> (Bench, Google) {
    let google = Google::start();
    let bench = Bench::at(google.endpoints(), json!({}));
    sign_in(&bench).await.unwrap();
    (bench, google)
}

fn event(id: &str, day: &str) -> Value {
    let at =
        |hour| json!({"dateTime": format!("{day}T{hour}:00:00Z"), "timeZone": "Europe/Berlin"});
    json!({"id": id, "summary": id, "start": at("09"), "end": at("10")})
}

#[tokio::test(flavor = "multi_thread")]
async fn a_sign_in_without_the_calendar_is_not_kept() {
    let google = Google::start();
    let bench = Bench::at(google.endpoints(), json!({}));
    google.withhold_scope();
    assert!(
        sign_in(&bench)
            .await
            .unwrap_err()
            .to_string()
            .contains("not granted")
    );
    assert!(
        bench
            .error("calendar_list", json!({}))
            .await
            .contains("hushgate connect calendar")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_listing_follows_pages_waits_out_limits_and_refreshes_its_token() {
    let (bench, google) = start().await;
    assert_eq!(
        listed(&bench, "2027-03-01", "2027-03-31").await,
        ["No events."]
    );
    for day in [5, 3, 1, 4] {
        google.put(event(&format!("talk{day}"), &format!("2027-03-0{day}")));
    }
    google.put(json!({"id": "x", "summary": "Off", "start": {"date": "2027-03-02"}, "end": {"date": "2027-03-03"}}));
    google.put(json!({"id": "y", "start": {"dateTime": "soon"}}));
    google.expire_token();
    google.fail_next("GET", 403, "rateLimitExceeded");
    google.fail_next("GET", 503, "backendError");
    assert_eq!(
        listed(&bench, "2027-03-01", "2027-03-04").await,
        [
            "Mon 1 Mar 2027 at 10:00 to 11:00 | talk1",
            "Tue 2 Mar 2027, all day | Off",
            "Wed 3 Mar 2027 at 10:00 to 11:00 | talk3",
            "Thu 4 Mar 2027 at 10:00 to 11:00 | talk4",
            "(1 more could not be read)",
        ]
    );
    google.fail_next("GET", 403, "forbidden");
    assert!(
        bench
            .error("calendar_list", json!({}))
            .await
            .contains("403")
    );
    google.revoke();
    assert!(
        bench
            .error("calendar_list", json!({}))
            .await
            .contains("sign-in has run out")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn writes_reach_the_occurrence_or_the_series_and_keep_guests_answers() {
    let (bench, google) = start().await;
    let guests = json!([{"email": USER, "self": true}, {"email": "li@firm.example", "responseStatus": "accepted"}]);
    let (mut series, mut instance) = (
        event("weekly", "2027-03-22"),
        event("weekly_2", "2027-03-29"),
    );
    (series["recurrence"], series["attendees"]) = (json!(["RRULE:FREQ=WEEKLY"]), guests);
    (instance["recurringEventId"], instance["originalStartTime"]) =
        ("weekly".into(), instance["start"].clone());
    google.put(series);
    google.put(instance);
    let event = handle(&bench, "2027-03-29").await;

    let change = json!({"event": event, "whole_series": true, "start": "2027-03-29T15:00", "invite": ["ida@firm.example"]});
    let change = bench.prepare("calendar_change", change).await;
    assert_eq!(change.recipients, ["li@firm.example", "ida@firm.example"]);
    bench.perform(&change).await;
    let series = google.event("weekly");
    assert_eq!(series["start"]["dateTime"], "2027-03-22T15:00:00+01:00");
    assert_eq!(series["attendees"][1]["responseStatus"], "accepted");
    assert_eq!(series["attendees"][2], json!({"email": "ida@firm.example"}));
    let stale = bench.failure(&change).await.to_string();
    assert!(stale.contains("changed that event meanwhile"), "{stale}");

    bench
        .run(
            "calendar_change",
            json!({"event": event, "start": "2027-03-30"}),
        )
        .await;
    assert_eq!(
        google.event("weekly_2")["end"],
        json!({"date": "2027-03-31"})
    );
    bench.run("calendar_delete", json!({"event": event})).await;
    assert_eq!(google.event("weekly_2")["status"], "cancelled");
    assert!(google.event("weekly")["status"].is_null());
}

#[tokio::test(flavor = "multi_thread")]
async fn an_invitation_with_an_unclear_outcome_is_not_sent_again() {
    let (bench, google) = start().await;
    let invitation = json!({"title": "Tea", "start": "2027-07-01T15:00", "repeat": "FREQ=DAILY;COUNT=2", "attendees": ["li@firm.example"]});
    let call = bench.prepare("calendar_create", invitation).await;
    bench.perform(&call).await;
    let start = json!({"dateTime": "2027-07-01T15:00:00+02:00", "timeZone": "Europe/Berlin"});
    assert_eq!(google.event("created1")["start"], start);

    let before = google.received().len();
    google.fail_next("POST", 503, "backendError");
    assert!(matches!(
        bench.services.perform(&call).await,
        Err(Error::Unclear(_))
    ));
    assert_eq!(google.received().len(), before + 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_and_a_delete_are_undone() {
    for (tool, mut arguments) in [
        (
            "calendar_change",
            json!({"start": "2027-03-09", "location": "Room 2"}),
        ),
        ("calendar_delete", json!({})),
    ] {
        let (bench, google) = start().await;
        google.put(event("review", "2027-03-08"));
        let day = json!({"from": "2027-03-08"});
        let before = bench.run("calendar_list", day.clone()).await;
        arguments["event"] = "e1".into();
        bench.run(tool, arguments).await;
        assert_ne!(bench.run("calendar_list", day.clone()).await, before);

        let mut undo = crate::Undo::new(&bench.services, "task".into(), Vec::new()).unwrap();
        assert_eq!(undo.prepare(|_| true).await.unwrap().effects, []);
        assert_eq!(undo.perform().await.unwrap(), "Put back the event.");
        assert_eq!(bench.run("calendar_list", day).await, before);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn only_the_user_s_own_meetings_move_and_only_real_ones_count() {
    let (bench, google) = start().await;
    let with = |id, day, field: &str, value| {
        let mut event = event(id, day);
        event[field] = value;
        google.put(event);
    };
    with(
        "theirs",
        "2027-03-15",
        "organizer",
        json!({"email": "li@firm.example"}),
    );
    with(
        "declined",
        "2027-03-16",
        "attendees",
        json!([{"email": "robin@home.example", "self": true, "responseStatus": "declined"}]),
    );
    with("desk", "2027-03-16", "eventType", json!("workingLocation"));
    let change = json!({"event": handle(&bench, "2027-03-15").await, "start": "2027-03-15T14:00"});
    assert!(
        bench
            .error("calendar_change", change)
            .await
            .contains("only they can change it")
    );
    assert_eq!(
        listed(&bench, "2027-03-16", "2027-03-16").await,
        ["Tue 16 Mar 2027 at 10:00 to 11:00 | desk | a working location, not a meeting"]
    );
}
