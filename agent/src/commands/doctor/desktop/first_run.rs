//! What only a Mac can show. None of it changes anything.

use anyhow::{Context as _, ensure};
use hushgate_desktop::{Desktop, Level, Menu, MenuBarItem, TouchId};

use super::{Check, REPORT};
use crate::commands::doctor::parts;
use crate::config::Config;

pub(super) async fn checks(config: &Config, desktop: &Desktop) -> Vec<Check> {
    // Loading each model, and ending after that, is what an older macOS may not survive.
    let mut checks = tokio::task::block_in_place(|| {
        vec![
            parts::name_model(config),
            parts::speech_model(config),
            parts::contacts(config),
        ]
    });
    let grant = "Allow it in System Settings, under Privacy & Security.";
    checks.extend([
        Check::of("Paths", paths(), REPORT),
        Check::of("Dock", dock(desktop), REPORT),
        Check::of("Other apps' trees", trees(desktop), REPORT),
        Check::of("Scripts", hushgate_services::try_scripts().await, REPORT),
        Check::of("Mail", hushgate_services::try_mail_app().await, grant),
        Check::of(
            "Calendar and Reminders",
            tokio::task::block_in_place(hushgate_services::try_event_kit),
            grant,
        ),
        Check::of("Menu bar", menu_bar(), REPORT),
        match hushgate_voice::Outputs::find() {
            Some(outputs) => Check::of("Muting", muting(&outputs), REPORT),
            None => Check::off(
                "Muting",
                "not every output can be muted, so a spoken yes needs a challenge word",
            ),
        },
        match TouchId::is_ready() {
            true => Check::of("Touch ID", anyhow::Ok("a finger is enrolled".into()), ""),
            false => Check::off(
                "Touch ID",
                "there is none within reach, so what a rule demands it for is not done",
            ),
        },
    ]);
    checks
}

fn paths() -> anyhow::Result<String> {
    let home =
        hushgate_paths::real_path(&std::env::home_dir().context("there is no home folder")?)?;
    let second =
        hushgate_paths::real_path(format!("/System/Volumes/Data{}", home.display()).as_ref());
    ensure!(
        second.is_err() || second? == home,
        "the home folder has a second name that the rules miss"
    );
    Ok("the home folder has one name for the rules".into())
}

fn dock(desktop: &Desktop) -> anyhow::Result<String> {
    let bars = desktop
        .windows()?
        .into_iter()
        .filter(|it| it.level == Level::Bar && it.bundle_id.as_deref() == Some("com.apple.dock"));
    let thickest = bars
        .map(|it| it.area.width.min(it.area.height))
        .reduce(f64::min);
    ensure!(
        thickest.is_none_or(|it| it < 200.0),
        "its place is not known, so it is blanked"
    );
    Ok(if thickest.is_some() {
        "its place is known"
    } else {
        "it is hidden"
    }
    .into())
}

/// Electron apps such as Slack build theirs only when told to.
fn trees(desktop: &Desktop) -> anyhow::Result<String> {
    let mut windows = desktop.windows()?;
    windows.retain(|it| it.level == Level::Ordinary && !it.own);
    windows.dedup_by_key(|it| it.pid);
    let count = |window| {
        desktop.controls(window).map_or_else(
            |_| "no answer".into(),
            |all| format!("{} controls", all.len()),
        )
    };
    let lines: Vec<_> = windows
        .iter()
        .take(8)
        .map(|it| format!("{}, {}", it.app, count(it)))
        .collect();
    ensure!(
        lines.iter().any(|line| !line.ends_with("no answer")),
        "no app answers"
    );
    Ok(lines.join("; "))
}

fn menu_bar() -> anyhow::Result<String> {
    let item = MenuBarItem::add(drop).context("no item could be added")?;
    item.show(&Menu {
        symbol: "mic",
        label: "Hushgate is checking".into(),
        items: Vec::new(),
    });
    Ok("an item was added".into())
}

fn muting(outputs: &hushgate_voice::Outputs) -> anyhow::Result<String> {
    ensure!(
        outputs.mute().is_some_and(|muted| muted.holds()),
        "the output did not stay muted"
    );
    Ok("the one output was muted, and is back".into())
}
