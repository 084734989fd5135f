//! Verifying an export with nothing but the owner's public key.

use std::io::{BufRead, Read};

use ring::digest::{Context, SHA256};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{HASH_KEY, Manifest, VERSION, manifest_message};
use crate::hash::hash;
use crate::{Checkpoint, Error, PublicKey, Record, Result};

/// Well above the largest request that the gateway accepts, with all of it escaped.
const LONGEST_LINE: u64 = 256 << 20;

/// An export that is exactly what its owner signed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct VerifiedExport {
    /// How many records it holds.
    pub records: u64,
    /// Whether a filter left some of the log's records out.
    pub filtered: bool,
    /// Where the log stood.
    pub checkpoint: Checkpoint,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Signed<'a> {
    #[serde(borrow)]
    manifest: &'a RawValue,
    signature: String,
}

/// What a line has after the hashed bytes.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tail<'a> {
    hash: String,
    salt: Option<String>,
    #[serde(borrow)]
    text: Option<&'a RawValue>,
}

/// Checks a JSON Lines export, in constant memory. The first fault comes back as
/// [`Error::Broken`]. Line endings, blank lines and a byte order mark make no difference.
pub fn verify_export(mut input: impl BufRead, key: &PublicKey) -> Result<VerifiedExport> {
    let mut lines = Lines {
        digest: Context::new(&SHA256),
        records: 0,
        last: None,
        first_gap: None,
    };
    let mut verified = None;
    let mut buffer = String::new();
    for number in 1_u64.. {
        buffer.clear();
        let read = input.by_ref().take(LONGEST_LINE).read_line(&mut buffer);
        if read.map_err(Error::stream)? == 0 {
            break;
        }
        let line = buffer.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            continue;
        }
        if verified.is_some() {
            let problem = format!("line {number} was added after the signed manifest");
            return Err(Error::broken(problem));
        }
        if line.starts_with(r#"{"manifest":"#) {
            verified = Some(lines.close(line, key)?);
        } else {
            lines.add(line, number)?;
        }
    }
    verified.ok_or_else(|| match lines.last {
        Some((seq, _)) => Error::broken(format!(
            "the export was cut after record {seq}: its signed manifest is missing"
        )),
        None => Error::broken("the export is empty"),
    })
}

struct Lines {
    digest: Context,
    records: u64,
    last: Option<(u64, String)>,
    /// A gap is a fault unless the manifest, which comes last, says that a filter made it.
    first_gap: Option<u64>,
}

impl Lines {
    fn add(&mut self, line: &str, number: u64) -> Result<()> {
        let record = read_line(line, number)?;
        let seq = record.seq;
        match self.last.replace((seq, record.hash)) {
            Some((last, _)) if seq <= last => {
                return Err(Error::at(seq, "is out of order, or repeated"));
            }
            Some((last, _)) if seq - last > 1 => {
                self.first_gap.get_or_insert(last + 1);
            }
            Some((last, hash)) if hash != record.prev => {
                let problem = "was edited or replaced: the next record does not follow from it";
                return Err(Error::at(last, problem));
            }
            _ => {}
        }
        self.records += 1;
        self.digest.update(line.as_bytes());
        self.digest.update(b"\n");
        Ok(())
    }

    fn close(&self, line: &str, key: &PublicKey) -> Result<VerifiedExport> {
        let damaged = |_| Error::broken("the export's manifest is damaged");
        let signed: Signed<'_> = serde_json::from_str(line).map_err(damaged)?;
        if !key.signed(&manifest_message(signed.manifest.get()), &signed.signature) {
            return Err(Error::broken(
                "the export is not signed by this key, or its manifest was edited",
            ));
        }
        let manifest: Manifest = serde_json::from_str(signed.manifest.get()).map_err(damaged)?;
        if manifest.version > VERSION {
            return Err(Error::TooNew(manifest.version.into()));
        }
        if !manifest.filtered {
            let end = manifest.checkpoint.seq;
            let last = self.last.as_ref().map_or(0, |(seq, _)| *seq);
            let cut_end = (last < end).then_some(last + 1);
            let cut_start =
                (self.records < manifest.records).then(|| end.saturating_sub(manifest.records) + 1);
            if let Some(seq) = self.first_gap.or(cut_end).or(cut_start) {
                return Err(Error::at(seq, "is missing"));
            }
        }
        if hex::encode(self.digest.clone().finish()) != manifest.sha256 {
            return Err(Error::broken(format!(
                "the export's {} records are not the {} that were signed",
                self.records, manifest.records
            )));
        }
        Ok(VerifiedExport {
            records: self.records,
            filtered: manifest.filtered,
            checkpoint: manifest.checkpoint,
        })
    }
}

/// A record as it leaves a machine, checked against its own hashes.
pub(super) fn read_line(line: &str, number: u64) -> Result<Record> {
    let unreadable = || {
        Error::broken(format!(
            "line {number} is not a record as `hushgate audit export` writes it in JSON Lines"
        ))
    };
    let (fields, tail) = line.split_once(HASH_KEY).ok_or_else(unreadable)?;
    let (body, tail) = (format!("{fields}}}"), format!("{{\"hash\":\"{tail}"));
    let mut record: Record = serde_json::from_str(&body).map_err(|_| unreadable())?;
    let tail: Tail<'_> = serde_json::from_str(&tail).map_err(|_| unreadable())?;

    let seq = record.seq;
    if hash(body.as_bytes()) != tail.hash {
        return Err(Error::at(seq, "was edited: it does not match its hash"));
    }
    if let Some(text) = tail.text {
        let mut salted = hex::decode(tail.salt.unwrap_or_default()).unwrap_or_default();
        salted.extend_from_slice(text.get().as_bytes());
        if record.sealed.text != Some(hash(&salted)) {
            return Err(Error::at(seq, "had its text changed"));
        }
        record.take_text(text.get().as_bytes())?;
    }
    record.hash = tail.hash;
    Ok(record)
}
