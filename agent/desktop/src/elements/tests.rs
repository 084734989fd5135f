use hushgate_policy::Field;

use super::*;
use crate::Point;
use crate::fake::Fake;

fn desktop() -> Fake {
    let fake = Fake::default();
    fake.add(None, Role::Other, "Inbox");
    fake
}

fn context_of(fake: &Fake) -> Context {
    context(fake, &fake.windows[0]).unwrap()
}

fn target_under_pointer(fake: &Fake) -> Option<Target> {
    let element = at(fake, &fake.windows[0], Point { x: 5.0, y: 5.0 }).unwrap();
    element.as_ref().map(Element::target)
}

#[test]
fn a_row_is_labelled_by_its_text_and_its_buttons_are_listed_apart() {
    let fake = desktop();
    let row = fake.add(Some(0), Role::Row, "");
    let cell = fake.add(Some(row), Role::Other, "");
    fake.add(Some(cell), Role::Text, "a.txt\n");
    fake.add(Some(row), Role::Text, "2 kB");
    fake.add(Some(row), Role::Button, "Delete");
    fake.add(Some(0), Role::Text, "1 file");
    let reading = read(&fake, &fake.windows[0]).unwrap();
    let targets: Vec<_> = reading.elements.iter().map(Element::target).collect();
    let expected = [
        Target::new(Role::Row, "a.txt 2 kB"),
        Target::new(Role::Button, "Delete"),
        Target::new(Role::Text, "1 file"),
    ];
    assert_eq!(targets, expected);
    let texts: Vec<_> = reading.texts.iter().map(|line| line.text.trim()).collect();
    assert_eq!(texts, ["a.txt", "2 kB", "Delete", "1 file"]);
}

#[test]
fn a_field_scrolled_out_of_view_is_in_the_context_and_not_on_the_list() {
    let fake = desktop();
    let pane = fake.add(Some(0), Role::Other, "");
    fake.edit(pane, |node| node.clips = true);
    let to = fake.add(Some(pane), Role::TextField, "To");
    fake.edit(to, |node| {
        node.value = "ana@example.com".into();
        node.area = Some(Area::new(0, 100, 400, 20));
    });
    let reading = read(&fake, &fake.windows[0]).unwrap();
    assert!(reading.elements.is_empty() && reading.texts.is_empty());
    let expected = [Field::new("To", "ana@example.com")];
    assert_eq!(reading.context.fields, expected);
}

#[test]
fn recipients_shown_as_tokens_are_spelled_out() {
    let fake = desktop();
    let to = fake.add(Some(0), Role::TextField, "To");
    fake.edit(to, |node| node.value = "\u{fffc}\u{fffc} cy@x.org".into());
    fake.add(Some(to), Role::Button, "ana@x.org");
    fake.add(Some(to), Role::Text, "bo@x.org");
    let expected = [Field::new("To", "ana@x.org bo@x.org cy@x.org")];
    assert_eq!(context_of(&fake).fields, expected);
}

#[test]
fn a_password_is_never_read() {
    let fake = desktop();
    let field = fake.add(Some(0), Role::SecureField, "Password");
    fake.edit(field, |node| {
        node.value = "hunter2".into();
        node.focused = true;
    });
    let reading = read(&fake, &fake.windows[0]).unwrap();
    assert!(!format!("{:?}", reading.context).contains("hunter2"));
    assert!(reading.texts.is_empty() && reading.elements[0].value.is_empty());
}

#[test]
fn the_modal_dialog_is_read_without_its_buttons() {
    let fake = desktop();
    for (text, modal) in [("Delete 3 files?", true), ("We use cookies", false)] {
        let dialog = fake.add(Some(0), Role::Other, "Files");
        fake.edit(dialog, |node| (node.dialog, node.modal) = (true, modal));
        fake.add(Some(dialog), Role::Text, text);
        fake.add(Some(dialog), Role::Button, "OK");
    }
    assert_eq!(context_of(&fake).dialog.unwrap(), "Files Delete 3 files?");
}

#[test]
fn a_focused_list_gives_its_selected_rows() {
    let fake = desktop();
    let list = fake.add(Some(0), Role::List, "Files");
    fake.edit(list, |node| node.focused = true);
    fake.add(Some(list), Role::Row, "a.txt");
    let row = fake.add(Some(list), Role::Row, "");
    fake.edit(row, |node| node.selected = true);
    fake.add(Some(row), Role::Text, "b.txt");
    assert_eq!(context_of(&fake).focused.unwrap().value, "b.txt");
}

#[test]
fn a_terminal_is_one_with_or_without_a_tree() {
    let mut bare = Fake::default();
    bare.windows[0].app = "XTerm".into();
    assert_eq!(context_of(&bare).focused.unwrap().role, Role::Terminal);

    let mut fake = desktop();
    fake.windows[0].app = "Terminal".into();
    let screen = fake.add(Some(0), Role::TextArea, "shell");
    fake.edit(screen, |node| {
        node.value = "$ ls\na.txt\n$ rm a".into();
        node.focused = true;
    });
    let context = context_of(&fake);
    let focused = context.focused.unwrap();
    assert_eq!((focused.role, &*focused.value), (Role::Terminal, "$ rm a"));
    assert!(context.fields.is_empty());
}

#[test]
fn a_click_on_an_icon_is_a_click_on_its_button() {
    let mut fake = desktop();
    let button = fake.add(Some(0), Role::Button, "");
    fake.hit = vec![fake.add(Some(button), Role::Image, "Send"), button, 0];
    let expected = Target::new(Role::Button, "Send");
    assert_eq!(target_under_pointer(&fake), Some(expected));
}

#[test]
fn text_with_a_click_handler_is_not_taken_for_its_row() {
    let mut fake = desktop();
    let row = fake.add(Some(0), Role::Row, "a.txt");
    let span = fake.add(Some(row), Role::Other, "");
    fake.hit = vec![fake.add(Some(span), Role::Text, "Delete"), span, row, 0];
    assert_eq!(target_under_pointer(&fake).unwrap().label, "a.txt");
    fake.clickable = vec![span];
    assert_eq!(target_under_pointer(&fake).unwrap().label, "Delete");
}

#[test]
fn an_unnamed_box_over_a_button_or_an_answer_from_elsewhere_is_unknown() {
    let mut fake = desktop();
    let page = fake.add(Some(0), Role::Document, "");
    fake.add(Some(page), Role::Button, "Next");
    fake.hit = vec![fake.add(Some(page), Role::Other, ""), page, 0];
    assert_eq!(target_under_pointer(&fake), None);

    let far = fake.add(Some(0), Role::Button, "Cancel");
    fake.edit(far, |node| node.area = Some(Area::new(100, 100, 50, 20)));
    fake.hit = vec![far, 0];
    assert_eq!(target_under_pointer(&fake), None);
}

#[test]
fn a_tree_that_never_ends_gives_the_gate_no_context() {
    let fake = desktop();
    fake.edit(0, |node| node.children = vec![0]);
    let outcome = context(&fake, &fake.windows[0]);
    assert!(matches!(outcome, Err(crate::Error::Unresponsive)));
}

#[test]
fn a_menu_is_judged_with_the_window_behind_it() {
    let mut fake = desktop();
    let mut menu = crate::fake::window(1, "");
    (menu.id, menu.level) = (crate::WindowId(9), crate::Level::Popup);
    fake.windows.insert(0, menu);
    assert_eq!(context_of(&fake).window.as_deref(), Some("Inbox"));
}

#[test]
fn a_long_label_is_never_cut_inside_a_number() {
    let fake = desktop();
    let filler = "word ".repeat(98);
    fake.add(Some(0), Role::Row, &format!("{filler}4111 1111 1111 1111"));
    let reading = read(&fake, &fake.windows[0]).unwrap();
    assert_eq!(reading.elements[0].label, filler.trim_end());
}

#[test]
fn a_sheet_comes_as_its_filled_rows_and_gives_no_marks() {
    let fake = desktop();
    let sheet = fake.add(Some(0), Role::List, "Dues");
    fake.edit(sheet, |node| node.layout = crate::platform::Layout::Sheet);
    for (name, text, left, top) in [
        ("A1", "Name", 0, 0),
        ("B1", "Dues", 50, 0),
        ("A2", "", 0, 5),
        ("B2", "", 50, 5),
        ("A3", "Ana", 0, 10),
        ("B3", "40", 50, 10),
    ] {
        let cell = fake.add(Some(sheet), Role::Row, name);
        fake.edit(cell, |node| {
            (node.value, node.area) = (text.into(), Some(Area::new(left, top, 50, 5)));
            node.layout = crate::platform::Layout::Cell;
        });
    }
    let reading = read(&fake, &fake.windows[0]).unwrap();
    let rows = reading.sheets[0].rows();
    let rows: Vec<_> = rows
        .iter()
        .map(|row| {
            (
                row.number,
                Vec::from_iter(row.cells.iter().map(|(text, _)| *text)),
            )
        })
        .collect();
    assert_eq!(rows, [(1, vec!["Name", "Dues"]), (3, vec!["Ana", "40"])]);
    assert_eq!(
        reading.sheets[0].cell("b2").unwrap().area,
        Area::new(50, 5, 50, 5)
    );
    assert!(!reading.elements.iter().any(Element::is_control));
}

#[test]
fn an_icon_with_no_name_goes_by_its_identifier() {
    for (identifier, label) in [
        ("btnSendMessage", "send message"),
        ("toolbar-delete_all", "delete all"),
        ("primaryButton", ""),
        ("_NS:214", ""),
        ("css-x9fold", ""),
    ] {
        let fake = desktop();
        let button = fake.add(Some(0), Role::Button, "");
        fake.edit(button, |node| node.identifier = identifier.into());
        let reading = read(&fake, &fake.windows[0]).unwrap();
        assert_eq!(reading.elements[0].label, label, "{identifier}");
    }
}

#[test]
fn the_default_button_is_in_the_context_unless_it_is_disabled() {
    let fake = desktop();
    fake.add(Some(0), Role::Button, "Erase");
    let cancel = fake.add(Some(0), Role::Button, "Cancel");
    fake.edit(cancel, |node| node.is_default = true);
    assert_eq!(context_of(&fake).default_button.as_deref(), Some("Cancel"));
    fake.edit(cancel, |node| node.disabled = true);
    assert_eq!(context_of(&fake).default_button, None);
}
