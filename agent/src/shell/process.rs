//! Runs a command, in the surroundings that the gate assumed when it read it.
#![expect(clippy::disallowed_methods, reason = "commands are started here")]

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};

use super::sandbox::Cell;

/// Never the user's shell: zsh reads the same text differently.
const BASH: &str = "/bin/bash";
/// The system's folders come first, so that `ls` is the `ls` that the gate knows.
const PATH: &str = "/usr/bin:/bin:/usr/sbin:/sbin:/usr/local/bin:/opt/homebrew/bin";
const KEPT_VARIABLES: [&str; 6] = ["LANG", "LC_ALL", "LOGNAME", "TMPDIR", "TZ", "USER"];
/// In the sandbox, git would fail where it writes its index or starts a repository's monitor.
const QUIET_GIT: [(&str, &str); 4] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_CONFIG_COUNT", "1"),
    ("GIT_CONFIG_KEY_0", "core.fsmonitor"),
    ("GIT_CONFIG_VALUE_0", "false"),
];
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(120);
/// For each stream. A search's lines are thinned afterwards, so this is more than is shown.
pub(super) const MOST_CAPTURED: usize = 256 * 1024;
/// How long to wait for the end of the output, which a process that left the group may hold open.
const DRAIN_LIMIT: Duration = Duration::from_secs(2);

/// What a command printed, and how it ended.
pub(super) struct Ended {
    pub(super) output: Vec<u8>,
    pub(super) errors: Vec<u8>,
    /// The exit status, or 128 plus the signal that ended it. `None` if its time ran out.
    pub(super) status: Option<i32>,
}

/// Whatever the command starts ends with it.
pub(super) async fn execute(
    command: &str,
    home: &Path,
    cell: Option<&Cell>,
    limit: Duration,
) -> Result<Ended> {
    let mut child = start(command, home, cell).context("could not start bash")?;
    let group = Group::of(&child)?;
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let streams = (child.stdout.take(), child.stderr.take());
    let finish = async {
        let status = tokio::time::timeout(limit, child.wait()).await;
        drop(group);
        status
    };
    let status = {
        let read = async {
            tokio::try_join!(
                capture(streams.0, &mut output),
                capture(streams.1, &mut errors)
            )
            .map(drop)
        };
        tokio::pin!(read, finish);
        tokio::select! {
            outcome = &mut read => {
                outcome?;
                finish.await
            }
            status = &mut finish => {
                tokio::time::timeout(DRAIN_LIMIT, read).await.unwrap_or(Ok(()))?;
                status
            }
        }
    };
    let status = status.ok().transpose()?;
    let status = status.map(|it| it.code().unwrap_or(128 + it.signal().unwrap_or(0)));
    Ok(Ended {
        output,
        errors,
        status,
    })
}

/// What is past the limit is read and dropped, so that the command is not left half done.
async fn capture(stream: Option<impl AsyncRead + Unpin>, bytes: &mut Vec<u8>) -> io::Result<()> {
    if let Some(mut stream) = stream {
        (&mut stream)
            .take(MOST_CAPTURED as u64)
            .read_to_end(bytes)
            .await?;
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
    }
    Ok(())
}

#[expect(unsafe_code, reason = "std has no safe way to start a new session")]
fn start(command: &str, home: &Path, cell: Option<&Cell>) -> Result<Child> {
    let kept = KEPT_VARIABLES.map(|name| Some((name, std::env::var_os(name)?)));
    let mut line = cell.map(Cell::launcher).unwrap_or_default();
    line.extend([BASH, "--noprofile", "--norc", "-c", "--", command].map(Into::into));
    let mut bash = Command::new(&line[0]);
    bash.args(&line[1..])
        .env_clear()
        .envs(kept.into_iter().flatten())
        .envs([("PATH", PATH), ("TERM", "dumb"), ("PAGER", "cat")])
        .env("HOME", home)
        .current_dir(home)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    // A new session has no controlling terminal, so the command can't reach the gate's question.
    // SAFETY: the closure makes one async-signal-safe system call, and allocates nothing.
    unsafe { bash.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    if let Some(cell) = cell {
        cell.confine(bash.envs(QUIET_GIT))?;
    }
    Ok(bash.spawn()?)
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

    async fn ended(command: &str, limit: Duration) -> Ended {
        execute(command, tempfile::tempdir().unwrap().path(), None, limit)
            .await
            .unwrap()
    }

    #[tokio::test]
    async fn both_streams_and_the_status_come_back() {
        let ended = ended("echo out; echo err >&2; exit 3", TIME_LIMIT).await;
        assert_eq!(
            (&*ended.output, &*ended.errors, ended.status),
            (&b"out\n"[..], &b"err\n"[..], Some(3))
        );
    }

    #[tokio::test]
    async fn a_command_gets_no_input_no_terminal_and_none_of_our_variables() {
        assert!(std::env::var_os("CARGO_PKG_NAME").is_some());
        let checks = r#"cat; echo "[$CARGO_PKG_NAME]"; [ . -ef ~ ] && echo home
            (: >/dev/tty) 2>/dev/null || echo detached"#;
        assert_eq!(
            ended(checks, TIME_LIMIT).await.output,
            b"[]\nhome\ndetached\n"
        );
    }

    #[tokio::test]
    async fn long_output_is_cut_and_the_command_still_finishes() {
        let ended = ended("seq 1000000 1100000 && exit 7", TIME_LIMIT).await;
        assert_eq!((ended.output.len(), ended.status), (MOST_CAPTURED, Some(7)));
    }

    #[tokio::test]
    async fn a_command_that_runs_too_long_is_ended() {
        assert_eq!(
            ended("sleep 900", Duration::from_secs(1)).await.status,
            None
        );
    }

    #[tokio::test]
    async fn background_jobs_end_with_the_command_and_with_hushgate() {
        for killed in [false, true] {
            let home = tempfile::tempdir().unwrap();
            let mut child = start("sleep 900 & sleep 900", home.path(), None).unwrap();
            let (mut group, pipe) = (Group::of(&child).unwrap(), child.stdout.take());
            if killed {
                // All that a killed process does is close its files.
                group.watcher.as_mut().unwrap().stdin = None;
            } else {
                drop(group);
            }
            // It ends once nothing holds the pipe open for writing.
            tokio::time::timeout(TIME_LIMIT, capture(pipe, &mut Vec::new()))
                .await
                .unwrap()
                .unwrap();
        }
    }
}
