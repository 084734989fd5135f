//! The menu-bar item. It has no plain yes, since keys can operate a menu.

use std::sync::{Arc, mpsc};

use hushgate_desktop::{Menu, MenuBarItem, MenuItem, TouchId};
use hushgate_gateway::Home;
use hushgate_gateway::hub::{Channel, Channels, Event, Question, Wants};

use super::{Settings, touch_id};
use crate::speech::Mute;

/// A menu does not wrap its lines.
const LINE: usize = 60;

#[derive(Clone, Copy)]
enum Choice {
    TouchId,
    Refuse,
    Stop,
    Mute,
    Console,
}

const CHOICES: [Choice; 5] = [
    Choice::TouchId,
    Choice::Refuse,
    Choice::Stop,
    Choice::Mute,
    Choice::Console,
];

enum Input {
    News(Event),
    Chosen(Choice),
}

#[derive(Default)]
struct State {
    is_working: bool,
    /// `None` where the voice is off.
    is_muted: Option<bool>,
    has_sensor: bool,
    question: Option<(String, bool)>,
}

/// Shows the item for as long as the process runs.
pub(crate) fn attach_menu(
    hub: &Channels,
    settings: &Settings,
    mute: Option<Mute>,
    home: Home,
    port: u16,
) {
    let (inputs, received) = mpsc::channel();
    let (chosen, hub) = (inputs.clone(), hub.clone());
    let choose = move |number: usize| {
        drop(
            CHOICES
                .get(number)
                .map(|choice| chosen.send(Input::Chosen(*choice))),
        )
    };
    let Some(item) = settings
        .menu_bar
        .then(|| MenuBarItem::add(choose))
        .flatten()
    else {
        return;
    };
    let mut events = hub.subscribe();
    tokio::spawn(async move {
        while events
            .recv()
            .await
            .is_some_and(|event| inputs.send(Input::News(event)).is_ok())
        {}
    });
    std::thread::spawn(move || {
        let attendant = hub.attend(Channel::Menu);
        let mut state = State {
            is_muted: mute.as_ref().map(|_| false),
            ..State::default()
        };
        let (mut question, mut prompt) = (None::<Arc<Question>>, None);
        item.show(&state.menu());
        for input in received {
            let before = state.menu();
            match input {
                Input::News(Event::Request(_)) => state.is_working = true,
                Input::News(Event::Reply(_) | Event::Failed(_)) => state.is_working = false,
                Input::News(Event::Asked(asked)) => {
                    (question, state.has_sensor) = (Some(asked), TouchId::is_ready())
                }
                Input::News(Event::Settled { .. }) => drop((question.take(), prompt.take())),
                Input::News(_) => {}
                Input::Chosen(Choice::TouchId) => {
                    prompt = question.as_ref().and_then(|it| touch_id::prompt(&hub, it))
                }
                Input::Chosen(Choice::Refuse) => {
                    drop(question.as_ref().map(|it| attendant.refuse(it.id)))
                }
                Input::Chosen(Choice::Stop) => hub.stop(),
                Input::Chosen(Choice::Mute) => state.is_muted = mute.as_ref().map(Mute::toggle),
                Input::Chosen(Choice::Console) => open_console(&hub, home.clone(), port),
            }
            // Whoever is at the screen can read it, as whoever is in the room can hear it.
            state.question = question
                .as_ref()
                .map(|it| (it.text.spoken.expose().to_owned(), it.wants != Wants::Words));
            if state.menu() != before {
                item.show(&state.menu());
            }
        }
    });
}

fn open_console(hub: &Channels, home: Home, port: u16) {
    let hub = hub.clone();
    std::thread::spawn(move || {
        if let Err(error) = crate::visit::invite(&home, port, false) {
            hub.publish(Event::Notice(hushgate_gateway::hub::Utterance::open(
                format!("The console did not open: {error:#}."),
            )));
        }
    });
}

impl State {
    fn menu(&self) -> Menu {
        let (symbol, doing) = match (&self.question, self.is_working, self.is_muted) {
            (Some(_), ..) => ("questionmark.bubble.fill", "asking"),
            (None, true, _) => ("ellipsis.circle.fill", "working"),
            (None, false, Some(false)) => ("mic", "listening"),
            (None, false, Some(true)) => ("mic.slash", "muted"),
            (None, false, None) => ("keyboard", "ready"),
        };
        let label = format!("Hushgate is {doing}");
        let line = |title: &str, choice: Option<Choice>| MenuItem {
            title: title.to_owned(),
            choice: choice.map(|it| it as usize),
        };
        let mut items = vec![line(&label, None)];
        if let Some((text, takes_a_yes)) = &self.question {
            items.extend(wrapped(text).iter().map(|text| line(text, None)));
            items.extend(
                (*takes_a_yes && self.has_sensor)
                    .then(|| line("Approve with Touch ID…", Some(Choice::TouchId))),
            );
            items.extend([
                line("Answer in the Console", Some(Choice::Console)),
                line("Refuse", Some(Choice::Refuse)),
            ]);
        }
        items.push(line("Stop", Some(Choice::Stop)));
        items
            .extend(self.is_muted.map(|is_muted| {
                line(if is_muted { "Unmute" } else { "Mute" }, Some(Choice::Mute))
            }));
        items.push(line("Open the Console", Some(Choice::Console)));
        Menu {
            symbol,
            label,
            items,
        }
    }
}

fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines
            .last_mut()
            .filter(|line| line.len() + word.len() < LINE)
        {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_menu_says_the_state_and_the_whole_question_and_has_no_plain_yes() {
        let mut state = State {
            is_muted: Some(false),
            ..State::default()
        };
        assert_eq!(state.menu().label, "Hushgate is listening");
        state.is_working = true;
        assert_eq!(state.menu().label, "Hushgate is working");
        let question = "Shall I send the mail “The lease for the second floor” to ana@example.com and li@example.com?";
        (state.question, state.has_sensor) = (Some((question.into(), true)), true);
        let (read, chosen): (Vec<_>, Vec<_>) = state
            .menu()
            .items
            .into_iter()
            .partition(|item| item.choice.is_none());
        let titles = |items: Vec<MenuItem>, between| {
            Vec::from_iter(items.into_iter().map(|item| item.title)).join(between)
        };
        assert_eq!(titles(read, " "), format!("Hushgate is asking {question}"));
        assert_eq!(
            titles(chosen, "|"),
            "Approve with Touch ID…|Answer in the Console|Refuse|Stop|Mute|Open the Console"
        );
        assert!(
            CHOICES
                .iter()
                .enumerate()
                .all(|(number, choice)| *choice as usize == number)
        );
    }
}
