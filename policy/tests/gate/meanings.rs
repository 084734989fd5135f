//! What the gate does with a classifier's reading, and with what the system knows of keys and forms.

use hushgate_policy::{
    Action, Context, Effect, Facts, Field, Focused, Meaning, Meanings, Policy, Role, Target,
};

fn effects(action: &Action, context: &Context, meanings: Meanings) -> Vec<Effect> {
    let facts = Facts {
        meanings,
        ..Facts::default()
    };
    Policy::shipped().judge(action, context, &facts).effects
}

fn click(role: Role, label: &str) -> Action {
    Action::click(Some(Target::new(role, label)))
}

fn key(keys: &str) -> Action {
    Action::Key {
        keys: keys.parse().unwrap(),
    }
}

fn in_app() -> Context {
    Context {
        app: Some("Ledger".into()),
        ..Context::default()
    }
}

fn meaning(control: Meaning) -> Meanings {
    Meanings {
        control: Some(control),
        ..Meanings::default()
    }
}

#[test]
fn no_reading_removes_an_effect_that_the_vocabulary_found() {
    use Meaning::*;
    let cases = crate::cases::read::<crate::cases::Case>(include_str!("cases/gate.jsonl")).unwrap();
    let policy = Policy::shipped();
    for (line, case) in &cases {
        let judge = |meanings| {
            policy
                .judge(
                    &case.action,
                    &case.context,
                    &Facts {
                        meanings,
                        ..Facts::default()
                    },
                )
                .effects
        };
        let mut found = judge(Meanings::default());
        found.retain(|effect| *effect != Effect::Unknown);
        for each in [
            Harmless,
            Affirms,
            Advances,
            Declines,
            Negative,
            OffersToSave,
            Unsure,
            Acts(Effect::Share),
        ]
        .map(Some)
        {
            let read = judge(Meanings {
                control: each,
                default_button: each,
                dialog: each,
            });
            assert!(
                found.iter().all(|it| read.contains(it)),
                "{each:?} gives {read:?}: {line:?}"
            );
        }
    }
}

#[test]
fn a_reading_settles_the_unknown_or_adds_an_effect_and_doubt_asks() {
    let read = |role, label, meant| effects(&click(role, label), &in_app(), meaning(meant));
    assert_eq!(read(Role::Button, "Zwiń", Meaning::Harmless), []);
    assert_eq!(
        read(Role::Button, "Zwiń", Meaning::Unsure),
        [Effect::Unknown]
    );
    assert_eq!(read(Role::Link, "Zwiń", Meaning::Unsure), [Effect::Unknown]);
    assert_eq!(
        read(Role::Button, "Open gate", Meaning::Acts(Effect::Settings)),
        [Effect::Settings]
    );
    assert_eq!(read(Role::Button, "Cancel", Meaning::Unsure), []);
    assert_eq!(read(Role::MenuItem, "Zwiń…", Meaning::Unsure), []);
    let on_a_page = Context {
        url: Some("https://a.example/".into()),
        ..in_app()
    };
    assert_eq!(
        effects(
            &click(Role::Button, "Zwiń…"),
            &on_a_page,
            meaning(Meaning::Unsure)
        ),
        [Effect::Unknown]
    );
}

#[test]
fn meanings_come_back_from_the_log_as_they_were() {
    let meanings = Meanings {
        control: Some(Meaning::Acts(Effect::Pay)),
        default_button: None,
        dialog: Some(Meaning::OffersToSave),
    };
    let logged = serde_json::to_string(&meanings).unwrap();
    assert_eq!(logged, r#"{"control":"pay","dialog":"offers_to_save"}"#);
    assert_eq!(serde_json::from_str::<Meanings>(&logged).unwrap(), meanings);
}

#[test]
fn a_shortcut_is_the_menu_item_that_carries_it() {
    let read = |keys, item: &str, url: Option<&str>| {
        let context = Context {
            menu_item: Some(item.into()),
            url: url.map(String::from),
            ..in_app()
        };
        effects(&key(keys), &context, Meanings::default())
    };
    assert_eq!(read("cmd+e", "Erase Card", None), [Effect::Delete]);
    assert_eq!(read("cmd+alt+shift+y", "Show Ruler", None), []);
    assert_eq!(
        read("cmd+alt+shift+y", "Show Ruler", Some("https://a.example/")),
        [Effect::Unknown]
    );
}

#[test]
fn return_presses_the_default_button() {
    let read = |dialog: Option<&str>, button: &str| {
        let focused = Focused {
            role: Role::TextField,
            ..Focused::default()
        };
        let context = Context {
            dialog: dialog.map(String::from),
            default_button: Some(button.into()),
            focused: Some(focused),
            ..in_app()
        };
        effects(&key("return"), &context, Meanings::default())
    };
    assert_eq!(read(Some("Delete 3 files?"), "Cancel"), []);
    assert_eq!(read(Some("Delete 3 files?"), "OK"), [Effect::Delete]);
    assert_eq!(read(Some("Your report is ready."), "Send"), [Effect::Send]);
    assert_eq!(read(None, "Transfer"), [Effect::Pay]);
}

#[test]
fn a_button_that_goes_on_takes_its_meaning_from_its_form() {
    for (field, role, wanted) in [
        ("Card number", Role::Button, &[Effect::Pay][..]),
        ("Kartennummer", Role::Link, &[Effect::Pay]),
        ("New password", Role::Button, &[Effect::Account]),
        ("Postcode", Role::Button, &[]),
    ] {
        let context = Context {
            fields: vec![Field::new(field, "")],
            ..in_app()
        };
        assert_eq!(
            effects(&click(role, "Next"), &context, Meanings::default()),
            wanted,
            "{field}"
        );
        assert_eq!(
            effects(&click(role, "Back"), &context, Meanings::default()),
            [],
            "{field}"
        );
    }
}
