//! The `skills` folder: `name.md` files, and `name/SKILL.md` folders as Agent Skills has them.

use std::fs;
use std::path::{Path, PathBuf};

use hushgate_audit::private;
use serde::{Deserialize, Serialize};

use super::steps::Routine;
use crate::error::{Attempt, Result, failed, invalid};
use crate::text::{self, one_line, spaced_words};

/// What a model is given of one result, so that no step is ever cut off.
pub(super) const LARGEST: usize = 20_000;
const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;
const IN_A_FOLDER: &str = "SKILL.md";

pub(super) struct Library(pub(super) PathBuf);

/// A skill on disk. Its name comes from the file or folder.
pub(super) struct Skill {
    pub(super) name: String,
    /// The Markdown file, or the folder that holds it.
    pub(super) root: PathBuf,
}

pub(super) struct Content {
    pub(super) description: String,
    pub(super) steps: String,
    /// False once a model has written it after reading outside content.
    pub(super) is_users_own: bool,
    pub(super) routine: Option<Routine>,
}

/// Other keys are ignored. `allowed-tools` in particular never skips the gate.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct FrontMatter {
    name: Option<String>,
    description: Option<String>,
    /// `outside`, or nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replay: Option<serde_json::Value>,
}

/// The name of `Weekly-Report.md` is "weekly report".
fn in_words(name: &str) -> String {
    spaced_words(name).trim().to_owned()
}

/// A name from a model. It goes back to models as plain words, and an address or a key that had
/// lost its punctuation on the way would no longer be masked.
pub(super) fn checked_name(name: &str) -> Result<String> {
    let words = in_words(name);
    let is_plain = name
        .chars()
        .all(|c| c.is_alphanumeric() || " -'’".contains(c));
    if !is_plain || words.is_empty() || words.chars().count() > LONGEST_NAME {
        return Err(invalid(format!(
            "a skill's name is 1 to {LONGEST_NAME} letters, digits and spaces"
        )));
    }
    Ok(words)
}

impl Library {
    /// Sorted by name.
    pub(super) fn all(&self) -> Vec<Skill> {
        let skill = |root: PathBuf| {
            let file_name = root.file_name()?.to_str()?;
            let is_markdown = root
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("md"));
            let name = match () {
                () if file_name.starts_with('.') => return None,
                () if root.join(IN_A_FOLDER).is_file() => file_name,
                () if is_markdown && root.is_file() => root.file_stem()?.to_str()?,
                () => return None,
            };
            Some(Skill {
                name: in_words(name),
                root,
            })
        };
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut skills: Vec<_> = entries.filter_map(|entry| skill(entry.path())).collect();
        skills.sort_by(|a, b| (&a.name, &a.root).cmp(&(&b.name, &b.root)));
        skills
    }

    pub(super) fn find(&self, name: &str) -> Result<Skill> {
        let name = in_words(name);
        let found = self.all().into_iter().find(|skill| skill.name == name);
        found.ok_or_else(|| invalid("no skill has that name"))
    }

    /// Where a skill of this checked name is saved.
    pub(super) fn file_for(&self, name: &str) -> PathBuf {
        match self.find(name) {
            Ok(skill) => skill.file(),
            Err(_) => self.0.join(name.replace(' ', "-")).join(IN_A_FOLDER),
        }
    }

    pub(super) fn save(&self, name: &str, content: &Content) -> Result<()> {
        const SAVE: &str = "save the skill";
        let name = checked_name(name)?.replace(' ', "-");
        let file = self.file_for(&name);
        let front = FrontMatter {
            name: Some(name),
            description: Some(content.description.clone()),
            origin: (!content.is_users_own).then(|| "outside".into()),
            replay: content
                .routine
                .as_ref()
                .map(serde_json::to_value)
                .transpose()
                .could_not(SAVE)?,
        };
        let front = serde_saphyr::to_string(&front).could_not(SAVE)?;
        let markdown = format!(
            "---\n{}\n---\n\n{}\n",
            front.trim_end(),
            content.steps.trim()
        );
        if markdown.len() > LARGEST {
            return Err(invalid(format!("a skill holds at most {LARGEST} bytes")));
        }
        private::create_folder(file.parent().unwrap_or(&self.0)).could_not(SAVE)?;
        private::replace(&file, markdown.as_bytes()).could_not(SAVE)
    }
}

impl Skill {
    pub(super) fn file(&self) -> PathBuf {
        if self.root.is_dir() {
            self.root.join(IN_A_FOLDER)
        } else {
            self.root.clone()
        }
    }

    pub(super) fn content(&self) -> Result<Content> {
        parse(&read(&self.file())?)
    }

    /// Another file of a skill's folder, such as `references/style.md`.
    pub(super) fn resource(&self, relative: &str) -> Result<String> {
        let missing = |_| invalid(format!("{} has no file {relative}", self.name));
        let folder = self.root.canonicalize().map_err(missing)?;
        let file = folder.join(relative).canonicalize().map_err(missing)?;
        if !file.starts_with(&folder) || !file.is_file() {
            return Err(invalid(format!("{} has no file {relative}", self.name)));
        }
        read(&file)
    }

    /// A link is removed, and not what it leads to.
    pub(super) fn delete(&self) -> Result<()> {
        let removed = if self.root.is_dir() {
            fs::remove_dir_all(&self.root)
        } else {
            fs::remove_file(&self.root)
        };
        removed.could_not("delete the skill")
    }
}

fn read(file: &Path) -> Result<String> {
    if file.metadata().could_not("read the file")?.len() > LARGEST as u64 {
        return Err(failed(format!(
            "the file is over the limit of {LARGEST} bytes"
        )));
    }
    text::decode(&fs::read(file).could_not("read the file")?)
}

/// Without front matter there is no description, since the steps stay private until they run.
fn parse(markdown: &str) -> Result<Content> {
    let is_fence = |line: &str| line.trim() == "---";
    let lines: Vec<_> = markdown.trim().lines().collect();
    let (front, steps) = match lines.split_first() {
        Some((first, rest)) if is_fence(first) => {
            let end = rest.iter().position(|line| is_fence(line));
            let end = end.ok_or_else(|| failed("its front matter has no closing `---`"))?;
            let front: Option<FrontMatter> = serde_saphyr::from_str(&rest[..end].join("\n"))
                .map_err(|_| {
                    failed("its front matter is not YAML; quote a value that holds `: `")
                })?;
            (front.unwrap_or_default(), &rest[end + 1..])
        }
        _ => (FrontMatter::default(), lines.as_slice()),
    };
    let steps = steps.join("\n").trim().to_owned();
    if steps.is_empty() {
        return Err(failed("it has no steps"));
    }
    let description = one_line(&front.description.unwrap_or_default());
    let description = text::shorten(&description, LONGEST_DESCRIPTION);
    Ok(Content {
        description,
        steps,
        is_users_own: front.origin.is_none(),
        routine: front
            .replay
            .map(serde_json::from_value)
            .transpose()
            .could_not("read its `replay`")?,
    })
}
