//! `hushgate service`: starts the listener at login, through launchd or XDG autostart.
//!
//! The listener's output holds real values, so neither entry sends it to a file.
#![expect(clippy::disallowed_methods, reason = "it runs `launchctl`")]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::Context as _;
use hushgate_gateway::Home;

use crate::config::Config;
use crate::exit::{Exit, misuse};
use crate::startup;
use crate::terminal::{note, say};

const MAC: bool = cfg!(target_os = "macos");
const LABEL: &str = "app.hushgate.Hushgate";
/// What a login session would lack. Keys are left out: the entry is a plain file.
const PATH_VARIABLES: [&str; 2] = ["HUSHGATE_HOME", "HUSHGATE_MODELS"];
const WORD_VARIABLES: [&str; 2] = ["AWS_PROFILE", "AWS_REGION"];

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    change: Change,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Start this copy of Hushgate at each login. On a Mac, also start it now
    Install,
    /// Undo that. On a Mac, also stop it now
    Uninstall,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let path = entry_path().context("this user has no home folder; set HOME")?;
    match args.change {
        Change::Install => install(&path)?,
        Change::Uninstall => uninstall(&path)?,
    }
    Ok(Exit::Done)
}

fn entry_path() -> Option<PathBuf> {
    Some(match MAC {
        true => std::env::home_dir()?.join(format!("Library/LaunchAgents/{LABEL}.plist")),
        false => dirs::config_dir()?.join("autostart/hushgate.desktop"),
    })
}

fn install(path: &Path) -> anyhow::Result<()> {
    // At login there is no terminal to show why it did not start.
    let home = Home::locate()?;
    Config::load(&home)?;
    startup::policy(&home)?;

    let launch = Launch::of_this_process()?;
    let entry = match MAC {
        true => launch.property_list(),
        false => launch.desktop_entry(),
    };
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::write(path, entry))
        .with_context(|| format!("{} can't be written", path.display()))?;
    if MAC {
        stop_agent();
        let started = launchctl()
            .args(["bootstrap", &domain()])
            .arg(path)
            .output()?;
        anyhow::ensure!(
            started.status.success(),
            "it will start at the next login, but launchd did not start it now: {}",
            String::from_utf8_lossy(&started.stderr).trim()
        );
        if !launch.program.contains(".app/Contents/MacOS/") {
            note(
                "This copy is not inside Hushgate.app, so macOS may refuse it the microphone. `make dist` builds the app.",
            );
        }
    }
    note("Keys in your shell's variables won't reach it. `hushgate setup` stores one that will.");
    say(&format!("Hushgate will start at login: {}", path.display()))?;
    Ok(())
}

fn uninstall(path: &Path) -> anyhow::Result<()> {
    if MAC {
        stop_agent();
    }
    match fs::remove_file(path) {
        Ok(()) => say("Hushgate will no longer start at login.")?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            say("Hushgate was not set to start at login.")?;
        }
        Err(error) => return Err(error).context(format!("{} can't be removed", path.display())),
    }
    Ok(())
}

/// Fails when the agent is not loaded, which is as good.
fn stop_agent() {
    let target = format!("{}/{LABEL}", domain());
    let _ = launchctl().args(["bootout", &target]).output();
}

fn launchctl() -> Command {
    Command::new("/bin/launchctl")
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

struct Launch {
    program: String,
    variables: Vec<(&'static str, String)>,
}

impl Launch {
    fn of_this_process() -> anyhow::Result<Self> {
        let set = |name| Some((name, std::env::var_os(name).filter(|v| !v.is_empty())?));
        let mut variables = Vec::new();
        for (name, value) in PATH_VARIABLES.into_iter().filter_map(set) {
            variables.push((name, one_line(&std::path::absolute(value)?)?));
        }
        for (name, value) in WORD_VARIABLES.into_iter().filter_map(set) {
            variables.push((name, one_line(value.as_ref())?));
        }
        // macOS gives grants to the bundle only if the program is started by its path in there.
        let program = one_line(&std::env::current_exe()?.canonicalize()?)?;
        Ok(Self { program, variables })
    }

    fn property_list(&self) -> String {
        let escaped = |text: &str| {
            text.replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;")
        };
        let variables: String = (self.variables.iter())
            .map(|(name, value)| format!("<key>{name}</key><string>{}</string>", escaped(value)))
            .collect();
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>AssociatedBundleIdentifiers</key><string>{LABEL}</string>
  <key>ProgramArguments</key><array><string>{}</string></array>
  <key>EnvironmentVariables</key><dict>{variables}</dict>
  <key>LimitLoadToSessionType</key><string>Aqua</string>
  <key>ProcessType</key><string>Interactive</string>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>Crashed</key><true/></dict>
</dict>
</plist>
"#,
            escaped(&self.program)
        )
    }

    fn desktop_entry(&self) -> String {
        // The specification quotes each argument, and then escapes the whole value again.
        let quoted = |word: &str| {
            let mut quoted = word.replace('\\', r"\\");
            for special in ['"', '`', '$'] {
                quoted = quoted.replace(special, &format!(r"\{special}"));
            }
            format!("\"{}\"", quoted.replace('\\', r"\\").replace('%', "%%"))
        };
        let variables: String = (self.variables.iter())
            .map(|(name, value)| quoted(&format!("{name}={value}")) + " ")
            .collect();
        format!(
            "[Desktop Entry]\nType=Application\nName=Hushgate\nComment=Voice assistant\n\
             Exec=env {variables}sh -c {} {}\n",
            quoted("exec \"$0\" >/dev/null 2>&1"),
            quoted(&self.program)
        )
    }
}

fn one_line(path: &Path) -> anyhow::Result<String> {
    let text = path
        .to_str()
        .filter(|text| !text.contains(char::is_control));
    text.map(str::to_owned).ok_or_else(|| {
        misuse(format!(
            "a login entry can't hold {path:?}, which is not plain text"
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_path_stays_text_in_the_property_list() {
        let launch = Launch {
            program: "/Apps/R&D <new>/hushgate".into(),
            variables: vec![("AWS_PROFILE", "a&b".into())],
        };
        let list = launch.property_list();
        assert!(
            list.contains("<array><string>/Apps/R&amp;D &lt;new&gt;/hushgate</string></array>")
        );
        assert!(list.contains("<dict><key>AWS_PROFILE</key><string>a&amp;b</string></dict>"));
    }

    #[test]
    fn the_label_is_the_bundles_id() {
        let info = include_str!("../../macos/Info.plist");
        assert!(info.contains(&format!(
            "<key>CFBundleIdentifier</key>\n  <string>{LABEL}</string>"
        )));
    }
}
