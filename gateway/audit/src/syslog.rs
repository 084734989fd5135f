//! Forwarding to a collector as RFC 5424 syslog, framed by octet count over TCP or TLS.
//!
//! Syslog has no acknowledgement, and a write succeeds even when the collector has just died. So
//! each batch has a connection of its own, and counts as received only when the collector answers
//! the end of the stream by closing its side, which it does after reading all of it.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, SecondsFormat, Utc};
use rusqlite::Connection;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls_platform_verifier::BuilderVerifierExt;
use serde::{Deserialize, Serialize};

use crate::checkpoint::INTERVAL;
use crate::files::{self, Lock};
use crate::query::{STORED, Stored};
use crate::{Checkpoint, Decision, Error, Log, Result, Text, export};

const TIMEOUT: Duration = Duration::from_secs(5);
/// rsyslog cuts a message at 8096 bytes unless it is told otherwise.
const LONGEST_MESSAGE: usize = 8000;
/// Facility 13, "log audit", times eight.
const FACILITY: u8 = 13 * 8;
const WARNING: u8 = 4;
const INFORMATIONAL: u8 = 6;

/// A syslog collector.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Collector {
    url: String,
    host: String,
    port: u16,
    tls: bool,
    ca_file: Option<PathBuf>,
    text: Text,
}

/// How far a collector has received a log.
#[derive(Serialize, Deserialize)]
struct Cursor {
    version: u32,
    collector: String,
    log: String,
    seq: u64,
}

impl std::fmt::Display for Collector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.url)
    }
}

impl Collector {
    /// `address` is `HOST:PORT`, where the port defaults to 514, or 6514 for TLS. Over TLS the
    /// certificate must come from an authority in the PEM file `ca_file`, or without one, from an
    /// authority that the system trusts.
    pub fn new(address: &str, tls: bool, ca_file: Option<PathBuf>, text: Text) -> Result<Self> {
        let invalid = || {
            Error::Invalid(format!(
                "{address:?} is not a syslog collector's address; write HOST:PORT"
            ))
        };
        let (host, port) = match address.rsplit_once(':') {
            Some((host, port)) if !address.ends_with(']') => {
                (host, port.parse().map_err(|_| invalid())?)
            }
            _ => (address, if tls { 6514 } else { 514 }),
        };
        let host = host.trim_matches(['[', ']']);
        ServerName::try_from(host).map_err(|_| invalid())?;
        Ok(Self {
            url: format!("{}://{address}", if tls { "tls" } else { "tcp" }),
            host: host.to_owned(),
            port,
            tls,
            ca_file,
            text,
        })
    }

    /// The last record that it is known to have. Without a cursor that fits, everything is sent.
    pub(crate) fn received(&self, folder: &Path, db: &Connection) -> Result<u64> {
        let latest = Checkpoint::latest(db)?;
        Ok(files::read_if_present(&folder.join(files::FORWARDED))?
            .and_then(|bytes| serde_json::from_slice::<Cursor>(&bytes).ok())
            .filter(|cursor| cursor.collector == self.url && cursor.log == latest.log)
            .filter(|cursor| cursor.seq <= latest.seq)
            .map_or(0, |cursor| cursor.seq))
    }

    fn deliver(&self, frames: &[u8]) -> io::Result<()> {
        let mut socket = Err(io::ErrorKind::AddrNotAvailable.into());
        for address in (self.host.as_str(), self.port).to_socket_addrs()? {
            socket = socket.or_else(|_| TcpStream::connect_timeout(&address, TIMEOUT));
        }
        let mut socket = socket?;
        socket.set_read_timeout(Some(TIMEOUT))?;
        socket.set_write_timeout(Some(TIMEOUT))?;
        if !self.tls {
            socket.write_all(frames)?;
            socket.shutdown(Shutdown::Write)?;
            return await_close(socket);
        }
        let name = ServerName::try_from(self.host.clone()).map_err(io::Error::other)?;
        let session = rustls::ClientConnection::new(Arc::new(self.tls_config()?), name);
        let mut stream = rustls::StreamOwned::new(session.map_err(io::Error::other)?, socket);
        stream.write_all(frames)?;
        stream.conn.send_close_notify();
        stream.flush()?;
        stream.sock.shutdown(Shutdown::Write)?;
        match await_close(stream) {
            // Many collectors close the socket without TLS's own goodbye.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(()),
            result => result,
        }
    }

    fn tls_config(&self) -> io::Result<rustls::ClientConfig> {
        #[expect(
            deprecated,
            reason = "ring has no post-quantum key exchange, but is our one provider"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = rustls::ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(io::Error::other)?;
        let builder = match &self.ca_file {
            None => builder.with_platform_verifier().map_err(io::Error::other)?,
            Some(path) => {
                let unusable = |cause: &dyn std::fmt::Display| {
                    io::Error::other(format!("can't use {}: {cause}", path.display()))
                };
                let pem = std::fs::read_to_string(path).map_err(|error| unusable(&error))?;
                let mut roots = rustls::RootCertStore::empty();
                let pem = pem.trim_start_matches('\u{feff}').as_bytes();
                for certificate in CertificateDer::pem_slice_iter(pem) {
                    let certificate = certificate.map_err(|error| unusable(&error))?;
                    roots.add(certificate).map_err(|error| unusable(&error))?;
                }
                if roots.is_empty() {
                    return Err(unusable(&"it holds no PEM certificate"));
                }
                builder.with_root_certificates(roots)
            }
        };
        Ok(builder.with_no_client_auth())
    }
}

fn await_close(mut stream: impl Read) -> io::Result<()> {
    match stream.read(&mut [0]) {
        Ok(0) => Ok(()),
        Ok(_) => Err(io::Error::other(
            "it talks back, so it is not a syslog collector",
        )),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
            Err(io::Error::other("it did not confirm the records in time"))
        }
        Err(error) => Err(error),
    }
}

impl Log {
    /// Sends `collector` every record that it lacks, in order, and returns how many that was.
    pub fn forward(&self, collector: &Collector) -> Result<u64> {
        let mut sent = 0;
        loop {
            match self.forward_batch(collector)? {
                0 => return Ok(sent),
                more => sent += more,
            }
        }
    }

    /// How many records `collector` has yet to receive.
    pub fn waiting_for(&self, collector: &Collector) -> Result<u64> {
        let db = self.snapshot()?;
        let received = collector.received(&self.folder, &db)?.cast_signed();
        let sql = "SELECT count(*) FROM records WHERE seq > ?";
        Ok(db.query_row(sql, [received], |row| crate::schema::seq(row, 0))?)
    }

    /// Sends the records as far as the next stored checkpoint, and then that checkpoint.
    pub(crate) fn forward_batch(&self, collector: &Collector) -> Result<u64> {
        let _in_order = Lock::take(&self.folder, files::FORWARD_LOCK)?;
        let db = self.snapshot()?;
        let received = collector.received(&self.folder, &db)?;
        let checkpoint = db
            .prepare("SELECT * FROM checkpoints WHERE seq > ? ORDER BY seq LIMIT 1")?
            .query_map([received.cast_signed()], Checkpoint::from_row)?
            .next()
            .transpose()?;
        let Some(checkpoint) = checkpoint else {
            return Ok(0);
        };

        let mut frames = Frames::new(&checkpoint.log);
        let mut records = 0;
        let sql = format!("{STORED} WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT {INTERVAL}");
        let range = [received, checkpoint.seq].map(u64::cast_signed);
        for stored in db.prepare(&sql)?.query_map(range, Stored::from_row)? {
            let stored = stored?;
            let record = stored.parse()?;
            let severity = match record.decision {
                Some(Decision::Deny) => WARNING,
                _ => INFORMATIONAL,
            };
            let header = frames.header(severity, record.time, record.event.as_str(), stored.seq);
            let mut line = export::line(&stored, &self.keys, collector.text)?;
            if header.len() + line.len() > LONGEST_MESSAGE {
                line = export::line(&stored, &self.keys, Text::LeftOut)?;
            }
            frames.push(&header, &line);
            records += 1;
        }
        drop(db);
        let header = frames.header(INFORMATIONAL, Utc::now(), "checkpoint", checkpoint.seq);
        frames.push(&header, &serde_json::to_string(&checkpoint)?);

        (collector.deliver(frames.bytes.as_bytes())).map_err(|error| Error::Forward {
            collector: collector.url.clone(),
            cause: error.to_string(),
        })?;
        let cursor = Cursor {
            version: 1,
            collector: collector.url.clone(),
            log: checkpoint.log,
            seq: checkpoint.seq,
        };
        files::replace(
            &self.folder,
            files::FORWARDED,
            &serde_json::to_vec(&cursor)?,
        )?;
        Ok(records)
    }
}

struct Frames {
    host: String,
    log: String,
    bytes: String,
}

impl Frames {
    fn new(log: &str) -> Self {
        let mut host = gethostname::gethostname().to_string_lossy().into_owned();
        host.retain(|c| c.is_ascii_graphic());
        Self {
            host: if host.is_empty() { "-".into() } else { host },
            log: log.to_owned(),
            bytes: String::new(),
        }
    }

    /// PROCID is the log's id, since the RFC has it mark a break in a sender's numbering. The
    /// standard `sequenceId` wraps at 2^31 - 1; the message has the full number.
    fn header(&self, severity: u8, time: DateTime<Utc>, kind: &str, seq: u64) -> String {
        let (priority, Self { host, log, .. }) = (FACILITY + severity, self);
        let time = time.to_rfc3339_opts(SecondsFormat::Millis, true);
        let id = seq.saturating_sub(1) % 2_147_483_647 + 1;
        format!("<{priority}>1 {time} {host} hushgate {log} {kind} [meta sequenceId=\"{id}\"] ")
    }

    fn push(&mut self, header: &str, message: &str) {
        self.bytes += &format!("{} {header}{message}", header.len() + message.len());
    }
}
