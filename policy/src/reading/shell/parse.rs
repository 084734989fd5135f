//! Flattens a bash command line into simple commands, each with the folder that it runs in.
//!
//! The grammar is not bash's own, so whatever the two might read differently is a doubt, and a
//! doubt is always asked about.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, Parser};

use super::word::Word;
use crate::text::is_invisible;
use crate::{Facts, path};

const LONGEST_COMMAND: usize = 64 << 10;
const DEEPEST: usize = 128;
const MOST_COMMANDS: usize = 500;
const MOST_WORDS: usize = 2000;
/// The parser reports progress every hundred steps. Counting bounds its work without a clock.
const MOST_PROGRESS_REPORTS: u32 = 2000;
const MOST_FOLDERS: usize = 4;

/// The folders that a command may be in; `None` is one that can't be known.
pub(super) type Folders = Vec<Option<String>>;

pub(super) struct TooLarge;

#[derive(Default)]
pub(super) struct Script {
    pub commands: Vec<Command>,
    /// Variables whose values are used.
    pub variables: Vec<String>,
    /// Whether it computes words, defines things or sets variables.
    pub is_program: bool,
    /// Whether it plainly does more than look: a function or a job can multiply without end, and a
    /// program's variable or an expansion can name a command that is not judged.
    pub is_unbounded: bool,
    /// Whether bash might read it differently.
    pub is_doubtful: bool,
}

#[derive(Default)]
pub(super) struct Command {
    /// The program and its arguments. Empty for a bare redirection.
    pub words: Vec<Word>,
    pub redirects: Vec<(Direction, Word)>,
    pub folders: Folders,
    pub source: String,
    /// Whether its output is the next command's input.
    pub pipes_on: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Read,
    Write,
    Append,
}

/// Where the shell may be after a statement.
struct After {
    success: Folders,
    any: Folders,
}

impl After {
    fn staying(folders: &Folders) -> Self {
        Self {
            success: folders.clone(),
            any: folders.clone(),
        }
    }
}

fn union(mut first: Folders, second: Folders) -> Folders {
    for folder in second {
        if !first.contains(&folder) {
            first.push(folder);
        }
    }
    first
}

pub(super) struct Walker<'a> {
    pub source: &'a str,
    pub facts: &'a Facts,
    pub script: Script,
    depth: usize,
}

pub(super) fn parse(source: &str, folders: &Folders, facts: &Facts) -> Result<Script, TooLarge> {
    let mut parser = Parser::new();
    if source.len() > LONGEST_COMMAND
        || parser
            .set_language(&tree_sitter_bash::LANGUAGE.into())
            .is_err()
    {
        return Err(TooLarge);
    }
    let mut reports = 0;
    let mut progress = |_: &_| {
        reports += 1;
        if reports > MOST_PROGRESS_REPORTS {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    // The grammar's scanner passes code points to C's `isdigit`, which reads out of bounds on large
    // ones. It only has to find the structure, so it gets a plain character for each such byte.
    let ascii: Vec<_> = source
        .bytes()
        .map(|byte| if byte.is_ascii() { byte } else { b':' })
        .collect();
    let mut input = |at: usize, _| ascii.get(at..).unwrap_or_default();
    let tree = parser
        .parse_with_options(&mut input, None, Some(options))
        .ok_or(TooLarge)?;

    let is_odd = |c: char| (c.is_control() && !"\n\t".contains(c)) || is_invisible(c);
    // Bash joins a word that a backslash breaks across lines, and the grammar doesn't.
    let splits_word = source.match_indices("\\\n").any(|(at, _)| {
        !source
            .get(..at)
            .is_some_and(|before| before.ends_with(' ') && !before.ends_with("\\ "))
    });
    let is_doubtful = tree.root_node().has_error() || splits_word || source.contains(is_odd);
    let mut walker = Walker {
        source,
        facts,
        script: Script {
            is_doubtful,
            ..Script::default()
        },
        depth: 0,
    };
    let root = tree.root_node();
    walker.check_gap(0, root.start_byte());
    walker.check_gap(root.end_byte(), source.len());
    walker.statement(root, folders)?;
    let words: usize = walker
        .script
        .commands
        .iter()
        .map(|command| command.words.len())
        .sum();
    if words > MOST_WORDS {
        Err(TooLarge)
    } else {
        Ok(walker.script)
    }
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

impl<'a> Walker<'a> {
    pub(super) fn text(&self, node: Node<'_>) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    /// The grammar skips some things as blank, such as an escaped space, that bash keeps.
    fn check_gap(&mut self, from: usize, to: usize) {
        let gap = self.source.get(from..to).unwrap_or_default();
        self.script.is_doubtful |= !gap
            .replace("\\\n", "")
            .trim_matches([' ', '\t', '\n'])
            .is_empty();
    }

    fn statement(&mut self, node: Node<'_>, folders: &Folders) -> Result<After, TooLarge> {
        self.depth += 1;
        if self.depth > DEEPEST
            || self.script.commands.len() > MOST_COMMANDS
            || folders.len() > 8 * MOST_FOLDERS
        {
            return Err(TooLarge);
        }
        let parts = children(node);
        if matches!(
            node.kind(),
            "program" | "list" | "pipeline" | "command" | "redirected_statement" | "subshell"
        ) {
            parts
                .windows(2)
                .for_each(|pair| self.check_gap(pair[0].end_byte(), pair[1].start_byte()));
        }
        self.script.is_unbounded |= match node.kind() {
            "function_definition" => true,
            // In single brackets, that is a redirect.
            "test_command" => self.text(node).contains('>'),
            "expansion" => self.text(node).contains('`'),
            "variable_assignment" => {
                node.parent().is_some_and(|it| it.kind() == "command")
                    && !self.text(node).starts_with("IFS=")
            }
            _ => parts.iter().any(|part| part.kind() == "&"),
        };
        let after = match node.kind() {
            "command" => self.command(node, folders)?,
            "list" => self.list(&parts, folders)?,
            "redirected_statement" => self.redirected(node, folders)?,
            "comment" => {
                let before = self.source.get(..node.start_byte()).unwrap_or_default();
                self.script.is_doubtful |= !(before.is_empty()
                    || before.ends_with([' ', '\t', '\n']))
                    || before.ends_with("\\ ");
                After::staying(folders)
            }
            "test_command" => {
                // A subscript or an expansion in a test can run commands.
                let inside = self.text(node).trim_matches(['[', ']']);
                self.script.is_program |=
                    inside.contains(['[', '$', '`', '(', '<', '>', ';', '&', '|', '\n']);
                self.sequence(&parts, folders)?
            }
            "program" | "pipeline" | "subshell" | "negated_command" | "if_statement"
            | "elif_clause" | "else_clause" => self.sequence(&parts, folders)?,
            "compound_statement" if !self.text(node).starts_with("((") => {
                self.sequence(&parts, folders)?
            }
            "word" | "string" | "string_content" | "raw_string" | "number" | "concatenation"
            | "test_operator" | "unary_expression" | "binary_expression" => {
                self.sequence(&parts, folders)?
            }
            // Loops, functions, assignments and substitutions. What is inside is judged too.
            _ => {
                self.script.is_program = true;
                self.sequence(&parts, folders)?
            }
        };
        self.depth -= 1;
        Ok(after)
    }

    /// Walks a part of a word that computes its text.
    pub(super) fn computed(&mut self, node: Node<'_>, folders: &Folders) -> Result<(), TooLarge> {
        self.script.is_program = true;
        self.statement(node, folders).map(drop)
    }

    fn sequence(&mut self, parts: &[Node<'_>], folders: &Folders) -> Result<After, TooLarge> {
        let mut folders = folders.clone();
        for part in parts {
            if part.is_named() {
                folders = self.statement(*part, &folders)?.any;
            } else if let Some(last) = self.script.commands.last_mut() {
                last.pipes_on |= part.kind() == "|";
            }
        }
        Ok(After::staying(&folders))
    }

    fn list(&mut self, parts: &[Node<'_>], folders: &Folders) -> Result<After, TooLarge> {
        let [left, operator, right] = parts else {
            return self.sequence(parts, folders);
        };
        let first = self.statement(*left, folders)?;
        let on_success = operator.kind() == "&&";
        let second = self.statement(
            *right,
            if on_success {
                &first.success
            } else {
                &first.any
            },
        )?;
        let success = if on_success {
            second.success
        } else {
            union(first.success, second.success)
        };
        Ok(After {
            success,
            any: union(first.any, second.any),
        })
    }

    fn command(&mut self, node: Node<'_>, folders: &Folders) -> Result<After, TooLarge> {
        let mut command = Command {
            folders: folders.clone(),
            source: self.text(node).to_owned(),
            ..Command::default()
        };
        let mut last_word_end = None;
        for part in children(node) {
            match part.kind() {
                "file_redirect" | "herestring_redirect" => self.redirect(part, &mut command)?,
                "variable_assignment" if is_locale(self.text(part)) => {}
                "variable_assignment" | "subshell" => self.computed(part, folders)?,
                _ => {
                    // Two words with nothing between them are one to bash, and a line ends a command.
                    let gap = last_word_end.and_then(|end| self.source.get(end..part.start_byte()));
                    self.script.is_doubtful |= gap.is_some_and(|gap| {
                        gap.is_empty() || gap.replace("\\\n", "").contains('\n')
                    });
                    last_word_end = Some(part.end_byte());
                    command.words.push(self.word(part, folders)?);
                }
            }
        }
        let after = self.after(&command);
        self.script.commands.push(command);
        Ok(after)
    }

    fn after(&self, command: &Command) -> After {
        let Some((_, arguments)) = command
            .words
            .split_first()
            .filter(|(program, _)| ["cd", "pushd", "popd"].contains(&program.text.as_str()))
        else {
            return After::staying(&command.folders);
        };
        let mut success = match arguments {
            [] if command.source == "cd" => vec![Some(path::home(self.facts).to_owned())],
            [to] if !to.is_computed && !to.text.starts_with('-') => {
                let moved = command
                    .folders
                    .iter()
                    .map(|from| Some(path::join(from.as_deref(), &to.text)));
                union(Folders::new(), moved.collect())
            }
            _ => vec![None],
        };
        if success.len() > MOST_FOLDERS {
            success.truncate(MOST_FOLDERS);
            success.push(None);
        }
        After {
            any: union(success.clone(), command.folders.clone()),
            success,
        }
    }

    fn redirected(&mut self, node: Node<'_>, folders: &Folders) -> Result<After, TooLarge> {
        let body = node.child_by_field_name("body");
        let count = self.script.commands.len();
        let after = body.map_or_else(
            || Ok(After::staying(folders)),
            |body| self.statement(body, folders),
        )?;
        // The grammar hangs a redirection on the whole of `a && b > f`; bash gives it to `b`.
        let mut last = body;
        while let Some(compound) =
            last.filter(|node| matches!(node.kind(), "list" | "pipeline" | "negated_command"))
        {
            last = children(compound).pop();
        }
        let ends_in_command =
            last.is_some_and(|node| node.kind() == "command") && self.script.commands.len() > count;
        let own = if ends_in_command {
            self.script.commands.pop()
        } else {
            None
        };
        let mut command = own.unwrap_or_else(|| Command {
            folders: after.any.clone(),
            ..Command::default()
        });
        let words = command.words.len();
        for part in children(node)
            .into_iter()
            .filter(|part| Some(*part) != body)
        {
            command.source = format!("{} {}", command.source, self.text(part))
                .trim()
                .to_owned();
            self.redirect(part, &mut command)?;
        }
        let moves = command
            .words
            .first()
            .is_some_and(|program| program.text == "cd");
        self.script.is_doubtful |= command.words.len() > words && (moves || !ends_in_command);
        self.script.commands.push(command);
        Ok(after)
    }

    fn redirect(&mut self, node: Node<'_>, command: &mut Command) -> Result<(), TooLarge> {
        let folders = command.folders.clone();
        let parts = children(node);
        let operator = parts
            .iter()
            .find(|part| !part.is_named())
            .map_or("", |part| part.kind());
        let mut targets = parts
            .iter()
            .filter(|part| part.is_named() && part.kind() != "file_descriptor");
        if !matches!(node.kind(), "file_redirect" | "herestring_redirect") {
            // A here-document: its text is a script as often as not.
            self.script.is_program = true;
            for part in targets {
                match part.kind() {
                    "file_redirect" => self.redirect(*part, command)?,
                    _ => self.computed(*part, &folders)?,
                }
            }
            return Ok(());
        }
        if !operator.ends_with('-')
            && let Some(target) = targets.next()
        {
            let target = self.word(*target, &folders)?;
            let is_descriptor = operator.ends_with('&')
                && target.text.chars().all(|c| c.is_ascii_digit() || c == '-');
            match operator {
                "<<<" => {}
                _ if is_descriptor => {}
                "<" => command.redirects.push((Direction::Read, target)),
                ">>" | "&>>" => command.redirects.push((Direction::Append, target)),
                _ => command.redirects.push((Direction::Write, target)),
            }
        }
        // The grammar takes `-delete` in `find . 2>/dev/null -delete` for a second target.
        for argument in targets {
            command.words.push(self.word(*argument, &folders)?);
        }
        Ok(())
    }
}

fn is_locale(assignment: &str) -> bool {
    assignment.split_once('=').is_some_and(|(name, value)| {
        (["LANG", "TZ"].contains(&name) || name.starts_with("LC_"))
            && value
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_.-/".contains(c))
    })
}
