//! The console of the real binary: in Chromium, and over plain HTTP.
#![cfg(test)]

mod access;
mod agent;
mod browser;
mod pages;
mod reviewing;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::eventually;
use hushgate_tests::product::{Product, Terminal};
use serde_json::json;

fn shell(command: &str) -> Turn {
    Turn::call("shell", json!({ "command": command }))
}

fn with_model(model: &Double) -> Product {
    let product = Product::new().patterns_only().envs(model.env());
    product.config("[limits]\nanswer_seconds = 600")
}

fn listening(product: &Product) -> Terminal {
    let mut listener = product.at_terminal(&[]);
    listener.wait_for("Ready.");
    listener
}

fn precious_file(product: &Product, name: &str) -> PathBuf {
    let path = product.user_home().join(name);
    fs::write(&path, "kept").unwrap();
    path
}

/// Runs `hushgate console` with a browser that only notes its arguments, and lets `open` go on
/// from there.
fn sign_in<T>(product: &Product, open: impl FnOnce(&Path) -> T) -> T {
    let (browser, noted) = (
        product.user_home().join("browser"),
        product.user_home().join("noted"),
    );
    fs::write(
        &browser,
        "#!/bin/sh\nprintf %s \"$*\" > noting && mv noting noted\n",
    )
    .unwrap();
    fs::set_permissions(&browser, fs::Permissions::from_mode(0o700)).unwrap();
    let mut command = product.command(&["console"]);
    let mut console = command
        .env("BROWSER", &browser)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let page = eventually("a browser to be started", || {
        fs::read_to_string(&noted).ok()
    });
    fs::remove_file(noted).unwrap();
    let result = open(Path::new(&page));
    assert!(console.wait().unwrap().success());
    result
}

#[track_caller]
fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let found = text
        .split_once(start)
        .and_then(|(_, rest)| rest.split_once(end));
    found
        .unwrap_or_else(|| panic!("no {start:?} in:\n{text}"))
        .0
}
