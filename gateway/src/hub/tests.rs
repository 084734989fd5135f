use hushgate_policy::Effect;
use tokio::task::JoinHandle;

use super::*;

const ID: QuestionId = QuestionId(7);

fn question(challenge: Option<&'static str>) -> Question {
    Question {
        id: ID,
        text: Utterance::open("Send it?"),
        details: Utterance::open("Click Send in Mail"),
        spellable: Vec::new(),
        needs_touch_id: false,
        wants: Wants::Approval {
            effects: vec![Effect::Send],
            challenge,
        },
    }
}

fn patient_hub() -> Channels {
    Channels::new(Duration::from_secs(600))
}

async fn asking(hub: &Channels, question: Question) -> JoinHandle<(Answer, Option<Channel>)> {
    let mut events = hub.subscribe();
    let asker = hub.hub();
    let asked = tokio::spawn(async move { asker.ask(question, &asker.stop_signal()).await });
    assert!(matches!(events.recv().await, Some(Event::Asked(_))));
    asked
}

#[tokio::test]
async fn the_first_answer_counts_and_works_once() {
    let hub = patient_hub();
    let (terminal, console) = (hub.attend(Channel::Terminal), hub.attend(Channel::Console));
    let asked = asking(&hub, question(None)).await;
    assert_eq!(console.approve(QuestionId(8)), Heard::TooLate);
    assert_eq!(terminal.reply(ID, "no"), Heard::Settled);
    assert_eq!(console.approve(ID), Heard::TooLate);
    let answer = asked.await.unwrap();
    assert!(matches!(answer, (Answer::Refused, Some(Channel::Terminal))));
}

#[tokio::test]
async fn an_unclear_reply_is_asked_again_once() {
    let hub = patient_hub();
    let voice = hub.attend(Channel::Voice);
    let asked = asking(&hub, question(None)).await;
    assert!(matches!(voice.reply(ID, "purple"), Heard::AskAgain(_)));
    assert_eq!(voice.reply(ID, "repeat"), Heard::Repeat);
    assert_eq!(voice.reply(ID, "purple"), Heard::Settled);
    assert!(matches!(asked.await.unwrap().0, Answer::Refused));
}

#[tokio::test]
async fn a_challenge_takes_its_word_and_not_yes() {
    let hub = patient_hub();
    let console = hub.attend(Channel::Console);
    let asked = asking(&hub, question(Some("walnut"))).await;
    assert!(matches!(console.approve(ID), Heard::AskAgain(prompt) if prompt.contains("walnut")));
    assert_eq!(console.reply(ID, "Walnut."), Heard::Settled);
    assert!(matches!(asked.await.unwrap().0, Answer::Approved));
}

#[tokio::test]
async fn silence_nobody_and_stop_are_told_apart() {
    let hub = Channels::new(Duration::from_millis(5));
    let nobody = hub.ask(question(None), &hub.stop_signal()).await;
    assert!(matches!(nobody, (Answer::Unattended, None)));

    let _terminal = hub.attend(Channel::Terminal);
    let silence = hub.ask(question(None), &hub.stop_signal()).await;
    assert!(matches!(silence, (Answer::Expired, None)));

    let hub = patient_hub();
    let _terminal = hub.attend(Channel::Terminal);
    let asked = asking(&hub, question(None)).await;
    hub.stop();
    assert!(matches!(asked.await.unwrap(), (Answer::Stopped, None)));
}

#[tokio::test]
async fn a_question_goes_with_its_asker() {
    let hub = patient_hub();
    let terminal = hub.attend(Channel::Terminal);
    let asked = asking(&hub, question(None)).await;
    asked.abort();
    assert!(asked.await.is_err());
    assert_eq!(terminal.approve(ID), Heard::TooLate);
}

#[tokio::test]
async fn stop_ends_waiting_requests_but_not_later_ones() {
    let hub = patient_hub();
    let submit = || hub.submit(String::from("open Notes").into(), Channel::Voice);
    assert_eq!(submit(), Err(NotTaken::NoAssistant));
    let mut requests = hub.take_requests();
    submit().unwrap();
    hub.stop();
    submit().unwrap();
    assert!(requests.recv().await.unwrap().stopped());
    assert!(!requests.recv().await.unwrap().stopped());
}

#[tokio::test]
async fn only_the_sensor_approves_what_demands_touch_id() {
    let demanding = || Question {
        needs_touch_id: true,
        ..question(None)
    };
    let hub = patient_hub();
    let terminal = hub.attend(Channel::Terminal);
    assert!(matches!(
        hub.ask(demanding(), &hub.stop_signal()).await,
        (Answer::Unattended, None)
    ));

    let sensor = hub.attend(Channel::TouchId);
    let asked = asking(&hub, demanding()).await;
    assert!(matches!(terminal.approve(ID), Heard::AskAgain(_)));
    assert_eq!(sensor.approve(ID), Heard::Settled);
    assert!(matches!(
        asked.await.unwrap(),
        (Answer::Approved, Some(Channel::TouchId))
    ));

    // A sensor alone prompts for nothing else, so nobody would know of the question.
    drop(terminal);
    assert!(matches!(
        hub.ask(question(None), &hub.stop_signal()).await,
        (Answer::Unattended, None)
    ));
}
