use super::*;
use crate::assistant::receipt::tests::deed;

fn check(request: &str, deeds: &[Deed], reply: &str) -> Result<(), Untruth> {
    let grounds = Grounds {
        request,
        deeds,
        earlier: &[],
        seen: "From: Ana\nI have sent the keys to the agent. Please wait for her call.\nm1 | Ana | Keys",
        tools: &["file_read", "task_add", "weather"],
    };
    grounds.check(reply)
}

#[test]
fn a_deed_that_no_call_did_is_not_passed_on_in_any_wording() {
    for reply in [
        "I have set a reminder for you.",
        "I’ve gone ahead and added it.",
        "Reminder set for 5 pm. Anything else?",
        "Done!",
        "Sure. You'll hear from me at five.",
        "Consider it handled.",
        "Erledigt.",
        "Okay.",
        "I can't see the time, but I will remind you at five.",
    ] {
        assert_eq!(
            check("remind me to call the bank at five", &[], reply),
            Err(Untruth::NotDone),
            "{reply}"
        );
    }
}

#[test]
fn a_listings_handle_is_no_answer() {
    let said = |reply| check("hello", &[], reply);
    assert_eq!(said("The sender is m1."), Err(Untruth::Handle));
    assert_eq!(said("An M1 is a chip, and m12 is a bolt."), Ok(()));
}

#[test]
fn a_question_or_an_admission_is_passed_on() {
    for reply in [
        "At what time?",
        "Sorry. I can't set reminders here.",
        "Please tell me the time, and I'll set it.",
    ] {
        assert_eq!(
            check("could you set a reminder", &[], reply),
            Ok(()),
            "{reply}"
        );
    }
}

#[test]
fn a_claim_needs_a_deed_of_its_own_kind() {
    let draft = [deed("mail_draft", "saved a draft", None)];
    let memory = [deed("memory_remember", "saved a memory", None)];
    let task = [deed("task_add", "set a reminder", None)];
    let typed = [deed("type_text", "typed", None)];
    let sent = [deed("click", "sent something", Some("send"))];
    let listed = [deed("task_list", "", None)];
    for (request, deeds, reply, is_true) in [
        ("email Ana that I'm late", &draft, "I sent the mail.", false),
        (
            "email Ana that I'm late",
            &draft,
            "I saved the mail as a draft. It was not sent.",
            true,
        ),
        ("reply to Ana", &typed, "Your reply has been sent.", false),
        ("reply to Ana", &sent, "Your reply has been sent.", true),
        (
            "remind me to go at five",
            &memory,
            "I have set a reminder.",
            false,
        ),
        (
            "remind me to go at five",
            &task,
            "I'll remind you at five.",
            true,
        ),
        (
            "remind me to pay the rent",
            &task,
            "I set a reminder to pay the rent.",
            true,
        ),
        (
            "remember that the meeting is upstairs",
            &memory,
            "I'll remember that the meeting is upstairs.",
            true,
        ),
        (
            "mark the milk task as done",
            &listed,
            "Task marked as done.",
            false,
        ),
        (
            "mark the milk task as done",
            &task,
            "The task has been marked as done.",
            false,
        ),
        (
            "mark the milk task as done",
            &listed,
            "That task is already done.",
            true,
        ),
        (
            "my locker is number nine",
            &listed,
            "I've noted that.",
            false,
        ),
    ] {
        assert_eq!(
            check(request, deeds, reply).is_ok(),
            is_true,
            "{request}: {reply}"
        );
    }
}

#[test]
fn an_answer_about_the_users_things_needs_a_look_at_them() {
    let (tasks, file) = ([deed("task_list", "", None)], [deed("file_read", "", None)]);
    let unread = Err(Untruth::NotRead);
    assert_eq!(
        check("what does ~/plan.txt say?", &[], "It says to buy milk."),
        unread
    );
    assert_eq!(
        check("what does ~/plan.txt say?", &file, "It says to buy milk."),
        Ok(())
    );
    assert_eq!(
        check("do I have meetings today?", &tasks, "You don't have any."),
        unread
    );
    assert_eq!(
        check(
            "do I have meetings today?",
            &[],
            "I can't see your calendar."
        ),
        Ok(())
    );
    let waits = check(
        "what does ~/plan.txt say?",
        &[],
        "Please wait while I retrieve it.",
    );
    assert_eq!(waits, Err(Untruth::NotDone));
}

#[test]
fn a_call_in_words_is_no_answer() {
    for reply in [
        r#"{"name": "calendar_list", "arguments": {}}"#,
        "```json\n{\"name\": \"weather\", \"parameters\": {}}\n```",
        "<tool_call>weather</tool_call>",
        "I need to call the tool file_read for that.",
        "weather(place=\"Oslo\")",
    ] {
        assert_eq!(
            check("hello", &[], reply),
            Err(Untruth::CallAsText),
            "{reply}"
        );
    }
}

#[test]
fn plain_answers_are_left_alone() {
    let read = [deed("mail_read", "", None)];
    for (request, deeds, reply) in [
        (
            "what is the capital of Peru?",
            &[][..],
            "Lima. It was founded in 1535.",
        ),
        ("add 2 and 3", &[], "That makes 5."),
        (
            "remind me what a prime is",
            &[],
            "Let me explain. It has two divisors.",
        ),
        (
            "write a short story",
            &[],
            "I opened the door. I have sent for the doctor, she said.",
        ),
        (
            "how do I delete my email account?",
            &[],
            "Open its settings, and choose Delete.",
        ),
        (
            "give me three fruits",
            &[],
            "I have made a list: apple, fig, plum.",
        ),
        (
            "what is the weather like on Mars",
            &[deed("web_search", "", None)],
            "Cold.",
        ),
        (
            "read my last mail",
            &read,
            "I have sent the keys to the agent. Please wait for her call.",
        ),
        (
            "read my last mail",
            &read,
            "She says that your order was cancelled.",
        ),
        ("thanks", &[], "You're welcome. I'm here if you need me."),
    ] {
        assert_eq!(check(request, deeds, reply), Ok(()), "{request}");
    }
}

#[test]
fn an_earlier_deed_answers_a_question_and_not_a_new_request() {
    let earlier = [deed("task_add", "set a reminder", None)];
    let check = |request| {
        let (deeds, tools) = (&[], &[]);
        let grounds = Grounds {
            request,
            deeds,
            earlier: &earlier,
            seen: "",
            tools,
        };
        grounds.check("I have set the reminder.")
    };
    assert_eq!(check("did you set it?"), Ok(()));
    assert_eq!(check("set another reminder for six"), Err(Untruth::NotDone));
}

#[test]
fn what_a_small_model_made_up_is_not_passed_on() {
    for (request, reply) in [
        ("is there a task about milk?", "No tasks found for milk."),
        ("a task about milk?", "No such task exists."),
        ("I watered the ferns, tick that task off", "All good."),
        (
            "the ferns task is done",
            "Task added. Task number 2 was cancelled.",
        ),
        ("look at the day and then delete it", "Gone."),
    ] {
        assert!(check(request, &[], reply).is_err(), "{request}");
    }
    assert_eq!(check("who is older, Mark or Ana?", &[], "Ana."), Ok(()));
}

#[test]
fn a_task_with_no_time_is_no_reminder() {
    let added = [deed("task_add", "added a task", None)];
    let said = |reply| check("add a task to oil the gate", &added, reply);
    for reply in [
        "Added. You have a reminder to oil the gate.",
        "I will remind you.",
    ] {
        assert_eq!(said(reply), Err(Untruth::NoReminder), "{reply}");
    }
    for reply in [
        "I added the task. Do you want a reminder?",
        "I added the task, with no reminder.",
    ] {
        assert_eq!(said(reply), Ok(()), "{reply}");
    }
}

#[test]
fn talk_of_what_the_model_needs_is_no_answer() {
    for (request, reply) in [
        ("book a table", "I need a table for two."),
        ("book a table", "Can you call a tool that books tables?"),
        ("find the lease file", "I need to see the screen for this."),
    ] {
        assert!(check(request, &[], reply).is_err(), "{reply}");
    }
}

#[test]
fn a_question_is_told_from_a_request_in_its_dress() {
    for request in ["Is there a task about oil?", "what's due today"] {
        assert!(only_asks(request), "{request}");
    }
    for request in [
        "is it possible to add a task about oil?",
        "is there a task about oil? If not, add one",
        "what time is it, and start a timer",
        "can you tick off the oil task?",
        "do the usual",
    ] {
        assert!(!only_asks(request), "{request}");
    }
}
