use hushgate_policy::Effect::{Delete, Pay, Send};
use hushgate_policy::{Reply, challenge_word, read_reply};

#[test]
fn nothing_but_an_approval_is_a_yes_and_nearly_every_approval_is() {
    let [refusals, approvals] = crate::cases::replies(include_str!("cases/replies.jsonl")).unwrap();
    assert!(refusals.wrong.is_empty(), "{refusals}");
    assert!(
        approvals.wrong.len() * 100 <= approvals.cases * 5,
        "{approvals}"
    );
}

#[test]
fn each_kind_of_reply_is_told_apart() {
    for (reply, expected) in [
        ("I’d rather you didn’t do it", Reply::No),
        ("No, don't send it", Reply::No),
        ("no, thanks", Reply::No),
        ("okay, and who is copied on it", Reply::Unclear),
        ("you have my blessing", Reply::Unclear),
        ("yes, but wait", Reply::Unclear),
        ("no send it", Reply::Unclear),
        ("", Reply::Unclear),
        (
            "No, say ten minutes.",
            Reply::Correction("say ten minutes.".into()),
        ),
        (
            "no, tell her I'm not coming",
            Reply::Correction("tell her I'm not coming".into()),
        ),
        ("yes, for this task", Reply::YesForTask),
        ("Say that again?", Reply::Repeat),
        ("read it back please", Reply::Details),
        ("spell it", Reply::Spell),
    ] {
        assert_eq!(read_reply(reply, &[Send], None), expected, "{reply:?}");
    }
}

#[test]
fn a_verb_approves_only_its_own_effect() {
    assert_eq!(read_reply("delete it", &[Delete], None), Reply::Yes);
    assert_eq!(read_reply("delete it", &[Send], None), Reply::Unclear);
    assert_eq!(read_reply("yes, send it", &[Delete], None), Reply::Unclear);
}

#[test]
fn a_challenge_takes_its_word_and_no_other() {
    for word in (0..100).map(challenge_word) {
        assert_eq!(
            read_reply(
                &format!("Yes, {}.", word.to_uppercase()),
                &[Pay],
                Some(word)
            ),
            Reply::Yes
        );
        assert_eq!(read_reply(word, &[Pay], None), Reply::Unclear);
    }
    for reply in [
        "yes",
        "pay it",
        "always",
        "lemon",
        "tiger?",
        "not tiger",
        "no, tiger",
        "tiger lemon",
    ] {
        assert!(
            !matches!(
                read_reply(reply, &[Pay], Some("tiger")),
                Reply::Yes | Reply::YesForTask
            ),
            "{reply}"
        );
    }
}
