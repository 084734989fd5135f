//! Many machines' logs, from a folder of exports or a collector's file, each checked against its key.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;

use super::Manifest;
use super::check::{read_line, verify_export};
use crate::{Checkpoint, Error, Filter, PublicKey, Record, Result};

/// All of it is held in memory. More belongs in the collector's own store.
const LARGEST: u64 = 1 << 30;
const DEEPEST: usize = 3;
/// A machine that has recorded nothing for this long is silent.
const SILENCE: TimeDelta = TimeDelta::days(3);

/// What was read.
#[derive(Default)]
pub struct Office {
    /// One for each log, by device.
    pub machines: Vec<Machine>,
    /// Every record that matches its own hash, oldest first.
    pub records: Vec<Record>,
    /// The files of the keys that signed nothing here. Their machines are silent.
    pub unheard: Vec<String>,
    /// The files that hold no record and no key.
    pub skipped: Vec<String>,
}

/// Whether a log can be believed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "state", content = "fault")]
pub enum Standing {
    /// A key that was given has signed it.
    Verified,
    /// No key that was given has.
    NoKey,
    /// It is not what its machine wrote.
    Broken(String),
}

/// One log.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Machine {
    /// The log's id.
    pub log: String,
    /// Who wrote it, as far as its records or the collector say.
    pub user: Option<String>,
    /// And where.
    pub device: Option<String>,
    /// Whether it can be believed.
    #[serde(flatten)]
    pub standing: Standing,
    /// How many of its records are here.
    pub records: u64,
    /// How many of those no signature reaches.
    pub unsigned: u64,
    /// The first and last of each run of records that is missing.
    pub gaps: Vec<[u64; 2]>,
    /// When its latest record was written.
    pub last: Option<DateTime<Utc>>,
    /// Whether that is over three days ago.
    pub silent: bool,
}

#[derive(Default)]
struct Chain {
    records: BTreeMap<u64, Record>,
    checkpoints: Vec<Checkpoint>,
    /// The records of exports that a given key has signed.
    signed: BTreeSet<u64>,
    host: Option<String>,
    fault: Option<String>,
}

impl Office {
    /// Reads a file, or every file under a folder. Keys are in the files of `keys`, and in any short file among the rest.
    pub fn read(from: &Path, keys: &[PathBuf], now: DateTime<Utc>) -> Result<Self> {
        let mut files = Vec::new();
        std::iter::once(from)
            .chain(keys.iter().map(PathBuf::as_path))
            .try_for_each(|path| list(path, DEEPEST, &mut files))?;
        files.sort();
        files.dedup();
        if files.iter().map(|(_, length)| length).sum::<u64>() > LARGEST {
            return Err(Error::Invalid(format!(
                "{} holds over 1 GB; give a shorter period, or query the collector",
                from.display()
            )));
        }
        let (mut office, mut chains, mut keys) = (
            Self::default(),
            BTreeMap::<String, Chain>::new(),
            Vec::new(),
        );
        files.retain(|(file, length)| {
            let text = (*length < 100_000)
                .then(|| fs::read_to_string(file).ok())
                .flatten()
                .unwrap_or_default();
            let found: Vec<PublicKey> = text
                .lines()
                .filter(|it| !it.contains('{'))
                .flat_map(|it| it.trim_start_matches('\u{feff}').split([' ', '\t', ',']))
                .filter_map(|it| it.parse().ok())
                .collect();
            keys.extend(found.iter().map(|key| (*key, file.display().to_string())));
            found.is_empty()
        });
        for (file, _) in &files {
            if !read_file(file, &keys, &mut chains)? {
                office.skipped.push(file.display().to_string());
            }
        }
        let is_heard = |key: &PublicKey| {
            chains
                .values()
                .flat_map(|it| &it.checkpoints)
                .any(|it| it.is_signed_by(key))
        };
        office.unheard = keys
            .iter()
            .filter(|(key, _)| !is_heard(key))
            .map(|(key, file)| format!("{file} ({:.8})", key.to_string()))
            .collect();
        for (log, chain) in chains {
            let machine = chain.check(log, &keys, now);
            // Records from before they named their machine take its name.
            office
                .records
                .extend(chain.records.into_values().map(|record| Record {
                    device: record.device.or(machine.device.clone()),
                    user: record.user.or(machine.user.clone()),
                    ..record
                }));
            office.machines.push(machine);
        }
        if office.machines.is_empty() && office.unheard.is_empty() {
            return Err(Error::Invalid(format!(
                "{} holds no export in JSON Lines, and no record from a collector",
                from.display()
            )));
        }
        office
            .machines
            .sort_by(|one, two| (&one.device, &one.user).cmp(&(&two.device, &two.user)));
        office.records.sort_by_key(|record| record.time);
        Ok(office)
    }

    /// Whether there are logs, and each is readable, is verified to its end, and has no gap.
    pub fn is_whole(&self) -> bool {
        let is_unreadable =
            self.machines.is_empty() || self.skipped.iter().any(|file| file.ends_with(".jsonl"));
        !is_unreadable
            && self.machines.iter().all(|it| {
                it.standing == Standing::Verified && it.gaps.is_empty() && it.unsigned == 0
            })
    }

    /// The records that match, oldest first.
    pub fn matching<'a>(
        &'a self,
        filter: &'a Filter,
    ) -> impl DoubleEndedIterator<Item = &'a Record> {
        self.records.iter().filter(|record| filter.matches(record))
    }

    /// The id of the task that `name` means: an id, the start of just one id, or `last`.
    pub fn find_task(&self, name: &str) -> Result<String> {
        let mut tasks: BTreeSet<_> = self
            .records
            .iter()
            .map(|it| &it.task)
            .filter(|task| task.starts_with(name))
            .collect();
        tasks.extend(
            self.records
                .iter()
                .rfind(|it| name == "last" && it.event == crate::Event::Request)
                .map(|it| &it.task),
        );
        match (tasks.pop_first(), tasks.is_empty()) {
            (Some(task), is_alone) if is_alone || task == name => Ok(task.clone()),
            (Some(_), _) => Err(Error::Invalid(format!(
                "more than one task starts with {name:?}"
            ))),
            (None, _) => Err(Error::NoSuchTask(name.to_owned())),
        }
    }
}

fn list(path: &Path, depth: usize, files: &mut Vec<(PathBuf, u64)>) -> Result<()> {
    let metadata = path.metadata().map_err(Error::file(path))?;
    if metadata.is_file() {
        files.push((path.to_owned(), metadata.len()));
    } else if metadata.is_dir() {
        let depth = depth.checked_sub(1).ok_or_else(|| {
            Error::Invalid(format!(
                "{} is more than {DEEPEST} folders deep",
                path.display()
            ))
        })?;
        let entries = fs::read_dir(path).map_err(Error::file(path))?.flatten();
        entries
            .filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."))
            .try_for_each(|it| list(&it.path(), depth, files))?;
    }
    Ok(())
}

/// The host and the log's id, from the header that a collector wrote before a message.
fn sender(header: &str) -> Option<(Option<&str>, &str)> {
    let words: Vec<_> = header
        .split([' ', '[', ']', ':'])
        .filter(|it| !it.is_empty())
        .collect();
    let at = words.windows(2).position(|two| {
        two[0] == "hushgate"
            && two[1].len() == 16
            && two[1].bytes().all(|it| it.is_ascii_hexdigit())
    })?;
    Some((at.checked_sub(1).map(|before| words[before]), words[at + 1]))
}

/// Says whether it held anything of a log's.
fn read_file(
    path: &Path,
    keys: &[(PublicKey, String)],
    chains: &mut BTreeMap<String, Chain>,
) -> Result<bool> {
    let open = || {
        File::open(path)
            .map(BufReader::new)
            .map_err(Error::file(path))
    };
    let (mut export, mut manifest, mut has_messages) = (Chain::default(), None::<Manifest>, false);
    for (number, line) in (1..).zip(open()?.split(b'\n')) {
        let line = line.map_err(Error::file(path))?;
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_start_matches('\u{feff}').trim();
        let Some((header, message)) = line.find("{\"").map(|at| line.split_at(at)) else {
            continue;
        };
        match sender(header) {
            Some((host, log)) => {
                let chain = chains.entry(log.to_owned()).or_default();
                (chain.host, has_messages) = (host.map(str::to_owned), true);
                match serde_json::from_str::<Checkpoint>(message) {
                    Ok(checkpoint) => chain.checkpoints.push(checkpoint),
                    Err(_) => chain.add(read_line(message, number), path),
                }
            }
            None if line.starts_with(r#"{"manifest":"#) => {
                manifest = serde_json::from_str::<serde_json::Value>(line)
                    .ok()
                    .and_then(|mut it| serde_json::from_value(it["manifest"].take()).ok())
            }
            None if line.starts_with(r#"{"seq":"#) => export.add(read_line(line, number), path),
            None => {}
        }
    }
    if manifest.is_none() && export.records.is_empty() && export.fault.is_none() {
        return Ok(has_messages);
    }
    let chain = chains
        .entry(manifest.as_ref().map_or_else(
            || path.display().to_string(),
            |it| it.checkpoint.log.clone(),
        ))
        .or_default();
    // An export's own key shows whether it is whole, and only a key that was given shows whose it is.
    let key: Option<PublicKey> = manifest.as_ref().and_then(|it| it.public_key.parse().ok());
    match key.map_or(
        Err(Error::broken("its signed manifest is missing or damaged")),
        |key| verify_export(open()?, &key),
    ) {
        Ok(_) => chain.signed.extend(
            export
                .records
                .keys()
                .filter(|_| keys.iter().any(|(given, _)| Some(*given) == key)),
        ),
        Err(fault) => chain.add(Err(export.fault.take().map_or(fault, Error::Invalid)), path),
    }
    chain.checkpoints.extend(manifest.map(|it| it.checkpoint));
    export
        .records
        .into_values()
        .for_each(|record| chain.add(Ok(record), path));
    Ok(true)
}

impl Chain {
    fn add(&mut self, record: Result<Record>, file: &Path) {
        let fault = match record {
            Ok(record)
                if self
                    .records
                    .get(&record.seq)
                    .is_some_and(|known| known.hash != record.hash) =>
            {
                format!("record {} is there in two versions", record.seq)
            }
            // A record can arrive twice, and once with its text.
            Ok(record) if record.text.is_empty() && self.records.contains_key(&record.seq) => {
                return;
            }
            Ok(record) => return drop(self.records.insert(record.seq, record)),
            Err(Error::Broken(fault)) => fault.to_string(),
            Err(Error::Invalid(fault)) => return self.fault = self.fault.take().or(Some(fault)),
            Err(error) => error.to_string(),
        };
        self.fault
            .get_or_insert(format!("{}: {fault}", file.display()));
    }

    fn check(&self, log: String, keys: &[(PublicKey, String)], now: DateTime<Utc>) -> Machine {
        let key = keys
            .iter()
            .map(|(key, _)| key)
            .find(|key| self.checkpoints.iter().any(|it| it.is_signed_by(key)));
        let (mut fault, mut signed) = (self.fault.clone(), self.signed.clone());
        for checkpoint in self.checkpoints.iter().filter(|_| key.is_some()) {
            let found = self.records.get(&checkpoint.seq);
            if checkpoint.log != log
                || !key.is_some_and(|key| checkpoint.is_signed_by(key))
                || found.is_some_and(|it| it.hash != checkpoint.hash)
            {
                fault.get_or_insert(format!(
                    "record {} does not match its signed checkpoint",
                    checkpoint.seq
                ));
            } else {
                signed.extend(found.map(|it| it.seq));
            }
        }
        let end = self.checkpoints.iter().map(|it| it.seq).max().unwrap_or(0);
        let mut gaps = Vec::from_iter(
            self.records
                .keys()
                .next_back()
                .copied()
                .or(Some(0))
                .filter(|last| *last < end)
                .map(|last| [last + 1, end]),
        );
        // From the end, since a signature reaches back along the chain.
        for (later, earlier) in self
            .records
            .values()
            .rev()
            .zip(self.records.values().rev().skip(1))
        {
            if earlier.seq + 1 < later.seq {
                gaps.push([earlier.seq + 1, later.seq - 1]);
            } else if earlier.hash != later.prev {
                fault.get_or_insert(format!(
                    "record {} was edited or replaced: the next does not follow from it",
                    earlier.seq
                ));
            } else if signed.contains(&later.seq) {
                signed.insert(earlier.seq);
            }
        }
        gaps.reverse();
        let last = self.records.values().next_back();
        Machine {
            user: last.and_then(|it| it.user.clone()),
            device: last.and_then(|it| it.device.clone()).or(self.host.clone()),
            standing: fault.map_or(
                if key.is_some() {
                    Standing::Verified
                } else {
                    Standing::NoKey
                },
                Standing::Broken,
            ),
            records: self.records.len() as u64,
            unsigned: self
                .records
                .keys()
                .filter(|seq| !signed.contains(seq))
                .count() as u64,
            silent: last.is_none_or(|it| now - it.time > SILENCE),
            last: last.map(|it| it.time),
            gaps,
            log,
        }
    }
}
