use hushgate_tests::services::Web;
use serde_json::json;

use super::*;
use crate::testing::Bench;

#[tokio::test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
async fn a_meeting_is_prepared_from_every_source_and_only_the_company_is_searched() {
    let web = Web::start();
    let bench = Bench::at(web.endpoints(), json!({}));
    let (_calendar, (imap, _smtp)) = (bench.connect_calendar().await, bench.connect_mail().await);
    let attendees = [
        "li@firm.example",
        "ida@firm.example",
        "pal@gmail.com",
        "kin@home.example",
    ];
    let lunch = json!({"title": "Lunch", "start": "2027-03-08T13:00", "end": "2027-03-08T14:30"});
    bench.run("calendar_create", lunch).await;
    let meeting =
        json!({"title": "Contract renewal", "start": "2027-03-08T14:00", "attendees": attendees});
    bench.run("calendar_create", meeting).await;
    imap.deliver("From: li@firm.example\nSubject: Draft terms\n\nAttached.");
    imap.deliver("From: shop@else.example\nSubject: Sale\n\nBuy.");
    bench
        .run(
            "memory_remember",
            json!({"text": "Li wants the contract renewed for two years."}),
        )
        .await;

    let text = bench
        .run("briefing_meeting", json!({"at": "2027-03-08T14:00"}))
        .await;
    for wanted in [
        "Before Contract renewal",
        "| Draft terms",
        "for two years",
        "About firm.example company",
    ] {
        assert!(text.contains(wanted), "{wanted} in {text}");
    }
    assert!(!text.contains("Sale"), "{text}");
    let queries: Vec<_> = web
        .received()
        .iter()
        .map(|request| request.json["query"].clone())
        .collect();
    assert_eq!(queries, ["firm.example company"]);
    assert_eq!(
        bench.host.cards.lock().unwrap()[0].title.expose(),
        "Before Contract renewal"
    );
    let none = bench
        .error("briefing_meeting", json!({"at": "2027-03-08T18:00"}))
        .await;
    assert_eq!(none, "no meeting was found then");
}

#[tokio::test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
async fn the_day_goes_on_without_a_source_that_fails_or_is_not_set_up() {
    let web = Web::start();
    let bench = Bench::at(web.endpoints(), json!({"place": "Paris"}));
    let calendar = bench.connect_calendar().await;
    let start = (Utc::now() + TimeDelta::days(2)).to_rfc3339();
    bench
        .run(
            "calendar_create",
            json!({"title": "Dentist", "start": start}),
        )
        .await;
    assert!(bench.card("calendar_list").await.unwrap()[0].ends_with("| Dentist"));
    drop(calendar);
    bench.run("task_add", json!({"text": "buy milk"})).await;
    let text = bench.run("briefing_day", json!({})).await;
    for wanted in [
        "Events: not available",
        "Open tasks:\nbuy milk",
        "Weather:\nNow in Paris",
    ] {
        assert!(text.contains(wanted), "{wanted} in {text}");
    }
    assert!(!text.contains("Unread mail"), "{text}");
}
