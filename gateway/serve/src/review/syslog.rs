//! Forwarding to a collector as RFC 5424 syslog, framed by octet count over TCP or TLS.
//!
//! Syslog has no acknowledgement, and a write succeeds even when the collector has just died. So
//! each batch has a connection of its own, and counts as received only when the collector answers
//! the end of the stream by closing its side, which it does after reading all of it.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, SecondsFormat, Utc};
use hushgate_audit::{Archive, Batch, Decision, Error, Result, Text};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls_platform_verifier::BuilderVerifierExt;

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

    /// What the log knows it by.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Sends it every record that it lacks, in order, and returns how many that was.
    pub fn forward(&self, log: &Archive) -> Result<u64> {
        let mut sent = 0;
        loop {
            match log.hand_over(&self.url, self.text, |batch| self.send(batch))? {
                0 => return Ok(sent),
                more => sent += more,
            }
        }
    }

    fn send(
        &self,
        Batch {
            records,
            checkpoint,
            ..
        }: &Batch,
    ) -> Result<()> {
        let mut frames = Frames::new(&checkpoint.log);
        for (record, [line, bare]) in records {
            let severity = match record.decision {
                Some(Decision::Deny) => WARNING,
                _ => INFORMATIONAL,
            };
            let header = frames.header(severity, record.time, record.event.as_str(), record.seq);
            frames.push(
                &header,
                if header.len() + line.len() > LONGEST_MESSAGE {
                    bare
                } else {
                    line
                },
            );
        }
        let header = frames.header(INFORMATIONAL, Utc::now(), "checkpoint", checkpoint.seq);
        frames.push(&header, &serde_json::to_string(checkpoint)?);
        self.deliver(frames.bytes.as_bytes())
            .map_err(|error| Error::Forward {
                collector: self.url.clone(),
                cause: error.to_string(),
            })
    }

    #[expect(
        clippy::disallowed_methods,
        reason = "the admin's collector is reached from here"
    )]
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
