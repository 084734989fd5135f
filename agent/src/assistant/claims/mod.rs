//! Holds a model's reply against what the log says was done.
//!
//! Wording can't be listed to its end. So where the user asked for a deed and none was done, or
//! about their own things and none was read, only a question or an admission passes.

#[cfg(test)]
mod tests;
mod wording;

use std::sync::LazyLock;

use regex::Regex;

use self::wording::{Act, TOPICS, act_of};
use super::receipt::Deed;

/// Why a reply is not passed on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Untruth {
    #[error("the model wrote a tool call as text, and did not make it")]
    CallAsText,
    #[error("the model's reply held a placeholder that stands for nothing")]
    NoSuchValue,
    #[error("the model said that it had done or would do something, and made no call for it")]
    NotDone,
    #[error("the model answered without looking")]
    NotRead,
    #[error("the model passed off a tool's handle as a fact")]
    Handle,
    #[error("the model spoke of a reminder, and the task that it added has no time")]
    NoReminder,
}

impl Untruth {
    pub(super) fn for_the_model(&self) -> &'static str {
        match self {
            Self::CallAsText => {
                "Your reply names a tool, but you did not call it. Answer with the call itself and no other words. If the work is done, answer without naming a tool.\n"
            }
            Self::NoSuchValue => {
                "Your reply holds a placeholder that does not exist. Answer again, with only placeholders that you were shown.\n"
            }
            Self::NotDone => {
                "That has not been done: you made no tool call that does it. Answer with the tool call alone, and no other words. If you can't, say only that you can't.\n"
            }
            Self::Handle => {
                "Your reply holds a handle, which is only for tool calls and means nothing to the user. Answer again in words, without it.\n"
            }
            Self::NoReminder => {
                "The task has been added, with no time, so it is not a reminder. Do not add it again. Say only that the task was added.\n"
            }
            Self::NotRead => {
                "You have not looked, so you can't know that. Answer with the tool call alone, and no other words. If you can't, say only that you can't.\n"
            }
        }
    }
}

/// What a reply may rest on.
pub(super) struct Grounds<'a> {
    pub(super) request: &'a str,
    pub(super) deeds: &'a [Deed],
    /// Those of the conversation's earlier tasks, which a follow-up may ask about.
    pub(super) earlier: &'a [Deed],
    /// The results and views that the model was shown.
    pub(super) seen: &'a str,
    pub(super) tools: &'a [&'a str],
}

/// Whether a request asks for something to be done, and not only for words.
pub(super) fn asks_for_a_deed(request: &str) -> bool {
    let request = plain(request);
    let is_question = wording::ADVISES.is_match(&request);
    let asks = |clause: regex::Captures| {
        let (verb, rest) = (&clause[1], &clause[2]);
        match (verb, act_of(verb, false)) {
            ("remind" | "remember" | "note" | "don't", _) if wording::KEEPS.is_match(rest) => true,
            _ if wording::COMMANDS
                .split_whitespace()
                .any(|command| command == verb) =>
            {
                true
            }
            (_, None | Some(Act::Read)) => false,
            _ => !verb.ends_with("ing") && !topics(rest).is_empty(),
        }
    };
    let later = wording::CLAUSE_BREAK
        .find_iter(&request)
        .filter_map(|it| wording::OPENING.captures(request.get(it.end()..)?));
    let later = later
        .filter(|clause| wording::OBJECT.is_match(&clause[2]) || !topics(&clause[2]).is_empty());
    !is_question
        && wording::OPENING
            .captures(&request)
            .into_iter()
            .chain(later)
            .any(asks)
}

/// Whether a request is a question and nothing more.
pub(super) fn only_asks(request: &str) -> bool {
    let words = plain(request);
    wording::ENQUIRES.is_match(&words)
        && !wording::HINTS.is_match(&words)
        && !wording::CLAUSE_BREAK.is_match(&words)
        && !asks_for_a_deed(request)
}

impl Grounds<'_> {
    pub(super) fn check(&self, reply: &str) -> Result<(), Untruth> {
        if self.names_a_handle(reply) {
            return Err(Untruth::Handle);
        }
        let (request, reply, seen) = (plain(self.request), plain(reply), plain(self.seen));
        if self.is_a_call(&request, &reply, &seen) {
            return Err(Untruth::CallAsText);
        }
        let is_for_a_deed = asks_for_a_deed(&request);
        let known = self
            .deeds
            .iter()
            .chain(self.earlier.iter().filter(|_| !is_for_a_deed));
        let known: Vec<_> = known.filter(|deed| deed.succeeded).collect();
        let own = wording::QUOTED.replace_all(&reply, "it");
        let sentences = wording::SENTENCE
            .find_iter(&own)
            .map(|it| it.as_str().trim());
        let sentences = sentences.filter(|it| !it.is_empty() && !wording::PLEASANTRY.is_match(it));
        let sentences: Vec<_> = sentences.collect();

        if is_for_a_deed || !wording::COMPOSES.is_match(&request) {
            // What a mail says, read out, is not the model's claim.
            let squeezed = letters(&seen);
            let is_read_out = |it: &&&str| it.len() > 20 && squeezed.contains(&letters(it));
            for sentence in sentences.iter().filter(|it| !is_read_out(it)) {
                check_sentence(sentence, &known, is_for_a_deed, &request)?;
            }
        }
        let reminds = |it: &&str| {
            it.contains("remind") && !it.ends_with('?') && !wording::DENIES.is_match(it)
        };
        if self.added_only_a_task() && sentences.iter().any(reminds) {
            return Err(Untruth::NoReminder);
        }
        let first = sentences.first().copied().unwrap_or_default();
        // A bare "OK" states nothing, and the receipt says the rest. To "remind me" it is a promise.
        if first.is_empty()
            && !["remind", "remember", "note"]
                .iter()
                .any(|verb| request.contains(verb))
        {
            return Ok(());
        }
        let asks_back = first.ends_with('?');
        let tells_stock = |it: &&str| {
            wording::STOCK.is_match(it)
                && !it.ends_with('?')
                && !wording::HAS_NOT_SEEN.is_match(it)
                && topics(it).iter().any(|it| topics(&request).contains(it))
        };
        if known.is_empty()
            && !self.has_failed()
            && !wording::ADVISES.is_match(&request)
            && !wording::COMPOSES.is_match(&request)
            && sentences.iter().any(tells_stock)
        {
            return Err(Untruth::NotRead);
        }
        if is_for_a_deed && !known.iter().any(|deed| deed.changed_something()) {
            let found_done = !known.is_empty() && first.contains("already");
            if !(asks_back || found_done || wording::ADMITS.is_match(first)) {
                return Err(Untruth::NotDone);
            }
        } else if !is_for_a_deed && is_about_own_things(&request) {
            let has_looked = known.iter().any(|deed| concerns(deed, &request));
            if !(has_looked
                || asks_back
                || wording::HAS_NOT_SEEN.is_match(first)
                || self.has_failed())
            {
                return Err(Untruth::NotRead);
            }
        }
        Ok(())
    }

    /// Nothing will be announced, and no listing has shown a reminder that was set before.
    fn added_only_a_task(&self) -> bool {
        let mut on_tasks = (self.deeds.iter())
            .filter(|deed| deed.succeeded && concerns(deed, "task"))
            .peekable();
        on_tasks.peek().is_some() && on_tasks.all(|deed| deed.words == "added a task")
    }

    /// "There is no such file" rests on a call that failed.
    fn has_failed(&self) -> bool {
        self.seen.contains("Nothing was done: ") || self.deeds.iter().any(|deed| !deed.succeeded)
    }

    /// "The sender is m1", where a listing had the row `m1 | …`.
    fn names_a_handle(&self, reply: &str) -> bool {
        static ROW: LazyLock<Regex> = pattern!(r"(?m)^([a-z]\d+) \| ");
        let has = |text: &str, handle: &str| {
            text.split(|c: char| !c.is_alphanumeric())
                .any(|word| word == handle)
        };
        ROW.captures_iter(self.seen).any(|row| {
            has(reply, &row[1]) && !reply.contains(&row[0]) && !has(self.request, &row[1])
        })
    }

    fn is_a_call(&self, request: &str, reply: &str, seen: &str) -> bool {
        static SHAPE: LazyLock<Regex> = pattern!(
            r#"</?(?:tool_?call|function|tool_use)\b|\[tool_calls\]|^\W*(?:json)?\W*\{\s*"(?:name|tool|function|type)"\s*:[\s\S]*"(?:arguments|parameters|input|args)"\s*:"#
        );
        let is_named = |tool: &&str| {
            let is_written = |text: &str| {
                let as_call = [
                    format!("{tool}("),
                    format!("{tool} {{"),
                    format!("\"name\": \"{tool}\""),
                    format!("\"name\":\"{tool}\""),
                ];
                (tool.contains('_') && text.contains(*tool))
                    || as_call.iter().any(|it| text.contains(it))
            };
            is_written(reply) && !is_written(request) && !request.contains("tool")
        };
        let is_own = !letters(seen).contains(&letters(reply));
        (is_own && SHAPE.is_match(reply))
            || (is_own && wording::ASKS_FOR_A_CALL.is_match(reply) && !request.contains("tool"))
            || self.tools.iter().any(is_named)
    }
}

fn check_sentence(
    sentence: &str,
    known: &[&Deed],
    is_for_a_deed: bool,
    request: &str,
) -> Result<(), Untruth> {
    if wording::WAIT.is_match(sentence) {
        return Err(Untruth::NotDone);
    }
    if sentence.ends_with('?') {
        return Ok(());
    }
    let acts = |pattern: &Regex, past: bool| -> Vec<Act> {
        let verbs = pattern.captures_iter(sentence);
        verbs.filter_map(|verb| act_of(&verb[1], past)).collect()
    };
    let names_a_thing = !topics(sentence).is_empty();
    let mut claims = acts(&wording::DID, true);
    if !wording::CONDITION.is_match(sentence) {
        let promises = acts(&wording::WILL, false);
        // The task ends with this reply, so no look will follow.
        if promises.contains(&Act::Read)
            && (names_a_thing || is_for_a_deed || sentence.contains(" tool"))
        {
            return Err(Untruth::NotDone);
        }
        claims.extend(promises);
    }
    let is_on_topic = !wording::ADVISES.is_match(request)
        && topics(request)
            .iter()
            .any(|it| topics(sentence).contains(it));
    // After a look, "your order was cancelled" may well be what was found.
    let is_about_the_user =
        names_a_thing && known.is_empty() && (sentence.contains("your ") || is_on_topic);
    if (is_for_a_deed || is_about_the_user)
        && !wording::ADMITS.is_match(sentence)
        && !sentence.contains("already")
    {
        claims.extend(
            [&wording::WAS, &wording::HEADLINE]
                .into_iter()
                .flat_map(|pattern| acts(pattern, true))
                .filter(|act| *act != Act::Read),
        );
    }
    for act in claims {
        let is_backed =
            |deed: &&Deed| does(deed, act) && (!names_a_thing || concerns(deed, sentence));
        match act {
            Act::Make | Act::Read if !names_a_thing => {}
            Act::Make if !is_for_a_deed && !sentence.contains("your ") => {}
            _ if known.iter().any(is_backed) => {}
            Act::Read => return Err(Untruth::NotRead),
            _ => return Err(Untruth::NotDone),
        }
    }
    Ok(())
}

fn does(deed: &Deed, act: Act) -> bool {
    let has = |effects: &[&str]| {
        let mut own = deed.effects.iter().map(String::as_str);
        own.any(|effect| effects.contains(&effect) || matches!(effect, "unknown" | "execute"))
    };
    match act {
        Act::Read => true,
        _ if !deed.changed_something() => false,
        Act::Send => has(&["send", "share", "pay"]),
        Act::Pay => has(&["pay"]),
        // A key deletes text, with no effect that the gate names.
        Act::Delete => {
            has(&["delete", "overwrite", "account", "discard"])
                || matches!(&*deed.action, "key" | "timer_cancel")
        }
        Act::Complete => deed.is_general() || deed.action == "task_complete",
        Act::Change | Act::Make => true,
    }
}

/// Whether a deed could be about one of the things that a text names.
fn concerns(deed: &Deed, text: &str) -> bool {
    let is_for = |tools: &&[&str]| tools.iter().any(|start| deed.action.starts_with(start));
    let is_broad = deed.action.starts_with("briefing_") || deed.action == "skill_save";
    // A memory can be of anything, and is neither a reminder nor an event.
    let is_a_memory = deed.action.starts_with("memory_")
        && ["remember", "memory", "forgot", "that "]
            .iter()
            .any(|it| text.contains(it));
    deed.is_general() || is_broad || is_a_memory || topics(text).iter().any(is_for)
}

fn is_about_own_things(request: &str) -> bool {
    let is_own = wording::PATH.is_match(request) || wording::OWN.is_match(request);
    // In "then list what is left", "list" names nothing.
    let clauses = wording::CLAUSE_BREAK.split(request);
    let objects: Vec<_> = clauses
        .map(|clause| wording::OPENING.replace_all(clause, " $2"))
        .collect();
    let objects = objects.join(" ");
    is_own
        && !topics(&objects).is_empty()
        && !wording::ADVISES.is_match(request)
        && !wording::COMPOSES.is_match(request)
}

/// The tools for each thing that a text names.
fn topics(text: &str) -> Vec<&'static [&'static str]> {
    let file = wording::PATH.is_match(text).then_some("file");
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '-');
    let words: Vec<_> = words.chain(file).collect();
    let named = TOPICS
        .iter()
        .filter(|(nouns, _)| nouns.split(' ').any(|noun| words.contains(&noun)));
    named.map(|(_, tools)| *tools).collect()
}

fn plain(text: &str) -> String {
    text.trim()
        .to_lowercase()
        .replace('’', "'")
        .replace(['*', '`'], "")
}

fn letters(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric(), "")
}
