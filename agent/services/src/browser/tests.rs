use serde_json::json;

use super::*;
use crate::testing::Bench;

#[tokio::test]
async fn a_macs_tabs_are_listed_each_with_the_window_that_the_rules_judge() {
    let bench = Bench::mac();
    let tab = |index: u32, url: &str| json!({"app": "Safari", "window": "7", "index": index, "title": "A\ntitle", "url": url});
    let tabs = json!([
        tab(0, "https://private.example/"),
        tab(1, "https://news.example/li%40firm.example?token=1")
    ]);
    bench.fake_program("osascript", &tabs.to_string());
    let listed = bench
        .perform(&bench.prepare("tab_list", json!({})).await)
        .await
        .pieces;
    assert_eq!(
        listed[1].text,
        "t2 | A title | https://news.example/li@firm.example"
    );
    let Some(About::Window(first)) = &listed[0].about else {
        panic!("{listed:?}");
    };
    assert_eq!(first.url.as_deref(), Some("https://private.example/"));

    bench.fake_program("osascript", "true");
    bench.run("tab_close", json!({"tab": "t2"})).await;
    assert_eq!(
        bench.script_values(),
        [
            "close",
            "Safari",
            "7",
            "1",
            "https://news.example/li%40firm.example?token=1"
        ]
    );
    bench.fake_program("osascript", "false");
    assert!(
        bench
            .error("tab_switch", json!({"tab": "t1"}))
            .await
            .contains("is gone")
    );
}

#[tokio::test]
async fn only_a_web_link_that_the_page_shows_can_be_followed() {
    let bench = Bench::new();
    let link = |label: &str, url: &str| Link {
        label: label.into(),
        url: url.into(),
    };
    *bench.host.page.lock().unwrap() = Page {
        window: hushgate_policy::Context {
            url: Some("https://news.example/".into()),
            ..Default::default()
        },
        links: vec![
            link("Run", "javascript:go()"),
            link("More", "https://news.example/more?for=7"),
        ],
        ..Page::default()
    };
    let links = bench
        .perform(&bench.prepare("page_links", json!({})).await)
        .await;
    assert_eq!(
        (
            links.pieces[0].text.as_str(),
            links.pieces[0].place.as_deref().unwrap()
        ),
        ("l1 | More | https://news.example/more", "news.example")
    );
    let follow = bench.prepare("page_follow", json!({"link": "l1"})).await;
    assert_eq!(follow.urls, ["https://news.example/more?for=7"]);
    bench.fake_program("xdg-open", "");
    bench.perform(&follow).await;
    assert_eq!(bench.given_to("xdg-open")[0], follow.urls[0]);
    assert!(
        bench
            .error("tab_open", json!({"url": "file:///a.sh"}))
            .await
            .contains("https://")
    );
}

#[tokio::test]
async fn safaris_tabs_are_listed_only_after_a_question() {
    let bench = Bench::mac();
    let tab = |name: &str| json!([{"name": name, "title": name, "url": "https://example.com/"}]);
    bench.scripted_apps(
        &json!({"tabs": {"Safari": tab("Clinic"), "Google Chrome": tab("Recipes")}}),
    );
    let listed = bench.run("tab_list", json!({})).await;
    assert!(
        listed.contains("Recipes") && listed.contains("left out") && !listed.contains("Clinic"),
        "{listed}"
    );
    let call = bench.prepare("tab_list", json!({"safari": true})).await;
    assert_eq!(call.effects, [hushgate_policy::Effect::Disclose]);
    assert!(
        bench
            .run("tab_list", json!({"safari": true}))
            .await
            .contains("Clinic")
    );
}
