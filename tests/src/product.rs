//! Runs the real binary in a home of its own, with or without a terminal.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal};
use rustix::pty;
use serde_json::Value;
use tempfile::TempDir;

use crate::{build_cache, eventually};

/// One user's installation. It inherits no credentials, proxy or display.
pub struct Product {
    root: TempDir,
    env: Vec<(OsString, OsString)>,
    clock: Option<&'static str>,
}

/// What a finished run left.
#[derive(Debug)]
pub struct Ran {
    /// The exit code, or -1 after a signal.
    pub code: i32,
    /// Standard output. On a terminal, all that the terminal showed.
    pub stdout: String,
    /// Standard error. Empty on a terminal.
    pub stderr: String,
}

impl Ran {
    /// Fails the test, showing the output, unless the run ended with this code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Fails the test unless either stream holds this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(all.contains(text), "no {text:?} in:\n{all}");
        self
    }

    /// Standard output as JSON lines.
    pub fn json_lines(&self) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).expect("a JSON line");
        self.stdout.lines().map(parse).collect()
    }
}

impl Default for Product {
    fn default() -> Self {
        Self::new()
    }
}

impl Product {
    /// A first run: no config, rules or log.
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let models = std::env::var_os("HUSHGATE_MODELS")
            .map_or_else(|| build_cache().join("models"), PathBuf::from);
        let product = Self {
            root,
            env: Vec::new(),
            clock: None,
        };
        let (home, user_home) = (product.home(), product.user_home());
        fs::create_dir(&user_home).unwrap();
        product
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("LANG", "C.UTF-8")
            .env("HOME", user_home)
            .env("HUSHGATE_HOME", home)
            .env("HUSHGATE_MODELS", models)
            // `make test` fetches the models, so a download here is a fault and must reach no hub.
            .env("HF_ENDPOINT", "no-hub-in-tests:")
            .env("AWS_EC2_METADATA_DISABLED", "true")
    }

    /// The binary under test: `HUSHGATE_BIN`, or the one built beside this test.
    pub fn binary() -> PathBuf {
        let path = std::env::var_os("HUSHGATE_BIN").map_or_else(
            || {
                std::env::current_exe()
                    .unwrap()
                    .with_file_name("../hushgate")
            },
            PathBuf::from,
        );
        assert!(path.exists(), "build {} first", path.display());
        path
    }

    /// Sets a variable for every later run.
    #[must_use]
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.as_ref().into(), value.as_ref().into()));
        self
    }

    /// Sets several variables, such as a double's or a desktop's.
    #[must_use]
    pub fn envs<K: AsRef<OsStr>, V: AsRef<OsStr>>(
        self,
        variables: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        let set = |product: Self, (name, value)| product.env(name, value);
        variables.into_iter().fold(self, set)
    }

    /// Sets the wall clock of every later run, in faketime's words: `+400d`, or
    /// `2027-03-01 09:00:00` for one that stands still. Timeouts run as ever.
    #[must_use]
    pub fn clock(mut self, setting: Option<&'static str>) -> Self {
        self.clock = setting;
        self.env("FAKETIME_DONT_FAKE_MONOTONIC", "1")
    }

    /// Adds tables to `config.toml`.
    #[must_use]
    pub fn config(self, toml: &str) -> Self {
        let before = fs::read_to_string(self.home().join("config.toml")).unwrap_or_default();
        self.write("config.toml", &format!("{before}{toml}\n"));
        self
    }

    /// Switches the name model off, for tests that are not about names.
    #[must_use]
    pub fn patterns_only(self) -> Self {
        self.config("[masking]\nnames = false")
    }

    /// Writes a file in Hushgate's home, such as `rules.toml`.
    pub fn write(&self, name: &str, content: &str) {
        let path = self.home().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// `HUSHGATE_HOME`.
    pub fn home(&self) -> PathBuf {
        self.root.path().join("state")
    }

    /// `HOME`, and the folder that the binary starts in. It is temporary too.
    pub fn user_home(&self) -> PathBuf {
        self.root.path().join("user")
    }

    /// Any program, with this installation's variables and no others.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .env_clear()
            .envs(self.env.iter().cloned())
            .current_dir(self.user_home());
        command
    }

    /// The binary in a session of its own, so that it never finds the developer's terminal.
    /// On the real clock, the child's id is the binary's.
    pub fn command(&self, args: &[&str]) -> Command {
        self.keep_microphone_shut(args);
        let mut command = self.program("setsid");
        if let Some(clock) = self.clock {
            command.args(["faketime", "-m", "-f", clock]);
        }
        command.arg(Self::binary()).args(args).stdin(Stdio::null());
        command
    }

    /// Runs to the end with no terminal.
    pub fn run(&self, args: &[&str]) -> Ran {
        self.pipe(args, b"")
    }

    /// Runs to the end with this on standard input.
    pub fn pipe(&self, args: &[&str], input: &[u8]) -> Ran {
        let mut child = self
            .command(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // The binary may rightly refuse before it has read everything.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Starts the binary on a controlling terminal that the test types at.
    pub fn at_terminal(&self, args: &[&str]) -> Terminal {
        self.keep_microphone_shut(args);
        let open = |path: &std::ffi::CStr| {
            let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
            File::from(rustix::fs::open(path, flags, Mode::empty()).unwrap())
        };
        let keyboard = open(c"/dev/ptmx");
        pty::unlockpt(&keyboard).unwrap();
        let line = open(&pty::ptsname(&keyboard, []).unwrap());
        let child = self
            .program("setsid")
            .arg("--ctty")
            .arg(Self::binary())
            .args(args)
            .stdin(line.try_clone().unwrap())
            .stdout(line.try_clone().unwrap())
            .stderr(line)
            .spawn()
            .unwrap();
        let shown = Arc::<Mutex<Vec<u8>>>::default();
        let (mut screen, kept) = (keyboard.try_clone().unwrap(), Arc::clone(&shown));
        let reader = std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = screen.read(&mut buffer) {
                kept.lock().unwrap().extend(&buffer[..length]);
            }
        });
        Terminal {
            child,
            keyboard,
            shown,
            read_to: 0,
            reader: Some(reader),
        }
    }

    /// The listener would open the developer's real microphone, unless a test has set up its own.
    fn keep_microphone_shut(&self, args: &[&str]) {
        let config = fs::read_to_string(self.home().join("config.toml")).unwrap_or_default();
        if args.is_empty() && !config.contains("[voice]") {
            self.write(
                "config.toml",
                &format!("{config}\n[voice]\nenabled = false\n"),
            );
        }
    }

    /// Every record in the log, oldest first.
    pub fn records(&self) -> Vec<Value> {
        let listed = self.run(&["audit", "list", "--json"]).exits(0);
        let mut records = listed.json_lines();
        records.sort_by_key(|record| record["seq"].as_u64());
        records
    }
}

/// A running binary and its terminal. Dropping it ends the binary.
pub struct Terminal {
    child: Child,
    keyboard: File,
    shown: Arc<Mutex<Vec<u8>>>,
    read_to: usize,
    reader: Option<JoinHandle<()>>,
}

impl Terminal {
    /// Waits for new output that holds `text`, and returns what was shown up to its end.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        let start = std::time::Instant::now();
        loop {
            let ended = self.reader.as_ref().is_none_or(JoinHandle::is_finished);
            let shown = self.shown();
            let fresh = shown.get(self.read_to..).unwrap_or_default();
            if let Some((before, _)) = fresh.split_once(text) {
                self.read_to += before.len() + text.len();
                return format!("{before}{text}");
            }
            let waiting = !ended && start.elapsed() < crate::DEADLINE;
            assert!(waiting, "the terminal never showed {text:?}:\n{shown}");
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }

    /// Waits for the gate's next question and returns it, with what came before.
    #[track_caller]
    pub fn question(&mut self) -> String {
        self.wait_for("[yes/no]")
    }

    /// Types a line and presses Return.
    pub fn type_line(&mut self, line: &str) {
        writeln!(self.keyboard, "{line}").unwrap();
    }

    /// Presses Ctrl-C.
    pub fn interrupt(&mut self) {
        self.keyboard.write_all(&[3]).unwrap();
    }

    /// All that the terminal has shown.
    pub fn shown(&self) -> String {
        String::from_utf8_lossy(&self.shown.lock().unwrap()).replace('\r', "")
    }

    /// The binary's process id.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Whether the binary has ended.
    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Waits for the binary to end.
    pub fn finish(mut self) -> Ran {
        let status = eventually("the binary to end", || self.child.try_wait().unwrap());
        self.reader.take().unwrap().join().unwrap();
        Ran {
            code: status.code().unwrap_or(-1),
            stdout: self.shown(),
            stderr: String::new(),
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = rustix::process::kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _ = self.child.wait();
        }
        if std::thread::panicking() {
            eprintln!("the terminal showed:\n{}", self.shown());
        }
    }
}
