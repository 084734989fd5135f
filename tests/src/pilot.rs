//! Plays a model that knows only what its requests show it.
//!
//! A pilot never sees the page, the test's values or the real screen. So when it completes a task,
//! the masked view was enough.

use regex::Regex;
use serde_json::{Value, json};

use crate::bedrock::{Double, Seen, Turn};

/// A numbered control in a view.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    /// What a click names it by.
    pub number: u32,
    /// Such as `button`.
    pub role: String,
    /// Its masked label, and after a colon a field's value.
    pub label: String,
}

/// The latest view in a request.
#[derive(Clone, Debug)]
pub struct Shown {
    /// The controls.
    pub marks: Vec<Mark>,
    /// The view's words, and the latest tool results.
    pub text: String,
    /// All of the request's words, with the model's earlier calls.
    pub history: String,
    /// The user's masked request.
    pub request: String,
}

impl Shown {
    /// Reads a request.
    pub fn of(seen: &Seen) -> Self {
        let text = seen.last_text();
        let listed = Regex::new(r#"(?m)^(\d+)\. (\w+) "(.*)"$"#).unwrap();
        let marks = listed.captures_iter(&text).map(|found| Mark {
            number: found[1].parse().unwrap(),
            role: found[2].to_owned(),
            label: found[3].to_owned(),
        });
        let history = seen.text();
        let mut request = history
            .lines()
            .filter_map(|line| line.split_once("Request: "));
        Self {
            marks: marks.collect(),
            request: request
                .next_back()
                .map_or("", |(_, words)| words)
                .to_owned(),
            text,
            history: history.clone(),
        }
    }

    /// The control of this role with this label, or else the first whose label holds it.
    pub fn mark_of(&self, role: &str, label: &str) -> Option<u32> {
        let mut only = self.clone();
        only.marks.retain(|mark| mark.role == role);
        only.mark(label)
    }

    /// The first group of the first match in the request, or in a note that the model made.
    pub fn recall(&self, pattern: &str) -> Option<String> {
        let is_kept = |line: &&str| line.starts_with("note {") || line.contains("Request: ");
        let kept: Vec<_> = self.history.lines().filter(is_kept).collect();
        Some(Regex::new(pattern).unwrap().captures(&kept.join("\n"))?[1].to_owned())
    }

    /// The control with this label, or else the first whose label holds it.
    pub fn mark(&self, label: &str) -> Option<u32> {
        let is_it = |mark: &&Mark| mark.label.split(':').next() == Some(label);
        let holds_it = |mark: &&Mark| mark.label.contains(label);
        let mark = self
            .marks
            .iter()
            .find(is_it)
            .or_else(|| self.marks.iter().find(holds_it));
        mark.map(|mark| mark.number)
    }

    /// The first group of the first match in the view's words.
    pub fn capture(&self, pattern: &str) -> Option<String> {
        Some(Regex::new(pattern).unwrap().captures(&self.text)?[1].to_owned())
    }
}

/// Chooses one turn from a view, or `None` if what it needs is not there yet.
pub type Move = Box<dyn Fn(&Shown) -> Option<Turn> + Send>;

/// A move of the test's own.
pub fn choose(choice: impl Fn(&Shown) -> Option<Turn> + Send + 'static) -> Move {
    Box::new(choice)
}

/// A call that needs nothing from the view.
pub fn call(name: &'static str, arguments: Value) -> Move {
    choose(move |_| Some(Turn::call(name, arguments.clone())))
}

/// Clicks the control with this label.
pub fn click(label: &'static str) -> Move {
    choose(move |shown| Some(Turn::call("click", json!({ "mark": shown.mark(label)? }))))
}

/// Clicks the control of this role with this label.
pub fn press(role: &'static str, label: &'static str) -> Move {
    choose(move |shown| {
        Some(Turn::call(
            "click",
            json!({ "mark": shown.mark_of(role, label)? }),
        ))
    })
}

/// Makes a move once the view holds these words.
pub fn when(words: &'static str, then: Move) -> Move {
    choose(move |shown| shown.text.contains(words).then(|| then(shown))?)
}

/// Finishes with what a pattern finds in the view.
pub fn answer(pattern: &'static str) -> Move {
    choose(move |shown| {
        let summary = format!("It is {}.", shown.capture(pattern)?);
        Some(Turn::call("done", json!({ "summary": summary })))
    })
}

/// Types this text.
pub fn type_text(text: &str) -> Move {
    call("type_text", json!({ "text": text }))
}

/// Presses a chord.
pub fn key(keys: &str) -> Move {
    call("key", json!({ "keys": keys }))
}

/// Finishes, once the view holds these words.
pub fn done_when(words: &'static str) -> Move {
    let done = || Turn::call("done", json!({ "summary": "All done." }));
    choose(move |shown| shown.text.contains(words).then(done))
}

/// A double that asks for the screen, and then makes these moves in order. It waits for a move
/// that it can't make yet, and gives up when it has none left.
pub fn pilot(moves: Vec<Move>) -> Double {
    let mut moves = moves.into_iter().peekable();
    Double::start(move |seen| {
        let shown = Shown::of(seen);
        if seen.offers("use_screen") {
            return Turn::call("use_screen", json!({ "goal": shown.request }));
        }
        let Some(next) = moves.peek() else {
            return Turn::call("give_up", json!({ "reason": "I have no move left." }));
        };
        let Some(turn) = next(&shown) else {
            eprintln!("the pilot waits, on this view:\n{}", shown.text);
            return Turn::call("wait", json!({}));
        };
        moves.next();
        turn
    })
}
