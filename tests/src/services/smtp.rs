//! A real SMTP server that delivers nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use serde::Deserialize;
use tempfile::TempDir;

use super::{Daemon, PASSWORD, USER, certify, free_ports, texts_in};

/// aiosmtpd. It refuses `unknown@…`, and keeps a mail for `silent@…` without confirming it.
pub struct SmtpSink {
    _daemon: Daemon,
    folder: TempDir,
    /// For plain text and STARTTLS.
    pub port: u16,
    /// For TLS from the start.
    pub tls_port: u16,
    /// The certificate that a client must trust.
    pub certificate: PathBuf,
}

/// A mail as Python's own parser reads it.
#[derive(Debug, Deserialize)]
pub struct Delivery {
    /// From the envelope.
    pub recipients: Vec<String>,
    /// Decoded, by lower-case name.
    pub headers: BTreeMap<String, String>,
    /// Decoded.
    pub body: String,
    /// Each file's bytes, by its name.
    pub attachments: BTreeMap<String, Vec<u8>>,
    /// Whether it came over TLS.
    pub encrypted: bool,
}

impl SmtpSink {
    /// Starts it.
    pub fn start() -> Self {
        Self::for_user(USER)
    }

    /// Starts one that asks for no password.
    pub fn open() -> Self {
        Self::for_user("")
    }

    fn for_user(user: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("mail")).unwrap();
        let certificate = certify(folder.path());
        let [port, tls_port] = free_ports();
        // Debian's own Python, which has Debian's packages.
        let mut python = Command::new("/usr/bin/python3");
        python
            .args(["-c", include_str!("smtp_sink.py")])
            .current_dir(folder.path());
        python.args([&port.to_string(), &tls_port.to_string(), user, PASSWORD]);
        Self {
            _daemon: Daemon::start(&mut python, &folder.path().join("log"), port),
            folder,
            port,
            tls_port,
            certificate,
        }
    }

    /// The server as `hushgate connect mail` takes it, without TLS.
    pub fn url(&self) -> String {
        format!("smtp+plain://127.0.0.1:{}", self.port)
    }

    /// Every mail so far, oldest first.
    pub fn deliveries(&self) -> Vec<Delivery> {
        let texts = texts_in(&self.folder.path().join("mail"));
        texts
            .iter()
            .map(|text| serde_json::from_str(text).unwrap())
            .collect()
    }
}
