//! An admin's word holds, whatever the user sets and whatever the clock says.
#![cfg(test)]

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::product::Product;
use serde_json::json;

const NAME: &str = "Priyanka Venkataraman";

fn under(model: &Double, rules: &str) -> Product {
    let product = Product::new().envs(model.env());
    product.write("admin.toml", rules);
    let file = product.home().join("admin.toml");
    product.env("HUSHGATE_ADMIN_RULES", file)
}

#[test]
fn no_setting_or_command_weakens_masking() {
    let model = Double::start(|_| Turn::say("Hello."));
    let product = under(&model, "version = 1").config("[masking]\nnames = false");
    product.write("rules.toml", &format!("[masking]\nnever = ['{NAME}']"));
    let request = format!("who is {NAME}");
    product
        .run(&["do", &request])
        .exits(0)
        .says("`names` in config.toml has no force")
        .says("`masking.never` in your rules has no force")
        .says("admin.toml");
    product
        .run(&["do", &format!("keep the names: {request}")])
        .exits(3)
        .says("your admin set that");
    model.assert_never_saw(&[NAME]);
    product
        .run(&["policy", "show"])
        .exits(0)
        .says("masking: names and contacts are always masked");
    product.run(&["doctor"]).says("Locked").says("retention (");

    product.write("admin.toml", "users_may_loosen = true");
    product.run(&["do", &request]).exits(0);
    assert!(model.requests().pop().unwrap().holds(NAME));
}

#[test]
fn the_log_is_kept_for_as_long_as_the_admin_says() {
    let model = Double::start(|_| Turn::say("Hello."));
    let product = under(
        &model,
        "users_may_loosen = true\n[log]\ndays = 400\nsealed_days = 30",
    )
    .patterns_only();
    product.write("rules.toml", "[log]\ndays = 1\nsealed_days = 0");
    product.run(&["do", "greet ana@example.org"]).exits(0);
    for which in [&["--all"][..], &["last"], &["--before", "1m"]] {
        product
            .run(&[&["forget"], which].concat())
            .exits(3)
            .says("kept for 400 days")
            .says("admin.toml");
    }
    product.run(&["audit", "prune"]).exits(0);
    product
        .run(&["audit", "reveal", "last"])
        .exits(0)
        .says("ana@example.org");
}

#[test]
fn an_area_that_is_off_is_neither_offered_nor_run() {
    let model = Double::start(|_| Turn::call("shell", json!({ "command": "echo hi" })));
    let product = under(
        &model,
        "users_may_loosen = true\n[areas]\noff = ['shell', 'tasks']",
    )
    .patterns_only();
    product
        .run(&["do", "set a timer for ten minutes"])
        .exits(1)
        .says("tasks area is off: your admin set that");
    product
        .run(&["do", "which of my tasks is in the shell"])
        .exits(1)
        .says("shell area is off");
    assert!(
        model
            .requests()
            .iter()
            .all(|it| !it.offers("shell") && !it.offers("task_list"))
    );
    assert!(product.records().iter().all(|it| it["event"] != "intent"));
}

#[test]
fn the_example_profile_holds_rules() {
    let profile = concat!(
        env!("HUSHGATE_CHECKOUT"),
        "rules/examples/hushgate.mobileconfig"
    );
    let product = Product::new().env("HUSHGATE_ADMIN_RULES", profile);
    product
        .run(&["policy", "show"])
        .exits(0)
        .says("no-payments")
        .says("areas: mcp, scripts off");
    product
        .run(&["policy", "check", profile])
        .exits(0)
        .says("1 rule");
    let wrapped = std::fs::read_to_string(profile)
        .unwrap()
        .replace("version = 1", "<![CDATA[version = 1]]>");
    std::fs::write(product.user_home().join("a.plist"), wrapped).unwrap();
    product
        .run(&["policy", "check", "a.plist"])
        .exits(2)
        .says("CDATA");
}

#[test]
fn a_clock_that_is_400_days_ahead_erases_nothing() {
    let model = Double::start(|_| Turn::say("Hello."));
    let product = Product::new().envs(model.env()).patterns_only();
    product.run(&["do", "greet ana@example.org"]).exits(0);
    let ahead = product.clock(Some("+400d"));
    ahead.run(&["do", "what time is it"]).exits(0);
    ahead.run(&["audit", "prune"]).exits(0);
    let product = ahead.clock(None);
    product.run(&["audit", "prune"]).exits(0);
    let first = product.records()[0]["task"].as_str().unwrap().to_owned();
    product
        .run(&["audit", "reveal", &first])
        .exits(0)
        .says("ana@example.org");
    product
        .run(&["audit", "list", "--event", "clock"])
        .says("400 days ahead")
        .says("400 days back");
}
