//! Commands that are meant only to look. The sandbox holds them to it, so their flags need no list.

use super::programs::{PROGRAMS, Paths};
use super::word::{Word, inner_words};
use super::{Call, here};
use crate::Effect;
use crate::path::Access;
use crate::reading::{Part, Reader};
use crate::text::caseless;

/// These do nothing but run the command that follows their own flags.
const RUNNERS: [&str; 7] = [
    "command", "env", "nice", "stdbuf", "time", "timeout", "xargs",
];
const VALUED: [&str; 5] = ["-d", "-E", "-I", "-J", "-u"];

impl Reader<'_> {
    /// Adds the parts of a command that only looks. Says whether this is one.
    pub(super) fn looking(&mut self, call: &Call<'_>, name: &str, arguments: &[&Word]) -> bool {
        // `-{delete,print}` is a flag that no entry can rule out.
        if arguments
            .iter()
            .any(|word| word.is_computed && word.text.starts_with('-'))
        {
            return false;
        }
        let verdicts = PROGRAMS
            .looks
            .iter()
            .filter_map(|entry| Some((entry, entry.fits(name, arguments)?)));
        let verdicts: Vec<_> = verdicts.collect();
        let entry = verdicts
            .iter()
            .find(|(_, fits)| *fits)
            .map(|(entry, _)| entry);
        let script = match arguments {
            [flag, script, ..]
                if ["bash", "sh"].contains(&name) && flag.text == "-c" && !script.is_computed =>
            {
                Some(script)
            }
            _ => None,
        };
        let runs_another = script.is_some() || RUNNERS.contains(&name);
        if !(entry.is_some()
            || runs_another
            || (verdicts.is_empty() && is_a_query(name, arguments)))
        {
            return false;
        }
        self.guard_program(name, arguments);
        self.reading.flow.compute();
        let own = arguments
            .split(|word| starts_a_command(name, word))
            .next()
            .unwrap_or_default();
        let mut operands = if runs_another {
            Vec::new()
        } else {
            self.possible_paths(own)
        };
        let starts_with_a_test = name == "find" && own.first().is_none_or(|word| word.is_flag());
        operands.extend((starts_with_a_test || entry.is_some_and(|entry| entry.here)).then(here));
        let part = Part {
            paths: self.paths(
                &Vec::from_iter(&operands),
                call,
                if name == "find" {
                    Access::List
                } else {
                    Access::Read
                },
                false,
            ),
            ..call.part()
        };
        self.read_secrets(&part);
        if name == "find" {
            self.reading
                .flow
                .listing_parts
                .push(self.reading.parts.len());
        }
        self.add(part);

        if let Some(script) = script.filter(|_| call.depth < super::DEEPEST_WRAPPING) {
            self.script(&script.text, call.folders, call.depth + 1);
        } else if script.is_some() {
            self.unknown("It nests too many shells.");
        }
        let inner: Vec<_> = match RUNNERS.contains(&name) {
            true => vec![command_after_flags(arguments)],
            false => arguments
                .split(|word| starts_a_command(name, word))
                .skip(1)
                .collect(),
        };
        for words in inner {
            self.reading.flow.is_indirect = true;
            self.inner_call(call, &inner_words(words.iter().copied()));
        }
        true
    }
}

fn starts_a_command(program: &str, word: &Word) -> bool {
    program == "find" && ["-exec", "-execdir", "-ok", "-okdir"].contains(&word.text.as_str())
}

fn command_after_flags<'a, 'w>(mut arguments: &'a [&'w Word]) -> &'a [&'w Word] {
    while let [first, rest @ ..] = arguments {
        arguments = match first.text.as_str() {
            flag if VALUED.contains(&flag) => rest.get(1..).unwrap_or_default(),
            text if first.is_flag()
                || text.contains('=')
                || text.starts_with(|c: char| c.is_ascii_digit()) =>
            {
                rest
            }
            _ => break,
        };
    }
    arguments
}

/// Whether a command's words ask for something to be shown, as in `tart list` or `ipconfig getiflist`.
fn is_a_query(name: &str, arguments: &[&Word]) -> bool {
    let words: Vec<_> = arguments
        .iter()
        .map(|word| caseless(word.text.split('=').next().unwrap_or_default()))
        .collect();
    let runs_anything = [&PROGRAMS.wrappers, &PROGRAMS.shells, &PROGRAMS.networked]
        .iter()
        .any(|names| names.has(name));
    let is_help =
        |word: &String| ["--help", "--version", "-help", "-version"].contains(&word.as_str());
    if matches!(words.as_slice(), [only] if is_help(only)) {
        return true;
    }
    // Some entries say only that a program may change settings, whatever it is given.
    let is_known_to_act = PROGRAMS.acting(name, arguments).iter().any(|(entry, _)| {
        entry.paths != Paths::None
            || entry.effects.iter().any(|effect| {
                !matches!(
                    effect,
                    Effect::Settings | Effect::Install | Effect::Account | Effect::Execute
                )
            })
    });
    let does_something = words.iter().any(|word| {
        PROGRAMS.doing_words.has(word) || PROGRAMS.doing_words.has(word.trim_start_matches('-'))
    });
    // A quoted text or a setting may be a command for it to run.
    let carries_text = arguments
        .iter()
        .any(|word| word.text.contains(' ') || !word.is_flag() && word.text.contains('='));
    let mut verbs = words.iter().filter(|word| !word.starts_with('-')).take(2);
    let asks = verbs.any(|word| PROGRAMS.query_verbs.has(word) && !word.contains(['.', '/']))
        || words
            .first()
            .is_some_and(|word| PROGRAMS.query_flags.has(word))
        || (words.len() <= 3 && words.last().is_some_and(is_help))
        || (PROGRAMS.query_programs.has(name) && !PROGRAMS.not_query_programs.has(name));
    asks && !runs_anything && !is_known_to_act && !does_something && !carries_text
}
