//! Opening apps and URLs.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::error::Doing;
use crate::platform::{Platform, wait_until};
use crate::{Error, Result, Window, stack};

/// An office suite's first start on a busy machine takes this long.
const APP_LIMIT: Duration = Duration::from_secs(60);
/// A page that is open already changes nothing, so this one may well run out.
const PAGE_LIMIT: Duration = Duration::from_secs(8);

/// The full name of the running or installed app that goes by `name`.
pub(crate) fn find_app(platform: &impl Platform, name: &str) -> Option<String> {
    let name = name.trim();
    // A path would run any program, which is not what the gate takes `open_app` for.
    if name.is_empty() || name.contains('/') || name.starts_with('-') {
        return None;
    }
    let running = running(platform, name).map(|window| window.app);
    running.or_else(|| platform.installed_app(name))
}

/// Raises the app if it has a window, and otherwise starts it.
pub(crate) fn open_app(
    platform: &impl Platform,
    name: &str,
    stopped: &dyn Fn() -> bool,
) -> Result<()> {
    let name = find_app(platform, name).ok_or(Error::NoSuchApp)?;
    match running(platform, &name) {
        Some(window) => crate::focus::raise(platform, &window),
        None => until_shown(platform, APP_LIMIT, stopped, || platform.open_app(&name)),
    }
}

fn running(platform: &impl Platform, app: &str) -> Option<Window> {
    let windows = platform.windows().ok()?;
    // "LibreOffice Calc" has windows of the class libreoffice-calc, and Firefox of firefox-esr.
    let letters = |name: &str| {
        name.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let is_it = |class: &str| {
        let first_word = class.split('-').next().unwrap_or(class);
        !class.is_empty() && [class, first_word].map(letters).contains(&letters(app))
    };
    stack::main_one(windows.iter().filter(|window| is_it(&window.app))).cloned()
}

pub(crate) fn open_url(
    platform: &impl Platform,
    url: &str,
    stopped: &dyn Fn() -> bool,
) -> Result<()> {
    // A parsed URL starts with its scheme, so the opener can't take it for an option or a file.
    let url = url::Url::parse(url).doing("read the URL")?;
    until_shown(platform, PAGE_LIMIT, stopped, || {
        platform.open_url(url.as_str())
    })
}

/// Waits for the front window or its title to change, so that the next look sees the result.
fn until_shown(
    platform: &impl Platform,
    limit: Duration,
    stopped: &dyn Fn() -> bool,
    open: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let front = || {
        let active = platform.active()?;
        let mut windows = platform.windows()?.into_iter();
        let front = windows.find(|window| Some(window.id) == active);
        Ok(front.map(|window| (window.id, window.title)))
    };
    let before = front()?;
    open()?;
    let has_changed = |now: Option<_>| now.is_some() && now != before;
    wait_until(limit, || Ok(stopped() || has_changed(front()?))).map(drop)
}

/// Starts a program that outlives the agent and learns none of its credentials. It is an error
/// if the program fails within `patience`.
pub(crate) fn start(mut command: Command, patience: Duration) -> Result<()> {
    for (name, _) in std::env::vars_os() {
        if is_private(&name.to_string_lossy()) {
            command.env_remove(name);
        }
    }
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .doing("start the program")?;
    let (sender, ended) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(child.wait()));
    match ended.recv_timeout(patience) {
        Ok(Ok(status)) if !status.success() => Err(Error::system("open it", status)),
        _ => Ok(()),
    }
}

fn is_private(variable: &str) -> bool {
    ["AWS_", "HUSHGATE_"]
        .iter()
        .any(|prefix| variable.starts_with(prefix))
        || variable.ends_with("_KEY")
        || ["TOKEN", "SECRET", "PASSWORD"]
            .iter()
            .any(|part| variable.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fake::Fake;

    #[test]
    fn an_app_is_never_a_path_or_an_option() {
        for name in ["/bin/sh", "../x.app", "-a", ""] {
            let mut fake = Fake::default();
            fake.windows[0].app = name.into();
            let outcome = open_app(&fake, name, &|| false);
            assert!(matches!(outcome, Err(Error::NoSuchApp)), "{name}");
        }
    }

    #[test]
    fn credentials_are_kept_from_apps_and_the_session_is_not() {
        assert!(["AWS_SESSION_TOKEN", "NOVA_API_KEY"].map(is_private) == [true; 2]);
        assert!(["DISPLAY", "XAUTHORITY", "GNOME_KEYRING_CONTROL"].map(is_private) == [false; 3]);
    }
}
