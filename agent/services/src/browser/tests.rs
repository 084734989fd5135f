use serde_json::json;

use super::*;
use crate::testing::Bench;

#[tokio::test]
async fn a_macs_tabs_are_listed_without_those_that_the_rules_hide() {
    let bench = Bench::mac();
    let tab = |index: u32, url: &str| json!({"app": "Safari", "window": "7", "index": index, "title": "A\ntitle", "url": url});
    let tabs = json!([
        tab(0, "https://private.example/"),
        tab(1, "https://news.example/li%40firm.example?token=1")
    ]);
    bench.fake_program("osascript", &tabs.to_string());
    assert_eq!(
        bench.run("tab_list", json!({})).await,
        "t1 | A title | https://news.example/li@firm.example"
    );

    bench.fake_program("osascript", "true");
    bench.run("tab_close", json!({"tab": "t1"})).await;
    let given = bench.given_to("osascript");
    assert_eq!(
        given[4..],
        [
            "--",
            "close",
            "Safari",
            "7",
            "1",
            "https://news.example/li%40firm.example?token=1",
            ""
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
        url: "https://news.example/".into(),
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
        (links.text.as_str(), links.source.as_str()),
        ("l1 | More | https://news.example/more", "news.example")
    );
    let follow = bench.prepare("page_follow", json!({"link": "l1"})).await;
    assert_eq!(follow.urls, ["https://news.example/more?for=7"]);
    assert!(links.links.contains(&follow.urls[0]));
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
