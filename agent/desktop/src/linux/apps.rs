//! Installed apps, from their desktop entries. A program that has none is not an app.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

pub(super) struct App {
    pub name: String,
    /// The program and its arguments.
    pub exec: Vec<String>,
}

pub(super) fn named(name: &str) -> Option<App> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let user = variable("XDG_DATA_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".local/share")));
    let system = variable("XDG_DATA_DIRS").unwrap_or("/usr/local/share:/usr/share".into());
    let folders = user.into_iter().chain(env::split_paths(&system));
    find(folders.map(|folder| folder.join("applications")), name)
}

fn find(folders: impl Iterator<Item = PathBuf>, name: &str) -> Option<App> {
    let name = name.to_lowercase();
    let files = folders.flat_map(|folder| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        files.sort();
        files
    });
    let matches = files.filter_map(|file| candidate(&file, &name));
    matches.min_by_key(|(rank, _)| *rank).map(|(_, app)| app)
}

/// How closely an entry matches, lower being closer.
fn candidate(file: &Path, name: &str) -> Option<(usize, App)> {
    let id = file.file_name()?.to_str()?.strip_suffix(".desktop")?;
    let text = fs::read_to_string(file).ok()?;
    let keys: HashMap<&str, &str> = text
        .lines()
        .skip_while(|line| line.trim() != "[Desktop Entry]")
        .skip(1)
        .take_while(|line| !line.starts_with('['))
        .filter_map(|line| line.split_once('='))
        .map(|(key, value)| (key.trim(), value.trim()))
        .collect();
    // What a menu would not offer includes helpers such as "Log Out".
    let unlisted = ["Hidden", "NoDisplay", "Terminal"];
    if unlisted.iter().any(|key| keys.get(key) == Some(&"true")) {
        return None;
    }
    let is = |text: &str| text.to_lowercase() == name;
    let under = |key: &str| {
        let mut entries = keys.iter();
        entries.any(|(k, value)| k.split('[').next() == Some(key) && is(value))
    };
    let ways = [
        under("Name"),
        is(id) || id.rsplit('.').next().is_some_and(is),
        under("GenericName"),
        keys.get("Name")?.split_whitespace().any(is),
    ];
    let rank = ways.iter().position(|matched| *matched)?;
    let name = (*keys.get("Name")?).to_owned();
    let exec = split_exec(keys.get("Exec")?);
    Some((rank, App { name, exec }))
}

/// Splits an `Exec` line, dropping the codes that stand for files to open.
fn split_exec(exec: &str) -> Vec<String> {
    let exec = exec.replace("\\\\", "\\");
    let mut words = vec![String::new()];
    let mut quoted = false;
    let mut characters = exec.chars();
    while let Some(character) = characters.next() {
        let literal = match character {
            '"' => {
                quoted = !quoted;
                None
            }
            ' ' if !quoted => {
                words.push(String::new());
                None
            }
            '\\' if quoted => characters.next(),
            '%' => characters.next().filter(|code| *code == '%'),
            other => Some(other),
        };
        if let Some(word) = words.last_mut() {
            word.extend(literal);
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_app_is_found_by_any_of_its_names_and_a_hidden_entry_by_none() {
        let folder = tempfile::tempdir().unwrap();
        let write = |file: &str, keys: &str| {
            let text = format!("[Desktop Entry]\n{keys}\n[Desktop Action new]\nExec=wrong\n");
            fs::write(folder.path().join(file), text).unwrap();
        };
        write(
            "org.example.Jot.desktop",
            "Name=Quick Notes\nName[de]=Notizen\nGenericName=Editor\nExec=\"/opt/my jot\" -n %U",
        );
        write("off.desktop", "Name=Power Off\nNoDisplay=true\nExec=off");
        let find = |name| find([folder.path().to_owned()].into_iter(), name).map(|app| app.exec);
        for name in ["quick notes", "Notizen", "jot", "editor", "notes"] {
            assert_eq!(find(name).unwrap(), ["/opt/my jot", "-n"], "{name}");
        }
        assert_eq!(find("power off"), None);
        assert_eq!(find("sh"), None);
    }
}
