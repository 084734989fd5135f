//! The first page: the conversation, the waiting question, and the day at a glance.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Form, Json};
use hushgate_policy::Effect;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::{Section, badge, frame, notice, text};
use crate::console::Console;
use crate::console::board::Now;
use hushgate_gateway::hub::{Answer, Card, Channel, Event, Heard, Question, Wants};

pub(in crate::console) async fn page(State(console): State<Arc<Console>>) -> Markup {
    let takes_requests = console.channels.takes_requests();
    let content = html! {
        h1.unseen { "Now" }
        div.now {
            section.talk aria-labelledby="talk-title" {
                h2 #talk-title { "Conversation" }
                div.scroller tabindex="0" role="log" aria-labelledby="talk-title" { ol #transcript {} }
                div #question aria-live="assertive" {}
                div #reaction role="alert" {}
                div.composer {
                    @if takes_requests {
                        form method="post" action="request" data-into="reaction" data-clears {
                            label.unseen for="request" { "Request" }
                            input #request name="text" required autocomplete="off"
                                placeholder="Ask Hushgate to do something";
                            button.primary { "Send" }
                        }
                    } @else {
                        p.quiet {
                            "Only the console and the API are running. Start " code { "hushgate" }
                            " to make requests."
                        }
                    }
                    form method="post" action="stop" data-into="reaction" { button.danger { "Stop" } }
                }
            }
            div #glances {}
        }
    };
    frame(Section::Now, "Now", content)
}

#[derive(Deserialize)]
pub(in crate::console) struct Seen {
    revision: Option<u64>,
}

/// The parts of a page that change, unless the page has them already.
pub(in crate::console) async fn live(
    State(console): State<Arc<Console>>,
    Query(seen): Query<Seen>,
) -> Response {
    let hub = &console.channels;
    console.presence.renew(hub);
    let now = console.board.now();
    if seen.revision == Some(now.revision) {
        return StatusCode::NO_CONTENT.into_response();
    }
    let transcript: Vec<_> = now
        .transcript
        .iter()
        .filter_map(line)
        .map(|line| line.0)
        .collect();
    let glances =
        html! { @for glance in now.glances.values() { section.panel { (card(glance)) } } };
    Json(json!({
        "revision": now.revision,
        "asking": now.question.is_some(),
        "transcript": transcript,
        "parts": {
            "state": state(&now, hub.takes_requests()).0,
            "question": now.question.as_deref().map(question).unwrap_or_default().0,
            "glances": glances.0,
        },
    }))
    .into_response()
}

fn state(now: &Now, takes_requests: bool) -> Markup {
    html! {
        @if now.question.is_some() { a.state.asking href="now" { "Waiting for your answer" } }
        @else if now.is_working { span.state.working { "Working" } }
        @else { span.state.idle { @if takes_requests { "Ready" } @else { "Serving" } } }
    }
}

fn line(event: &Event) -> Option<Markup> {
    let said = |class: &str, who: &str, words: &str| {
        html! { li class=(class) { span.unseen { (who) ": " } (text(words)) } }
    };
    Some(match event {
        Event::Request(request) => said("you", "You", request.text.expose()),
        Event::Reply(reply) => said("reply", "Hushgate", reply.shown.expose()),
        Event::Failed(reply) => said("reply failed", "Not done", reply.shown.expose()),
        Event::Notice(notice) => said("reply", "Notice", notice.shown.expose()),
        Event::Progress(step) => said("step", "Step", step.expose()),
        Event::Asked(question) => said("step asked", "Question", question.text.shown.expose()),
        Event::Card(list) => html! { li.panel { (card(list)) } },
        Event::Settled {
            answer, channel, ..
        } => {
            let (class, how) = match answer {
                Answer::Approved | Answer::ApprovedForTask => ("step approved", "Approved"),
                Answer::Refused => ("step refused", "Refused"),
                Answer::Words(_) => ("step", "Answered"),
                Answer::Expired | Answer::Unattended => ("step refused", "Not answered"),
                Answer::Stopped => ("step", "Withdrawn"),
            };
            let place = channel.map_or("", |channel| match channel {
                Channel::Terminal => " at the terminal",
                Channel::Voice => " by voice",
                Channel::Console => " in the console",
                Channel::Menu => " in the menu bar",
                Channel::TouchId => " by Touch ID",
                Channel::Schedule => "",
            });
            html! { li class=(class) { (how) (place) } }
        }
        Event::Stop => html! { li.step { "Stop was pressed" } },
        Event::SwitchVoice(_) | Event::Glance(..) | Event::Pause | Event::Dictating(_) => {
            return None;
        }
    })
}

fn card(card: &Card) -> Markup {
    html! {
        h2 { (text(card.title.expose())) }
        ul.lines { @for line in &card.lines { li { (text(line.expose())) } } }
    }
}

/// Nothing here takes the focus, and the script enables the controls only after a moment, so a key
/// or click that was meant for something else can't answer.
fn question(question: &Question) -> Markup {
    let (effects, typed): (&[Effect], _) = match &question.wants {
        Wants::Approval { effects, challenge } => {
            (effects, challenge.map(|_| ("The word", "Approve")))
        }
        Wants::Words => (&[], Some(("Your answer", "Answer"))),
    };
    let details = question.details.shown.expose();
    html! {
        form.question method="post" action="answer" data-into="reaction" aria-labelledby="asked" {
            p.tags { @for effect in effects { (badge("confirm", effect.as_str())) } }
            p #asked { (text(question.text.shown.expose())) }
            @if !details.is_empty() {
                div.excerpt tabindex="0" role="group" aria-label="Details" { (text(details)) }
            }
            input type="hidden" name="question" value=(question.id);
            fieldset disabled {
                @if let Some((label, verb)) = typed {
                    label { (label) " " input name="words" required autocomplete="off"; }
                    button.primary name="choice" value="words" { (verb) }
                } @else if !question.needs_touch_id {
                    button.primary name="choice" value="approve" { "Approve" }
                }
                button name="choice" value="refuse" formnovalidate { "Refuse" }
            }
        }
    }
}

#[derive(Deserialize)]
pub(in crate::console) struct Typed {
    text: String,
}

pub(in crate::console) async fn request(
    State(console): State<Arc<Console>>,
    Form(typed): Form<Typed>,
) -> Response {
    let text = typed.text.trim().to_owned();
    if text.is_empty() {
        return (StatusCode::BAD_REQUEST, notice("type a request first.")).into_response();
    }
    match console.channels.submit(text.into(), Channel::Console) {
        Ok(()) => StatusCode::NO_CONTENT.into_response(),
        Err(why) => (StatusCode::CONFLICT, notice(&why.to_string())).into_response(),
    }
}

#[derive(Deserialize)]
pub(in crate::console) struct Reply {
    question: String,
    choice: Choice,
    #[serde(default)]
    words: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Choice {
    Approve,
    Refuse,
    Words,
}

pub(in crate::console) async fn answer(
    State(console): State<Arc<Console>>,
    Form(reply): Form<Reply>,
) -> Response {
    let attendant = console.channels.attend(Channel::Console);
    let heard = match (reply.question.parse(), reply.choice) {
        (Ok(id), Choice::Approve) => attendant.approve(id),
        (Ok(id), Choice::Refuse) => attendant.refuse(id),
        (Ok(id), Choice::Words) => attendant.reply(id, &reply.words),
        (Err(_), _) => Heard::TooLate,
    };
    let why_not = match &heard {
        Heard::Settled => return StatusCode::NO_CONTENT.into_response(),
        Heard::TooLate => "that question is closed, so this answer did nothing.",
        Heard::AskAgain(prompt) => prompt,
        Heard::Repeat | Heard::Details | Heard::Spell => "the question above still waits.",
    };
    (StatusCode::CONFLICT, notice(why_not)).into_response()
}

pub(in crate::console) async fn stop(State(console): State<Arc<Console>>) -> StatusCode {
    console.channels.stop();
    StatusCode::NO_CONTENT
}
