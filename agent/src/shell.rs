//! Runs a permitted shell command, in the surroundings that the gate assumed when it read it.
#![expect(clippy::disallowed_methods, reason = "commands are started here")]

use std::io::{self, PipeWriter};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use async_trait::async_trait;
use hushgate_gateway::Permit;
use hushgate_gateway::masking::Masker;
use hushgate_gateway::model::ToolSpec;
use hushgate_gateway::toolset::{self, Author, Failure, LookUp, Piece, Plan, Planning, Toolset};
use hushgate_policy::Action;
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::process::{Child, Command};

use crate::schema::one_string;

/// Never the user's shell: zsh reads the same text differently.
const BASH: &str = "/bin/bash";
/// The system's folders come first, so that `ls` is the `ls` that the gate knows.
const PATH: &str = "/usr/bin:/bin:/usr/sbin:/sbin:/usr/local/bin:/opt/homebrew/bin";
const KEPT_VARIABLES: [&str; 6] = ["LANG", "LC_ALL", "LOGNAME", "TMPDIR", "TZ", "USER"];
const TIME_LIMIT: Duration = Duration::from_secs(120);
const OUTPUT_LIMIT: usize = 32 * 1024;
/// How long to wait for the end of the output, which a process that left the group may hold open.
const DRAIN_LIMIT: Duration = Duration::from_secs(2);

/// What a command printed, unmasked, and how it ended.
struct Output {
    /// Standard output and standard error, as they were interleaved.
    text: String,
    /// The exit status, or 128 plus the signal that ended it.
    status: i32,
    /// Whether there was more output than `text` holds.
    cut: bool,
}

/// The one tool that runs a command, in the user's home folder. Whatever that starts ends with it.
pub(crate) struct Shell;

pub(crate) const NAME: &str = "shell";

#[async_trait]
impl Toolset for Shell {
    fn specs(&self) -> Vec<ToolSpec> {
        let about = "Run one bash command in the user's home folder, and get its output.";
        vec![ToolSpec::constant(NAME, NAME, about, || {
            one_string("command", "The command line.")
        })]
    }

    fn look_ups(&self, _: &str, _: &Value) -> Vec<LookUp> {
        Vec::new()
    }

    async fn plan(&mut self, call: Planning<'_>) -> Result<Plan, String> {
        let command = command_in(call.arguments)?;
        Ok(Plan::unseen(Action::Shell {
            command: command.to_owned(),
        }))
    }

    async fn run(
        &mut self,
        permit: Permit,
        _: &mut Masker<'_>,
    ) -> Result<toolset::Output, Failure> {
        let Output { text, status, cut } = spend(permit)
            .await
            .map_err(|error| Failure::Failed(format!("{error:#}")))?;
        let heading = format!(
            "Exit status {status}. Output{}:",
            if cut { ", cut short" } else { "" }
        );
        Ok(toolset::Output {
            pieces: vec![
                Piece::new(Author::User, heading),
                Piece::new(Author::Anyone, text),
            ],
            failure: (status != 0).then(|| format!("exit status {status}")),
            ..Default::default()
        })
    }
}

/// The error is for the model and the user.
pub(crate) fn command_in(arguments: &Value) -> Result<&str, String> {
    arguments["command"]
        .as_str()
        .ok_or_else(|| "missing field `command`".into())
}

async fn spend(permit: Permit) -> Result<Output> {
    let approved = permit.spend()?;
    let Action::Shell { command } = approved.action() else {
        bail!("the permit is not for a shell command");
    };
    let home = std::env::home_dir().context("the user has no home folder")?;
    tokio::select! {
        output = execute(command, &home, TIME_LIMIT) => output,
        () = approved.until_stopped() => bail!("the command was stopped"),
    }
}

async fn execute(command: &str, home: &Path, limit: Duration) -> Result<Output> {
    let (reader, writer) = io::pipe()?;
    let mut reader = Receiver::from_owned_fd(reader.into())?;
    let mut child = start(command, home, writer).context("could not start bash")?;
    let group = Group::of(&child)?;

    let mut bytes = Vec::new();
    let finish = async {
        let status = tokio::time::timeout(limit, child.wait()).await;
        drop(group);
        status
    };
    let status = {
        let read = async {
            let mut capped = (&mut reader).take(OUTPUT_LIMIT as u64 + 1);
            capped.read_to_end(&mut bytes).await?;
            // The rest is read and dropped, so that the command is not left half done.
            tokio::io::copy(&mut reader, &mut tokio::io::sink()).await
        };
        tokio::pin!(read, finish);
        tokio::select! {
            outcome = &mut read => {
                outcome?;
                finish.await
            }
            status = &mut finish => {
                tokio::time::timeout(DRAIN_LIMIT, read).await.unwrap_or(Ok(0))?;
                status
            }
        }
    };
    let Ok(status) = status else {
        bail!("the command was ended after {} seconds", limit.as_secs());
    };
    let status = status?;

    let cut = bytes.len() > OUTPUT_LIMIT;
    if cut {
        // Half a card number would no longer be recognised and masked, so whole lines are kept.
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').unwrap_or(0));
    }
    Ok(Output {
        text: String::from_utf8_lossy(&bytes).into_owned(),
        status: status.code().unwrap_or(128 + status.signal().unwrap_or(0)),
        cut,
    })
}

#[expect(unsafe_code, reason = "std has no safe way to start a new session")]
fn start(command: &str, home: &Path, output: PipeWriter) -> io::Result<Child> {
    let kept = KEPT_VARIABLES.map(|name| Some((name, std::env::var_os(name)?)));
    let mut bash = Command::new(BASH);
    bash.args(["--noprofile", "--norc", "-c", "--", command])
        .env_clear()
        .envs(kept.into_iter().flatten())
        .envs([("PATH", PATH), ("TERM", "dumb"), ("PAGER", "cat")])
        .env("HOME", home)
        .current_dir(home)
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output)
        .kill_on_drop(true);
    // A new session has no controlling terminal, so the command can't reach the gate's question.
    // SAFETY: the closure makes one async-signal-safe system call, and allocates nothing.
    unsafe { bash.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    bash.spawn()
}

/// A process group that is killed when this is dropped, or when Hushgate itself is killed.
struct Group {
    leader: Pid,
    /// Waits for a pipe from this process to close, which happens however this process ends.
    watcher: Option<std::process::Child>,
}

impl Group {
    fn of(child: &Child) -> Result<Self> {
        use std::os::unix::process::CommandExt;

        let id = child.id().context("bash has no process id")?;
        let mut group = Self {
            leader: Pid::from_raw(id.try_into()?).context("bash has no process id")?,
            watcher: None,
        };
        let watcher = std::process::Command::new(BASH)
            .args(["-c", &format!("read -r; kill -KILL -- -{id}")])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn();
        group.watcher = Some(watcher.context("could not start bash")?);
        Ok(group)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Each of these fails only if the process has ended already.
        let _ = kill_process_group(self.leader, Signal::KILL);
        if let Some(watcher) = &mut self.watcher {
            let _ = watcher.kill();
            let _ = watcher.wait();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn output(command: &str) -> Output {
        let home = tempfile::tempdir().unwrap();
        execute(command, home.path(), TIME_LIMIT).await.unwrap()
    }

    /// Waits until nothing holds the pipe open for writing.
    async fn until_closed(mut pipe: Receiver) {
        let mut rest = Vec::new();
        let closed = tokio::time::timeout(TIME_LIMIT, pipe.read_to_end(&mut rest));
        closed.await.unwrap().unwrap();
    }

    #[tokio::test]
    async fn both_streams_and_the_status_come_back() {
        let output = output("echo out; echo err >&2; exit 3").await;
        assert_eq!((&*output.text, output.status), ("out\nerr\n", 3));
        assert!(!output.cut);
    }

    #[tokio::test]
    async fn a_command_gets_no_input_no_terminal_and_none_of_our_variables() {
        assert!(std::env::var_os("CARGO_PKG_NAME").is_some());
        let checks = r#"cat; echo "[$CARGO_PKG_NAME]"; [ . -ef ~ ] && echo home
            (: >/dev/tty) 2>/dev/null || echo detached"#;
        assert_eq!(output(checks).await.text, "[]\nhome\ndetached\n");
    }

    #[tokio::test]
    async fn long_output_is_cut_at_a_line_and_the_command_still_finishes() {
        let output = output("seq 1000000 1100000 && exit 7").await;
        assert!(output.cut && output.text.len() <= OUTPUT_LIMIT);
        assert!(output.text.lines().all(|line| line.len() == 7));
        assert_eq!(output.status, 7);
    }

    #[tokio::test]
    async fn a_command_that_runs_too_long_is_ended() {
        let home = tempfile::tempdir().unwrap();
        let outcome = execute("sleep 900", home.path(), Duration::from_secs(1)).await;
        let message = outcome.err().unwrap().to_string();
        assert_eq!(message, "the command was ended after 1 seconds");
    }

    #[tokio::test]
    async fn background_jobs_end_with_the_command_and_with_hushgate() {
        for killed in [false, true] {
            let home = tempfile::tempdir().unwrap();
            let (reader, writer) = io::pipe().unwrap();
            let child = start("sleep 900 & sleep 900", home.path(), writer).unwrap();
            let mut group = Group::of(&child).unwrap();
            if killed {
                // All that a killed process does is close its files.
                group.watcher.as_mut().unwrap().stdin = None;
            } else {
                drop(group);
            }
            until_closed(Receiver::from_owned_fd(reader.into()).unwrap()).await;
        }
    }
}
