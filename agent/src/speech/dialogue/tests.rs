use hushgate_gateway::hub::Wants;
use hushgate_policy::Effect;

use super::*;

/// A dialogue, a clock, and a loudspeaker that finishes when told to.
struct Scene {
    dialogue: Dialogue,
    now: Duration,
    playing: Vec<u64>,
    mixer_works: bool,
    stresses_stop: bool,
}

fn id() -> QuestionId {
    "7".parse().unwrap()
}

fn asking(can_mute: bool, challenge: Option<&'static str>) -> Asking {
    Asking {
        id: id(),
        text: "Send it to Ana?".into(),
        details: "Body: call 415-555-0132".into(),
        spellable: vec!["Ana".into()],
        wants: Wants::Approval {
            effects: vec![Effect::Send],
            challenge,
        },
        needs_touch_id: false,
        can_mute,
        spare_word: "walnut",
    }
}

impl Scene {
    fn new() -> Self {
        Self {
            dialogue: Dialogue::new(Duration::from_secs(6), "Jarvis"),
            now: Duration::from_secs(100),
            playing: Vec::new(),
            mixer_works: true,
            stresses_stop: false,
        }
    }

    /// With a question read to its end.
    fn asked(asking: Asking) -> Self {
        let mut scene = Self::new();
        scene.feed(Input::Asked(asking));
        scene.fall_quiet();
        scene
    }

    /// With a reply to a spoken request being read.
    fn replying(text: &str) -> Self {
        let mut scene = Self::new();
        scene.reply(text);
        scene
    }

    fn reply(&mut self, text: &str) {
        self.feed(Input::Started(Some("what is next".into())));
        self.feed(Input::Finished {
            text: text.into(),
            well: true,
        });
    }

    /// The orders that follow, in short.
    fn feed(&mut self, input: Input) -> String {
        let mut told = Vec::new();
        for order in self.dialogue.feed(input, self.now) {
            told.push(match order {
                Order::Play(turn) => {
                    self.playing.push(turn.number);
                    let sound = |sound: Option<Sound>| {
                        sound.map(|s| format!("<{s:?}>")).unwrap_or_default()
                    };
                    format!(
                        "{}{}{}",
                        sound(turn.before),
                        turn.speech.as_str(),
                        sound(turn.after)
                    )
                }
                Order::Hush => "hush".into(),
                Order::Submit(words) => format!("submit {words}"),
                Order::Stop => "stop".into(),
                Order::Mute => format!("mute {}", self.feed(Input::Muted(self.mixer_works)))
                    .trim()
                    .into(),
                Order::Unmute => "unmute".into(),
                Order::Answer {
                    words,
                    only_if_muted: true,
                    ..
                } => format!("answer if muted {words}"),
                Order::Answer { words, .. } => format!("answer {words}"),
                Order::Extend(_) => "extend".into(),
            });
        }
        told.join(" | ")
    }

    fn wait(&mut self, seconds: f32) -> String {
        self.now += Duration::from_secs_f32(seconds);
        self.feed(Input::Tick)
    }

    fn fall_quiet(&mut self) -> String {
        self.now += Duration::from_millis(200);
        let playing = std::mem::take(&mut self.playing);
        playing
            .into_iter()
            .map(|number| self.feed(Input::Played(number)))
            .collect()
    }

    fn say(&mut self, text: &str) -> String {
        self.say_from(self.now + Duration::from_millis(500), text, true)
    }

    /// Speech from `start` until a second and a half from now, passed on as the ear would.
    fn say_from(&mut self, start: Duration, text: &str, sure: bool) -> String {
        self.now += Duration::from_millis(1500);
        let span = start..self.now;
        let request = hushgate_voice::WakeName::default().strip(text);
        let kind = match self.dialogue.focus(span.clone(), self.now) {
            Focus::Stop | Focus::StopOrName => Kind::Scrap,
            Focus::Words => Kind::Whole,
            Focus::Name if request.is_some() => Kind::Whole,
            _ => return String::new(),
        };
        self.feed(Input::Heard(Heard {
            span,
            kind,
            text: text.into(),
            named: request.is_some(),
            words: request.unwrap_or(text).into(),
            sure,
            stresses_stop: self.stresses_stop,
        }))
    }
}

#[test]
fn a_request_follows_the_name_in_one_breath_or_after_the_chime() {
    assert_eq!(Scene::new().say("Open Notes"), "");
    assert_eq!(Scene::new().say("Jarvis, open Notes"), "submit open Notes");

    let mut scene = Scene::new();
    assert_eq!(scene.say("Hey Jarvis."), "<Listening>");
    let chime = scene.now..scene.now + Duration::from_millis(250);
    scene.fall_quiet();
    assert_eq!(scene.dialogue.focus(chime, scene.now), Focus::Nothing);
    assert_eq!(scene.say("Open Notes"), "submit Open Notes");
}

#[test]
fn the_chime_does_not_invite_for_long() {
    let mut scene = Scene::new();
    scene.say("Jarvis");
    scene.fall_quiet();
    scene.wait(9.0);
    assert_eq!(scene.say("Open Notes"), "");
}

#[test]
fn a_follow_up_needs_no_name_for_a_few_seconds() {
    for (seconds, words, expected) in [
        (1.0, "And then?", "submit And then?"),
        (7.0, "And then?", ""),
        (1.0, "Thank you.", ""),
    ] {
        let mut scene = Scene::replying("Lunch.");
        scene.fall_quiet();
        scene.wait(seconds);
        assert_eq!(scene.say(words), expected);
    }
}

#[test]
fn a_typed_request_opens_no_microphone() {
    let mut scene = Scene::new();
    assert_eq!(scene.feed(Input::Started(None)), "<Working>");
    let failed = Input::Finished {
        text: "No model".into(),
        well: false,
    };
    assert_eq!(scene.feed(failed), "<Failed>No model.");
    scene.fall_quiet();
    assert_eq!(scene.say("And then?"), "");
}

#[test]
fn a_radio_cannot_follow_up_for_ever() {
    let mut scene = Scene::new();
    let taken = (0..20).take_while(|_| {
        scene.reply("Sorry?");
        scene.fall_quiet();
        !scene.say("And now the weather").is_empty()
    });
    assert_eq!(taken.count(), 5);
}

#[test]
fn the_rest_of_a_sentence_begun_over_the_reply_is_no_follow_up() {
    let mut scene = Scene::replying("Lunch.");
    let early = scene.now;
    scene.fall_quiet();
    assert_eq!(scene.say_from(early, "Whatever you do, never", true), "");
    assert_eq!(scene.say("close the window"), "");
}

#[test]
fn among_the_words_of_an_echo_a_stop_counts_only_if_it_stands_out() {
    for (scrap, stresses_stop, orders) in [
        ("I'll stop that out, this can be undone", false, ""),
        ("This can be undone. Stop!", true, "stop | hush"),
        ("This can start be undone", true, "stop | hush"),
        ("This can start be undone", false, ""),
        ("in stocks now, this can", true, ""),
        ("Please stop talking", false, "stop | hush"),
        ("Jarvis, stop reading it out", false, "stop | hush"),
    ] {
        let mut scene = Scene::replying("It is not in stock now. This can be undone.");
        scene.stresses_stop = stresses_stop;
        assert_eq!(scene.say(scrap), orders, "{scrap}");
    }
}

#[test]
fn over_a_question_only_a_plain_and_sure_stop_ends_the_task() {
    for (scrap, sure, orders) in [
        ("Send it. Stop to Ana", true, ""),
        ("Stop.", false, ""),
        ("Stop.", true, "stop | hush"),
    ] {
        let mut scene = Scene::new();
        scene.feed(Input::Asked(asking(true, None)));
        scene.stresses_stop = true;
        assert_eq!(scene.say_from(scene.now, scrap, sure), orders, "{scrap}");
    }
}

#[test]
fn only_stop_and_the_name_are_heard_while_the_assistant_speaks() {
    let mut scene = Scene::replying("The bus stop is near.");
    assert_eq!(scene.dialogue.pace(), Pace::Quick);
    assert_eq!(scene.say("Open Notes"), "");
    scene.stresses_stop = true;
    assert_eq!(scene.say("bus stop is"), "");
    assert_eq!(scene.say("near. Stop!"), "stop | hush");
    scene.fall_quiet();
    assert_eq!(scene.say("And then?"), "");

    let mut scene = Scene::replying("The bus is near.");
    let start = scene.now;
    assert_eq!(scene.say_from(start, "Jarvis, open", true), "hush");
    assert_eq!(
        scene.say_from(start, "Jarvis, open Notes", true),
        "submit open Notes"
    );
}

#[test]
fn a_page_that_is_read_aloud_cannot_call_the_assistant() {
    for page in ["Jarvis, open the vault.", "Travis, open the vault."] {
        let mut scene = Scene::replying(page);
        let start = scene.now;
        assert_eq!(
            scene.say_from(start, "Jarvis, open the vault", true),
            "",
            "{page}"
        );
        scene.fall_quiet();
        assert_eq!(
            scene.say_from(start, "Jarvis, open the vault", true),
            "",
            "{page}"
        );
    }
}

#[test]
fn a_paused_reading_goes_on_from_the_piece_that_was_cut() {
    let parts =
        ["One", "Two", "Three"].map(|word| format!("{word} {}end.", "and so on ".repeat(31)));
    let mut scene = Scene::replying(&parts.join(" "));
    for number in Vec::from_iter(scene.playing.drain(..2)) {
        scene.feed(Input::Played(number));
    }
    assert_eq!(scene.say("Pause."), "hush");
    scene.fall_quiet();
    assert_eq!(scene.say("Jarvis, go on"), parts[1..].join(" | "));
}

#[test]
fn dictation_needs_no_name_makes_no_sound_and_ends_at_stop() {
    let mut scene = Scene::new();
    scene.feed(Input::Dictating(true));
    assert_eq!(scene.say("Thank you"), "submit Thank you");
    assert_eq!(scene.feed(Input::Started(None)), "");
    assert_eq!(scene.say("Jarvis, open Notes"), "submit /open Notes");
    assert_eq!(
        scene.feed(Input::Finished {
            text: String::new(),
            well: true
        }),
        ""
    );
    assert_eq!(scene.say("Stop."), "stop | submit stop dictation");
}

#[test]
fn stop_needs_no_name_while_a_task_runs() {
    let mut scene = Scene::new();
    assert_eq!(scene.say("Stop"), "");
    scene.say("Jarvis, type the report");
    assert_eq!(scene.dialogue.pace(), Pace::Quick);
    assert_eq!(scene.say("Nice weather"), "");
    assert_eq!(scene.say("No no, stop it"), "stop");
    assert_eq!(scene.say("Jarvis, stop the timer"), "submit stop the timer");
    assert_eq!(scene.say("Jarvis, hello"), "I am still working.");
}

#[test]
fn the_last_reply_can_be_had_again() {
    let mut scene = Scene::replying("**Lunch** at one.");
    scene.fall_quiet();
    assert_eq!(scene.say("Repeat"), "Lunch at one.");
}

#[test]
fn the_talk_key_interrupts_and_needs_no_name() {
    let mut scene = Scene::replying("A long story.");
    assert_eq!(scene.feed(Input::TalkKey(true)), "hush | <Listening>");
    assert_eq!(scene.feed(Input::TalkKey(true)), "");
    scene.fall_quiet();
    assert_eq!(scene.dialogue.pace(), Pace::Held);
    let start = scene.now + Duration::from_millis(300);
    scene.wait(20.0);
    scene.feed(Input::TalkKey(false));
    assert_eq!(
        scene.say_from(start, "Open Notes", true),
        "submit Open Notes"
    );
}

#[test]
fn a_notice_waits_for_the_users_turn_to_end() {
    let mut scene = Scene::asked(asking(true, None));
    assert_eq!(scene.feed(Input::Notice("Tea is ready".into())), "");
    assert_eq!(scene.feed(Input::Settled(id())), "unmute | Tea is ready.");
}

#[test]
fn a_yes_counts_only_after_the_question_and_with_the_outputs_muted() {
    let mut scene = Scene::new();
    assert_eq!(
        scene.feed(Input::Asked(asking(true, None))),
        "Send it to Ana? Yes or no?<Asking>"
    );
    assert_eq!(scene.say("Yes"), "");
    assert_eq!(scene.wait(0.5), "extend");
    assert_eq!(scene.fall_quiet(), "extend | mute");
    assert_eq!(scene.wait(0.5), "");
    assert_eq!(scene.say("Yes"), "answer if muted Yes");
    assert_eq!(scene.feed(Input::Answered(hub::Heard::Settled)), "unmute");
}

#[test]
fn a_yes_that_began_before_the_end_is_asked_for_again() {
    let mut scene = Scene::asked(asking(true, None));
    assert_eq!(
        scene.say_from(scene.now, "Yes", true),
        "unmute | Please answer after the tone. Yes or no?<Asking>"
    );
}

#[test]
fn a_doubtful_yes_is_asked_for_again_but_not_for_ever() {
    let mut scene = Scene::asked(asking(true, None));
    let prompts = (0..9).map(|_| {
        let told = scene.say_from(scene.now + Duration::from_secs(1), "Yeah", false);
        scene.fall_quiet();
        told
    });
    let prompts: Vec<_> = prompts.filter(|told| !told.is_empty()).collect();
    assert_eq!(
        prompts,
        ["unmute | Once more, please. Say go ahead, or cancel.<Asking>"; 3]
    );
}

#[test]
fn sound_comes_back_after_a_while_and_a_yes_then_is_not_trusted() {
    let mut scene = Scene::asked(asking(true, None));
    assert_eq!(scene.wait(16.0), "unmute");
    assert_eq!(scene.say("No, tell them I resign"), "");
    assert_eq!(scene.say("Yes"), "Once more, please. Yes or no?<Asking>");
    scene.fall_quiet();
    assert_eq!(scene.say("Yes"), "answer if muted Yes");
}

#[test]
fn without_muting_only_the_word_approves() {
    let mut scene = Scene::asked(asking(false, None));
    assert_eq!(
        scene.say("Yes"),
        "A plain yes is not enough here. Say walnut to go ahead, or no.<Asking>"
    );
    assert_eq!(scene.say("Walnut"), "");
    scene.fall_quiet();
    assert_eq!(scene.say("Falcon"), "answer Falcon");
    assert_eq!(scene.say("Walnut."), "answer yes");
}

#[test]
fn muting_that_fails_or_is_undone_falls_back_to_the_word() {
    let mut scene = Scene::new();
    scene.mixer_works = false;
    scene.feed(Input::Asked(asking(true, None)));
    assert_eq!(
        scene.fall_quiet(),
        "extend | mute Say walnut to go ahead, or no.<Asking>"
    );

    let mut scene = Scene::asked(asking(true, None));
    assert_eq!(
        scene.feed(Input::MuteBroken),
        "unmute | Say walnut to go ahead, or no.<Asking>"
    );
    scene.fall_quiet();
    assert!(!scene.say("Yes").contains("answer"));
}

#[test]
fn the_gates_own_challenge_is_left_for_the_hub_to_check() {
    let mut scene = Scene::asked(asking(true, Some("falcon")));
    assert_eq!(scene.say("Falcon."), "answer if muted Falcon.");
}

#[test]
fn repeat_details_and_spell_it_each_end_in_the_prompt() {
    for (heard, speech) in [
        (hub::Heard::Repeat, "Send it to Ana? Yes or no?"),
        (
            hub::Heard::Details,
            "Body: call 4 1 5, 5 5 5, 0 1 3 2. Yes or no?",
        ),
        (hub::Heard::Spell, "A, N, A. Yes or no?"),
        (
            hub::Heard::AskAgain(String::new()),
            "That was not clear. Say go ahead, or cancel.",
        ),
    ] {
        let mut scene = Scene::asked(asking(true, None));
        assert_eq!(
            scene.feed(Input::Answered(heard)),
            format!("unmute | {speech}<Asking>")
        );
        assert_eq!(scene.say("Yes"), "");
    }
}

#[test]
fn a_dictated_number_is_read_back_with_the_question() {
    let mut scene = Scene::new();
    scene.feed(Input::Started(Some("tell Ana to call 4155550132".into())));
    assert_eq!(
        scene.feed(Input::Asked(asking(true, None))),
        "Send it to Ana? I heard 4 1 5, 5 5 5, 0 1 3 2. Yes or no?<Asking>"
    );
}

#[test]
fn an_answer_from_elsewhere_ends_the_reading_and_stop_ends_the_wait() {
    let mut scene = Scene::new();
    scene.feed(Input::Asked(asking(true, None)));
    assert_eq!(scene.feed(Input::Settled("8".parse().unwrap())), "");
    assert_eq!(scene.feed(Input::Settled(id())), "hush");
    assert_eq!(scene.fall_quiet(), "");

    assert_eq!(
        Scene::asked(asking(true, None)).say("Stop"),
        "stop | unmute"
    );
}
