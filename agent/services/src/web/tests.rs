use hushgate_policy::Effect;
use hushgate_tests::services::{TAVILY_KEY, Web};
use serde_json::json;

use crate::testing::{Bench, Text};
use hushgate_gateway::toolset::Author;

fn start() -> (Bench, Web) {
    let web = Web::start();
    (Bench::at(web.endpoints(), json!({})), web)
}

#[tokio::test]
async fn a_search_gives_its_sources_and_declares_that_it_leaves() {
    let (bench, web) = start();
    bench
        .accounts()
        .web(TAVILY_KEY.to_owned().into())
        .await
        .unwrap();
    let call = bench.prepare("web_search", json!({"query": "tides"})).await;
    assert_eq!(call.outbound.as_deref(), Some("127.0.0.1"));
    let output = bench.perform(&call).await;
    assert_eq!(
        output.text(),
        "About tides | https://pages.example/wiki/Tide_(sea) | \
         High water is at noon. Ask harbour@pages.example for more."
    );
    assert_eq!(output.pieces[0].author, Author::Others);

    let news = bench
        .run("web_news", json!({"query": "tides", "period": "day"}))
        .await;
    assert!(news.contains("08 Mar 2027"), "{news}");
    assert_eq!(web.received().pop().unwrap().json["time_range"], "day");
    assert_eq!(
        bench.run("web_search", json!({"query": "nothing"})).await,
        "Nothing was found."
    );

    let call = bench
        .prepare("web_read", json!({"url": "https://pages.example/a"}))
        .await;
    assert_eq!(call.urls, ["https://pages.example/a"]);
    let page = bench.perform(&call).await.text();
    assert!(page.ends_with("(part 1 of 2)") && !page.contains("pages.example"));
    let missing = bench
        .error("web_read", json!({"url": "https://pages.example/missing"}))
        .await;
    assert_eq!(missing, "the page could not be read: Failed to fetch url");
    assert!(
        bench
            .error("web_read", json!({"url": "file:///a.txt"}))
            .await
            .contains("https://")
    );
}

#[tokio::test]
async fn a_spent_key_falls_back_to_none_and_a_limit_is_waited_out() {
    let (bench, web) = start();
    let wrong = bench.accounts().web("tvly-wrong".to_owned().into()).await;
    assert!(wrong.unwrap_err().to_string().contains("invalid API key"));
    bench
        .accounts()
        .web(TAVILY_KEY.to_owned().into())
        .await
        .unwrap();
    let search = || json!({"query": "tides"});
    let latest_mode = || {
        web.received()
            .pop()
            .unwrap()
            .header("x-tavily-access-mode")
            .to_owned()
    };

    web.fail_next("POST", 429);
    assert!(
        bench
            .run("web_search", search())
            .await
            .starts_with("About tides")
    );
    assert_eq!(latest_mode(), "");
    web.fail_next("POST", 432);
    assert!(
        bench
            .run("web_search", search())
            .await
            .starts_with("About tides")
    );
    assert_eq!(latest_mode(), "keyless");
    (0..6).for_each(|_| web.fail_next("POST", 429));
    assert_eq!(
        bench.error("web_search", search()).await,
        "Tavily is limiting requests; try later"
    );
}

#[tokio::test]
async fn the_weather_is_for_the_town_that_was_meant() {
    let (bench, web) = start();
    web.fail_next("GET", 429);
    assert_eq!(
        bench
            .run("weather", json!({"place": "Paris", "days": 2}))
            .await,
        "Now in Paris, Île-de-France, France: overcast, 12°C, wind 14 km/h (from Open-Meteo)\n\
         Mon 8 Mar 2027: rain, 0 to 14°C, 80% chance of rain or snow\n\
         Tue 9 Mar 2027: rain, 0 to 14°C, ?% chance of rain or snow"
    );
    assert_eq!(
        bench.error("weather", json!({"place": "Atlantis"})).await,
        "no place is called Atlantis"
    );
    assert!(
        bench
            .error("weather", json!({}))
            .await
            .contains("set `place`")
    );
    assert_eq!(bench.card("weather").await, None);

    let texan = Bench::at(
        web.endpoints(),
        json!({"place": "paris, texas", "units": "imperial"}),
    );
    let card = texan.card("weather").await.unwrap();
    assert!(card[0].starts_with("Now in Paris, Texas, United States: overcast, 53°F"));
    assert_eq!(web.received().pop().unwrap().parameter("latitude"), "33.66");
}

#[tokio::test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
async fn a_link_that_the_model_stored_is_not_shown_back_to_it() {
    let bench = Bench::new();
    let ((imap, _smtp), _calendar) = (bench.connect_mail().await, bench.connect_calendar().await);
    let text = "See https://else.example/?q=private.";
    // The core takes the links in other people's text as shown.
    let links = async |tool, arguments| {
        let pieces = bench
            .perform(&bench.prepare(tool, arguments).await)
            .await
            .pieces
            .into_iter();
        let by_others = pieces.filter(|piece| piece.author == Author::Others);
        by_others
            .filter(|piece| piece.text.contains("else.example"))
            .count()
    };
    let event = json!({"title": "a", "start": "2027-03-08", "notes": text});
    for (tool, arguments) in [
        ("task_add", json!({"text": text})),
        ("task_list", json!({})),
        (
            "mail_draft",
            json!({"to": ["li@firm.example"], "subject": text, "body": text}),
        ),
        ("mail_search", json!({"folder": "drafts"})),
        ("mail_read", json!({"mail": "m1"})),
        ("calendar_create", event),
        ("calendar_list", json!({"from": "2027-03-08"})),
    ] {
        assert_eq!(links(tool, arguments).await, 0, "{tool}");
    }
    let skill = json!({"name": "a", "description": "a", "steps": text});
    assert_eq!(
        bench.prepare("skill_save", skill).await.effects,
        [Effect::Disclose]
    );

    imap.deliver(format!("Subject: a\n\n{text}"));
    bench.run("mail_search", json!({})).await;
    bench
        .run(
            "calendar_change",
            json!({"event": "e1", "invite": ["li@firm.example"]}),
        )
        .await;
    for (tool, arguments) in [
        ("mail_read", json!({"mail": "m2"})),
        ("calendar_list", json!({"from": "2027-03-08"})),
    ] {
        assert_eq!(links(tool, arguments).await, 1, "{tool}");
    }
}
