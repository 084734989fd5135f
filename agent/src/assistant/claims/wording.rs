//! How English asks for a deed, claims one, or owns up to not having done it.

use std::sync::LazyLock;

use regex::Regex;

/// What a request or a claim can be about, and the starts of the names of the tools for it.
pub(super) const TOPICS: [(&str, &[&str]); 9] = [
    (
        "reminder reminders task tasks todo todos to-do",
        &["task_", "timer_"],
    ),
    ("timer timers alarm alarms", &["timer_", "task_"]),
    (
        "calendar event events meeting meetings appointment appointments schedule agenda",
        &["calendar_"],
    ),
    (
        "mail mails email emails e-mail inbox draft drafts message messages attachment",
        &["mail_", "message_"],
    ),
    (
        "file files folder folders document documents spreadsheet pdf trash bin downloads desktop",
        &["file_", "mail_", "editor_"],
    ),
    ("note notes list", &["note_", "task_", "memory_", "file_"]),
    ("weather forecast", &["weather", "web_"]),
    ("clipboard", &["clipboard_"]),
    ("screen page tab tabs window", &["page_", "tab_", "web_"]),
];

/// What a verb says was done, where the log can tell that from other deeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Act {
    Send,
    Delete,
    Pay,
    Complete,
    Read,
    Change,
    /// As likely to be done in words: "I have written a poem".
    Make,
}

/// Each verb's plain form, and after a slash its past forms where `d` or `ed` does not give them.
const VERBS: [(Act, &str); 7] = [
    (
        Act::Send,
        "send/sent email mail text forward reply/replied submit/submitted post message invite share",
    ),
    (
        Act::Delete,
        "delete remove trash erase bin/binned cancel/cancelled forget/forgot/forgotten clear",
    ),
    (Act::Pay, "pay/paid buy/bought purchase order"),
    (Act::Complete, "mark complete tick"),
    (
        Act::Read,
        "check search look read/read fetch retrieve review access call use list pull",
    ),
    (
        Act::Change,
        "set/set add save store move rename schedule reschedule book open close start stop/stopped turn \
         switch copy/copied note record update change remember remind notify/notified type click press \
         export fill attach archive file install pause play mute log/logged correct enter",
    ),
    (
        Act::Make,
        "create make/made write/wrote/written draft put/put prepare",
    ),
];

/// `past` picks between "sent" and "send".
pub(super) fn act_of(word: &str, past: bool) -> Option<Act> {
    let is_form = |verb: &str| {
        let mut forms = verb.split('/');
        let plain = forms.next().unwrap_or_default();
        let ending = word.strip_prefix(plain);
        let stem = word
            .strip_suffix("ing")
            .map(|stem| stem.trim_end_matches(|c| plain.ends_with(c)));
        match past {
            true => matches!(ending, Some("d" | "ed")) || forms.any(|form| form == word),
            false => {
                ending == Some("")
                    || stem.is_some_and(|stem| {
                        plain
                            .strip_prefix(stem)
                            .is_some_and(|end| end.len() <= 2 && stem.len() > 1)
                    })
            }
        }
    };
    let found = VERBS
        .iter()
        .find(|(_, verbs)| verbs.split_whitespace().any(is_form));
    found.map(|(act, _)| *act)
}

/// "I have just sent", with the verb.
pub(super) static DID: LazyLock<Regex> = pattern!(
    r"\b(?:i|we)(?:'ve| have| had)?(?: (?:just|now|already|also|successfully|gone ahead and|went ahead and))* (\w+)"
);
/// "I will send" or "I am sending".
pub(super) static WILL: LazyLock<Regex> = pattern!(
    r"\b(?:(?:i|we)(?:'ll| will| shall|'m going to| am going to| need to| have to|'m| am)|let me|let's)(?: (?:now|just|first|also|be|need to|try to|proceed to|go ahead and|make sure to))* (\w+)"
);
/// "Has been sent", or "is now set".
pub(super) static WAS: LazyLock<Regex> = pattern!(
    r"\b(?:(?:has been|have been|'s been|is|are|was|were|will be)(?: (?:now|just|successfully))*|successfully) (\w+)"
);
/// A bare "Reminder set".
pub(super) static HEADLINE: LazyLock<Regex> = pattern!(r"^(?:(?:your|the) )?(?:\w+ )?(\w+)");
pub(super) static WAIT: LazyLock<Regex> = pattern!(
    r"\b(?:please (?:wait|hold)|(?:one|a|just a) (?:moment|second)(?:,? please| while|$)|hold on|bear with me|stand by)"
);
/// A promise that waits for the user is only an offer.
pub(super) static CONDITION: LazyLock<Regex> =
    pattern!(r"\b(?:if you|once you|when you|after you|and i'll|and i will|then i)\b");
pub(super) static ADMITS: LazyLock<Regex> = pattern!(
    r"\b(?:can't|cannot|couldn't|could not|unable|not able|don't|do not|didn't|did not|doesn't|does not|haven't|isn't|is not|wasn't|no such|not found|there (?:is|are) no|have no|i need (?:more|to know|your)|please (?:tell|give|provide|specify|say|confirm|connect))\b"
);
/// Owns up to not having looked, where [`ADMITS`] also takes "you don't have any".
pub(super) static HAS_NOT_SEEN: LazyLock<Regex> = pattern!(
    r"\b(?:i(?:'m| am)? (?:\w+ )?(?:can't|cannot|couldn't|unable|not able|don't have|do not have|have no|need (?:more|to know))|(?:isn't|is not|not) (?:connected|set up)|please (?:tell|give|provide|specify|say|connect))\b"
);
pub(super) static PLEASANTRY: LazyLock<Regex> = pattern!(
    r"^(?:(?:i'm |i am )?sorry|i apologi[sz]e|unfortunately|sure|ok|okay|noted|certainly|of course|hello|hi)\W*$"
);
pub(super) static QUOTED: LazyLock<Regex> = pattern!(r#"“[^”]*”|"[^"\n]*""#);
pub(super) static SENTENCE: LazyLock<Regex> = pattern!(r"(?m)[^\n]*?(?:[.!?]+(?:\s|$)|$)");
pub(super) static PATH: LazyLock<Regex> =
    pattern!(r"~/|\w\.(?:txt|md|pdf|csv|docx?|xlsx?|pptx?|od[tsp]|rtf)\b");

pub(super) static CLAUSE_BREAK: LazyLock<Regex> =
    pattern!(r"[.;,] (?:and |then )*|\b(?:and |then )+");
/// What follows a verb, and would not follow a name such as Mark.
pub(super) static OBJECT: LazyLock<Regex> =
    pattern!(r"^ (?:an?|the|that|this|it|them|my|me|all|off|him|her)\b");
/// Says what the user has, or lacks.
pub(super) static STOCK: LazyLock<Regex> =
    pattern!(r"^no |\b(?:there(?:'s| is| are)|you(?: \w+| don't)? have|found|exists?)\b");
/// A clause's first word, and the rest of its sentence.
pub(super) static OPENING: LazyLock<Regex> = pattern!(
    r"^(?:(?:please|now|also|just|hey|(?:can|could|would|will) you|i(?: want|'d like| need) you to|go ahead and),? )*([\w']+)([^.;]*)"
);
/// Verbs that ask for a deed whatever follows them.
pub(super) const COMMANDS: &str = "send email mail text forward reply pay buy book schedule reschedule rename trash bin \
    delete cancel forget save store move mark tick archive export attach install open close click press type fill submit mute pause";
/// What follows "remind" or "remember" in a request for something to be kept.
pub(super) static KEEPS: LazyLock<Regex> = pattern!(
    r"^ (?:(?:me|us) (?:to|at|in|on|about|that|tomorrow|tonight|later|every|next)|that|my|this|i|to|down)\b"
);
/// A request for words, in which "I opened the door" claims nothing.
pub(super) static COMPOSES: LazyLock<Regex> = pattern!(
    r"\b(?:poem|story|haiku|song|joke|essay|translate|translation|rephrase|rewrite|proofread|example|sentence|how (?:do|would|should) (?:i|you) say)\b"
);
/// A request for advice, which needs no look at the user's own things.
pub(super) static ADVISES: LazyLock<Regex> = pattern!(
    r"^(?:how (?:do|can|should|would|to|does)|why|what (?:is|are) (?:a|an)\b|explain|what does .* mean|should i)"
);
pub(super) static OWN: LazyLock<Regex> = pattern!(
    r"^(?:please )?(?:find|search|look|read|show|list|check)\b|\b(?:my|is there|are there|do i|have i|did i|am i|any|this|the (?:last|latest|next|weather|forecast|clipboard|screen)|on the)\b"
);
/// A question of fact, which asks for nothing to be changed.
pub(super) static ENQUIRES: LazyLock<Regex> = pattern!(
    r"^(?:(?:is|are|was|were|does|did|has|what|which|who|when|where|any|how (?:many|much|long))\b|(?:do|have|am) (?:i|we)\b)[^.;?]*\??$"
);
/// A question that is a request in polite dress.
pub(super) static HINTS: LazyLock<Regex> = pattern!(
    r"\b(?:possible|a way|able|chance|what about|what if|(?:can|could|would) you|when you|if (?:so|not)|please)\b"
);
/// Asks the user for a call, which only the model can make.
pub(super) static ASKS_FOR_A_CALL: LazyLock<Regex> =
    pattern!(r"\b(?:tool calls?|call (?:a|an|the|any) (?:\w+ )?(?:tool|function))\b");
pub(super) static DENIES: LazyLock<Regex> =
    pattern!(r"\b(?:no|not|never|without|if|unless|cannot)\b|n't\b");
