//! The processes of one desktop, which end with it even if the test is killed.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

/// Reads process groups until its input closes, and ends them. The first signal lets Xvfb remove
/// its socket.
const REAPER: &str =
    r#"mapfile -t groups; kill -- "${groups[@]}"; sleep 0.3; kill -KILL -- "${groups[@]}""#;

pub(super) struct Processes {
    reaper: Child,
    /// Waited for only after the reaper has run, so that no id of theirs can have been reused.
    children: Mutex<Vec<Child>>,
}

impl Processes {
    pub(super) fn new() -> Self {
        let reaper = Command::new("bash")
            .args(["-c", REAPER])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn();
        Self {
            reaper: reaper.unwrap(),
            children: Mutex::default(),
        }
    }

    pub(super) fn spawn(&self, command: &mut Command) {
        let child = command.process_group(0).spawn();
        let program = command.get_program().display();
        let child = child.unwrap_or_else(|error| panic!("could not start {program}: {error}"));
        writeln!(self.reaper.stdin.as_ref().unwrap(), "-{}", child.id()).unwrap();
        self.children.lock().unwrap().push(child);
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        // Waiting closes the reaper's input.
        let _ = self.reaper.wait();
        let children = self.children.get_mut();
        for child in children.unwrap_or_else(PoisonError::into_inner) {
            let _ = child.wait();
        }
    }
}
