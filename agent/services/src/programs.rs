//! The system's own programs. Values reach a script through its input, never as source or arguments.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use crate::error::{Attempt, Result, failed};
use crate::{Error, text};

/// Long enough for a person to answer the system's Automation prompt.
const TIMEOUT: Duration = Duration::from_secs(60);
/// A launcher that has not failed by now is running what it opened.
const LAUNCH: Duration = Duration::from_secs(2);
/// Room for the largest mail.
const LARGEST_OUTPUT: u64 = 96 << 20;

/// What a desktop program needs. Keys and tokens stay behind.
const INHERITED: &[&str] = &[
    "DBUS_SESSION_BUS_ADDRESS",
    "DESKTOP_SESSION",
    "DISPLAY",
    "HOME",
    "LANG",
    "PATH",
    "TMPDIR",
    "USER",
    "XAUTHORITY",
    "XDG_CONFIG_HOME",
    "XDG_CURRENT_DESKTOP",
    "XDG_DATA_DIRS",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
];

/// A value and not a `cfg`, so that the Mac's tools are compiled and tested everywhere.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Platform {
    Mac,
    Linux,
}

pub(crate) struct Programs {
    pub(crate) platform: Platform,
    pub(crate) folders: Vec<PathBuf>,
}

impl Programs {
    pub(crate) fn of_this_system() -> Self {
        if cfg!(target_os = "macos") {
            return Self {
                platform: Platform::Mac,
                folders: vec!["/usr/bin".into()],
            };
        }
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
        Self {
            platform: Platform::Linux,
            folders: folders.collect(),
        }
    }

    pub(crate) fn is_mac(&self) -> bool {
        self.platform == Platform::Mac
    }

    /// A Mac has everything built in. Linux needs this program.
    pub(crate) fn mac_or(&self, program: &str) -> bool {
        self.is_mac() || self.find(program).is_some()
    }

    fn find(&self, program: &str) -> Option<PathBuf> {
        let mut paths = self.folders.iter().map(|folder| folder.join(program));
        paths.find(|path| path.is_file())
    }

    #[expect(clippy::disallowed_methods, reason = "the tools start programs here")]
    fn command(&self, program: &str, arguments: &[&str]) -> Result<Command> {
        let missing = || failed(format!("`{program}` is not installed"));
        let mut command = Command::new(self.find(program).ok_or_else(missing)?);
        let inherited = |name: &&'static str| Some((*name, std::env::var_os(name)?));
        command.args(arguments).env_clear().process_group(0);
        command.envs(INHERITED.iter().filter_map(inherited));
        if self.is_mac() {
            // Without it `pbcopy` and `pbpaste` use a legacy encoding.
            command.env("LANG", "en_US.UTF-8");
        }
        Ok(command)
    }

    /// Runs a program to its end, and returns what it printed.
    pub(crate) async fn run(&self, program: &str, arguments: &[&str]) -> Result<String> {
        self.feed(program, arguments, "").await
    }

    async fn feed(&self, program: &str, arguments: &[&str], input: &str) -> Result<String> {
        let mut command = self.command(program, arguments)?;
        command.stdin(Stdio::piped()).kill_on_drop(true);
        let child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let mut child = child.could_not(&format!("start {program}"))?;
        let _group = Group::of(&child);
        let (out, err) = (capped(child.stdout.take()), capped(child.stderr.take()));
        let stdin = child.stdin.take();
        let fed = async move {
            if let Some(mut stdin) = stdin {
                // A program that ends without reading says why by its status.
                let _ = stdin.write_all(input.as_bytes()).await;
            }
            Ok(())
        };
        let ended = async { tokio::try_join!(child.wait(), out, err, fed) };
        let Ok(ended) = tokio::time::timeout(TIMEOUT, ended).await else {
            return Err(Error::Unclear(format!("{program} did not finish in time")));
        };
        let (status, out, err, ()) = ended.could_not(&format!("run {program}"))?;
        if status.success() {
            return Ok(out.trim_end().to_owned());
        }
        // The numbers are Apple's errAETimeout and errAEEventNotPermitted.
        Err(if err.contains("(-1712)") {
            Error::Unclear("the app did not answer in time".into())
        } else if err.contains("(-1743)") {
            failed("macOS refused; allow it in System Settings, Privacy & Security, Automation")
        } else {
            let said = text::shorten(&err, 500);
            failed(format!("{program} failed ({status}): {said}"))
        })
    }

    /// Starts a program that may go on running, or leave another behind.
    pub(crate) async fn launch(
        &self,
        program: &str,
        arguments: &[&str],
        input: &str,
    ) -> Result<()> {
        let attempt = format!("start {program}");
        let mut command = self.command(program, arguments)?;
        command.stdin(Stdio::piped());
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let mut child = child.could_not(&attempt)?;
        if let Some(mut stdin) = child.stdin.take() {
            stdin
                .write_all(input.as_bytes())
                .await
                .could_not(&attempt)?;
        }
        match tokio::time::timeout(LAUNCH, child.wait()).await {
            Ok(Ok(status)) if !status.success() => {
                Err(failed(format!("{program} failed ({status})")))
            }
            Ok(ended) => ended.map(drop).could_not(&attempt),
            Err(_still_running) => Ok(()),
        }
    }

    /// Opens an absolute path or a web address with the app that handles it.
    pub(crate) async fn open(&self, target: &str) -> Result<()> {
        let opener = if self.is_mac() { "open" } else { "xdg-open" };
        self.launch(opener, &[target], "").await
    }

    /// Runs AppleScript. Its `run` handler gets the values.
    pub(crate) async fn applescript(&self, script: &str, values: &[&str]) -> Result<String> {
        self.osa("AppleScript", script, values).await
    }

    async fn osa(&self, language: &str, script: &str, values: &[&str]) -> Result<String> {
        let input = serde_json::json!({"language": language, "script": script, "values": values});
        self.feed(
            "osascript",
            &["-l", "JavaScript", "-e", include_str!("osa.js")],
            &input.to_string(),
        )
        .await
    }

    /// Runs constant JavaScript for Automation, whose `run` gets the values and returns JSON.
    /// Unlike AppleScript, it compiles when an app that it names is not installed.
    pub(crate) async fn jxa<T: DeserializeOwned>(
        &self,
        script: &'static str,
        values: &[&str],
    ) -> Result<T> {
        let printed = self.osa("JavaScript", script, values).await?;
        serde_json::from_str(&printed).could_not("read the app's answer")
    }
}

/// Ends whatever a program has started, when it ends, times out or is stopped.
pub(crate) struct Group(Option<Pid>);

impl Group {
    pub(crate) fn of(leader: &tokio::process::Child) -> Self {
        Self(
            leader
                .id()
                .and_then(|id| Pid::from_raw(id.try_into().ok()?)),
        )
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(leader) = self.0 {
            // Fails when nothing is left, which is the usual case.
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}

/// Reads to the end, so that the program never blocks, but keeps only the start.
async fn capped(stream: Option<impl AsyncRead + Unpin>) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    if let Some(mut stream) = stream {
        let mut start = (&mut stream).take(LARGEST_OUTPUT);
        start.read_to_end(&mut bytes).await?;
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
