use hushgate_policy::Role;

use hushgate_policy::Focused;

use super::*;
use crate::fake::{Fake, window};
use crate::{Area, WindowId};

const AT: Point = Point { x: 10.0, y: 10.0 };

/// Performs `action` on window 1, where an element of this role has the focus.
fn perform(fake: &Fake, action: Action, role: Role, stopped: &dyn Fn() -> bool) -> Result<()> {
    let focused = Focused {
        role,
        ..Focused::default()
    };
    let order = Order {
        action: &action,
        context: &Context {
            focused: Some(focused),
            ..Context::default()
        },
        aim: &Aim {
            window: Some(WindowId(1)),
            at: Some(AT),
            to: Some(Point { x: 50.0, y: 10.0 }),
        },
        stopped,
    };
    order.perform(fake)
}

fn typing(text: &str) -> Action {
    Action::TypeText { text: text.into() }
}

fn chord(text: &str) -> Input {
    Input::Chord(text.parse().unwrap())
}

#[test]
fn tabs_and_line_ends_in_a_field_are_keys() {
    let fake = Fake::default();
    perform(&fake, typing("a\té\r\n"), Role::TextField, &|| false).unwrap();
    let (a, e) = (Input::Char('a'), Input::Char('é'));
    assert_eq!(*fake.sent.borrow(), [a, chord("tab"), e, chord("return")]);
}

#[test]
fn a_stop_halts_typing_before_the_next_key() {
    let fake = Fake::default();
    let stopped = || fake.sent.borrow().len() >= 3;
    let outcome = perform(&fake, typing("abcdef"), Role::TextField, &stopped);
    assert!(matches!(outcome, Err(Error::Stopped)));
    assert_eq!(fake.sent.borrow().len(), 3);
}

#[test]
fn no_key_follows_another_window_coming_to_the_front() {
    let fake = Fake::default();
    let steal_focus = || {
        if fake.sent.borrow().len() == 2 {
            fake.active.set(WindowId(2));
        }
        false
    };
    let outcome = perform(&fake, typing("abcdef"), Role::TextField, &steal_focus);
    assert!(matches!(outcome, Err(Error::FocusMoved)));
    assert_eq!(fake.sent.borrow().len(), 2);
}

#[test]
fn no_key_is_sent_while_the_user_holds_a_modifier() {
    let fake = Fake::default();
    fake.modifier_held.set(true);
    let outcome = perform(&fake, typing("w"), Role::TextField, &|| false);
    assert!(matches!(outcome, Err(Error::KeysHeld)));
    assert!(fake.sent.borrow().is_empty());
}

#[test]
fn control_characters_are_refused_before_anything_is_typed() {
    let fake = Fake::default();
    let outcome = perform(&fake, typing("ab\u{4}"), Role::Terminal, &|| false);
    assert!(matches!(outcome, Err(Error::Unfit(_))));
    assert!(fake.sent.borrow().is_empty());
}

#[test]
fn code_is_pasted_and_the_clipboard_is_put_back() {
    let fake = Fake::default();
    fake.add(None, Role::Other, "");
    let editor = fake.add(Some(0), Role::TextArea, "Code");
    fake.edit(editor, |node| node.focused = true);
    fake.set_clipboard("the user's").unwrap();
    perform(&fake, typing("if a:\n  b\n"), Role::TextArea, &|| false).unwrap();
    assert_eq!(fake.nodes.borrow()[editor].value, "if a:\n  b\n");
    assert_eq!(*fake.sent.borrow(), [chord("cmd+v")]);
    assert_eq!(fake.clipboard().as_deref(), Some("the user's"));
}

#[test]
fn a_paste_that_is_not_seen_to_arrive_still_gives_the_clipboard_back() {
    let fake = Fake::default();
    fake.set_clipboard("the user's").unwrap();
    perform(&fake, typing("a\nb"), Role::TextArea, &|| false).unwrap();
    assert_eq!(fake.clipboard().as_deref(), Some("the user's"));
}

#[test]
fn a_paste_into_a_page_that_is_all_editor_is_seen_in_its_text() {
    let fake = Fake::default();
    fake.add(None, Role::Other, "");
    let body = fake.add(Some(0), Role::Document, "Message body");
    fake.edit(body, |node| node.focused = true);
    let before = written(&fake, &fake.windows[0]).unwrap();
    fake.add(Some(body), Role::Text, "Dear Ana,");
    assert!(written(&fake, &fake.windows[0]).unwrap() != before);
}

#[test]
fn the_judged_window_is_raised_first() {
    let fake = Fake::default();
    fake.active.set(WindowId(2));
    perform(&fake, Action::click(None), Role::Other, &|| false).unwrap();
    assert_eq!(fake.active.get(), WindowId(1));
    assert_eq!(fake.sent.borrow().len(), 3);
}

#[test]
fn a_window_over_the_point_stops_the_click() {
    let mut fake = Fake::default();
    fake.windows.insert(0, window(2, "Reminder"));
    let outcome = perform(&fake, Action::click(None), Role::Other, &|| false);
    assert!(matches!(outcome, Err(Error::FocusMoved)));
    assert_eq!(*fake.sent.borrow(), [Input::Pointer(Gesture::Move(AT))]);
}

#[test]
fn a_menu_takes_the_click_only_if_it_is_the_judged_apps() {
    for (pid, allowed) in [(1, true), (2, false)] {
        let mut fake = Fake::default();
        let mut menu = window(pid, "");
        (menu.id, menu.level) = (WindowId(9), crate::Level::Popup);
        fake.windows.insert(0, menu);
        let outcome = perform(&fake, Action::click(None), Role::Other, &|| false);
        assert_eq!(outcome.is_ok(), allowed);
    }
}

#[test]
fn the_console_gets_no_keys_and_nothing_is_dropped_on_it() {
    let mut fake = Fake::default();
    let mut console = window(2, "Hushgate console");
    console.area = Area::new(40, 0, 20, 20);
    fake.windows.insert(0, console);
    let drag = Action::Drag {
        target: None,
        to: None,
    };
    let dropped = perform(&fake, drag, Role::Other, &|| false);
    assert!(matches!(dropped, Err(Error::OwnWindow)));

    fake.windows = vec![window(1, "Hushgate console")];
    let typed = perform(&fake, typing("yes\n"), Role::TextField, &|| false);
    assert!(matches!(typed, Err(Error::OwnWindow)));
    assert!(fake.sent.borrow().is_empty());
}
