//! A real CalDAV server with one account.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use super::{Daemon, PASSWORD, USER, free_ports, texts_in};

/// Radicale, with the calendars `Home` and `Work`, and a list that holds only to-dos.
pub struct Radicale {
    _daemon: Daemon,
    folder: TempDir,
    port: u16,
}

impl Radicale {
    /// Starts it, with no events.
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [port] = free_ports();
        let root = folder.path().display();
        let config = format!(
            "[server]\nhosts = 127.0.0.1:{port}\n\
             [auth]\ntype = htpasswd\nhtpasswd_filename = {root}/users\n\
             htpasswd_encryption = plain\ndelay = 0\n\
             [rights]\ntype = owner_only\n\
             [storage]\nfilesystem_folder = {root}\n"
        );
        let file = |name| folder.path().join(name);
        fs::write(file("config"), config).unwrap();
        fs::write(file("users"), format!("{USER}:{PASSWORD}\n")).unwrap();
        let mut radicale = Command::new("radicale");
        radicale.arg("--config").arg(file("config"));
        let started = Self {
            _daemon: Daemon::start(&mut radicale, &file("log"), port),
            folder,
            port,
        };
        for (name, holds) in [("Home", "VEVENT"), ("Work", "VEVENT"), ("Chores", "VTODO")] {
            started.add(name, holds);
        }
        started
    }

    /// Adds a collection of VEVENTs or VTODOs, as another client would.
    pub fn add(&self, name: &str, holds: &str) {
        let properties = json!({
            "tag": "VCALENDAR",
            "D:displayname": name,
            "C:supported-calendar-component-set": holds,
        });
        let calendar = self.calendar(name);
        fs::create_dir_all(&calendar).unwrap();
        fs::write(calendar.join(".Radicale.props"), properties.to_string()).unwrap();
    }

    /// Deletes one.
    pub fn remove(&self, name: &str) {
        fs::remove_dir_all(self.calendar(name)).unwrap();
    }

    /// The server's root.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// Stores a resource, as another client would. `events` holds the VEVENTs of one UID.
    pub fn put(&self, calendar: &str, name: &str, events: &str) {
        let lines: Vec<_> = events
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        let text = format!(
            "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//Another client//EN\r\n{}\r\nEND:VCALENDAR\r\n",
            lines.join("\r\n")
        );
        fs::write(self.calendar(calendar).join(format!("{name}.ics")), text).unwrap();
    }

    /// A calendar's resources as they are stored, with long lines unfolded.
    pub fn resources(&self, calendar: &str) -> Vec<String> {
        let texts = texts_in(&self.calendar(calendar));
        texts.iter().map(|text| text.replace("\r\n ", "")).collect()
    }

    fn calendar(&self, name: &str) -> PathBuf {
        self.folder
            .path()
            .join("collection-root")
            .join(USER)
            .join(name)
    }
}
