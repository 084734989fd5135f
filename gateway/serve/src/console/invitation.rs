//! How `hushgate console` lets a browser in.
//!
//! A URL given to a browser shows in the process list, which every local user can read. So the
//! browser is given the path of an owner-only page instead, and that page posts a ticket. The file
//! is named by the ticket's hash and the console deletes it on entry, so a ticket works once.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hushgate_audit::private;
use maud::{DOCTYPE, html};

use super::{random_token, sha256};
use hushgate_gateway::Home;

pub(super) const PATH: &str = "/enter";

/// A one-time way into a running console. Dropping it withdraws it.
pub struct Invitation {
    page: PathBuf,
    port: u16,
    ticket: String,
}

impl Invitation {
    /// How long it can be used for.
    pub const LIFETIME: Duration = Duration::from_secs(120);

    /// An invitation to the console on `port`.
    pub fn new(home: &Home, port: u16) -> io::Result<Self> {
        let ticket = random_token()?;
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                meta charset="utf-8";
                meta name="color-scheme" content="light dark";
                title { "Hushgate console" }
                form method="post" action={ "http://127.0.0.1:" (port) (PATH) } {
                    input type="hidden" name="ticket" value=(ticket);
                    noscript { "The console needs JavaScript." }
                }
                script { "document.forms[0].submit()" }
            }
        };
        let path = page_path(&folder(home)?, port, &ticket);
        private::create(&path)?.write_all(page.0.as_bytes())?;
        Ok(Self {
            page: path,
            port,
            ticket,
        })
    }

    /// The file to open in a browser. Its name is no secret.
    pub fn page(&self) -> &Path {
        &self.page
    }

    /// The same invitation for a browser that can't read the file. It is a secret until it is used.
    pub fn link(&self) -> String {
        format!(
            "http://127.0.0.1:{}{PATH}?ticket={}",
            self.port, self.ticket
        )
    }

    /// Whether a browser has come in with it.
    pub fn is_used(&self) -> bool {
        !self.page.exists()
    }
}

impl Drop for Invitation {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.page);
    }
}

/// Says, by a lock that dies with the process, that a console of this user's holds a port.
pub(super) struct Registration {
    folder: PathBuf,
    port: u16,
    _lock: File,
}

impl Registration {
    pub(super) fn new(home: &Home, port: u16) -> io::Result<Self> {
        let folder = folder(home)?;
        let lock = private::create(&port_path(&folder, port))?;
        lock.lock()?;
        Ok(Self {
            folder,
            port,
            _lock: lock,
        })
    }

    /// Uses the ticket up, and says whether it was good.
    pub(super) fn redeem(&self, ticket: &str) -> bool {
        let page = page_path(&self.folder, self.port, ticket);
        let written = fs::metadata(&page).and_then(|page| page.modified());
        let is_fresh =
            written.is_ok_and(|at| at.elapsed().unwrap_or_default() < Invitation::LIFETIME);
        fs::remove_file(page).is_ok() && is_fresh
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _ = fs::remove_file(port_path(&self.folder, self.port));
    }
}

fn folder(home: &Home) -> io::Result<PathBuf> {
    let folder = home.consoles_folder();
    private::create_folder(&folder)?;
    Ok(folder)
}

fn port_path(folder: &Path, port: u16) -> PathBuf {
    folder.join(format!("{port}.port"))
}

fn page_path(folder: &Path, port: u16, ticket: &str) -> PathBuf {
    folder.join(format!("{}.html", sha256(&format!("{port} {ticket}"))))
}
