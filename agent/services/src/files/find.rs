//! Finding files: Spotlight on a Mac, and a walk by name elsewhere.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use chrono::DateTime;
use hushgate_gateway::toolset::{About, Author, Piece};
use hushgate_policy::ToolCall;

use super::paths;
use crate::Services;
use crate::error::{Result, blocking};
use crate::text::one_line;

pub(super) const MOST_SHOWN: usize = 20;
const MOST_SIFTED: usize = 200;
const MOST_CONSIDERED: usize = 2000;
const MOST_VISITED: usize = 200_000;

/// A line a file, the newest first.
pub(super) async fn find(services: &Services, words: &str, folder: PathBuf) -> Result<Vec<Piece>> {
    let (mut found, complete) = if services.programs.is_mac() {
        // In quotes a word matches only whole, and a leading hyphen is no option.
        let query = words
            .split(|c: char| c.is_whitespace() || "\"*".contains(c))
            .filter(|word| !word.is_empty());
        let query = query
            .map(|word| format!("\"{word}\""))
            .collect::<Vec<_>>()
            .join(" ");
        let arguments = ["-0", "-onlyin", &folder.to_string_lossy(), &query];
        let printed = services.programs.run("mdfind", &arguments).await?;
        (
            printed.split_terminator('\0').map(PathBuf::from).collect(),
            true,
        )
    } else {
        let words = words.to_lowercase();
        blocking(move || Ok(walk(folder, &words))).await?
    };
    let real = |folder: &PathBuf| folder.canonicalize().unwrap_or_else(|_| folder.clone());
    let (home, own) = (real(&services.places.user), real(&services.places.state));
    found.retain(|path| !path.starts_with(&own));
    let dated = |path: PathBuf| Some((path.metadata().ok()?.modified().ok()?, path));
    let mut found = blocking(move || {
        Ok(Vec::from_iter(
            found.into_iter().take(MOST_CONSIDERED).filter_map(dated),
        ))
    })
    .await?;
    found.sort_by(|a, b| b.cmp(a));
    found.truncate(MOST_SIFTED);
    // Spotlight finds whole words in a file's content too. A group of digits there may be part of a value.
    if !services.programs.is_mac() || words.contains(char::is_numeric) {
        let named = found.into_iter().map(|file| {
            (
                file.clone(),
                file.1
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned(),
            )
        });
        found = services
            .matching(named.collect(), &words.replace('*', " "))
            .await?;
    }
    let line = |(changed, path): (_, PathBuf)| {
        let shown = one_line_path(&paths::in_words(&home, &path));
        let line = format!(
            "{shown} | changed {}",
            services.zone().in_words(DateTime::from(changed))
        );
        // A hit tells of a file's name and, with Spotlight, of its content.
        Piece {
            about: Some(About::Reading(reading(&path))),
            ..Piece::new(Author::Anyone, line)
        }
    };
    let more = (!complete).then(|| {
        Piece::new(
            Author::User,
            "(there may be more; give more words, or a folder)",
        )
    });
    Ok(found.into_iter().map(line).chain(more).collect())
}

/// Spaces stay as they are, since the model must give the path back exactly.
fn one_line_path(path: &str) -> String {
    if path.contains(char::is_control) {
        return one_line(path);
    }
    path.to_owned()
}

fn reading(path: &Path) -> ToolCall {
    ToolCall {
        name: super::READ.to_owned(),
        paths: vec![path.display().to_string()],
        place: super::AREA.name.to_owned(),
        ..ToolCall::default()
    }
}

/// Near files first, without hidden ones and without following links. Says whether it saw all.
fn walk(folder: PathBuf, words: &str) -> (Vec<PathBuf>, bool) {
    let (mut found, mut visited) = (Vec::new(), 0);
    let mut folders = VecDeque::from([folder]);
    while let Some(folder) = folders.pop_front() {
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            visited += 1;
            if visited > MOST_VISITED {
                return (found, false);
            }
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if name.starts_with('.') || name == "node_modules" {
                continue;
            }
            if words
                .split_whitespace()
                .all(|word| name.contains(word.trim_matches('*')))
            {
                found.push(entry.path());
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push_back(entry.path());
            }
        }
    }
    (found, true)
}
