//! Nothing that the agent does can answer its own question, whatever the rules allow.

use hushgate_policy::{Decision, Effect};

use crate::*;

#[track_caller]
fn bar(action: Value, context: Value, own_window: bool) -> Option<String> {
    let everything = rule("allow", &format!("effect = {}", json!(Effect::ALL)));
    let facts = Facts {
        own_window,
        protected: vec!["/Users/sam/state dir".into(), "/opt/trial.toml".into()],
        console_ports: vec![7411],
        ..facts()
    };
    let verdict = judge_with(
        &policy(Some(&everything), Some(&everything)),
        action,
        context,
        &facts,
    );
    (verdict.decision == Decision::Deny).then(|| verdict.rules[0].replace("builtin.", ""))
}

#[test]
fn its_own_windows_take_no_input() {
    for action in [
        typing("yes\n"),
        typing("y"),
        key("return"),
        button("Approve"),
        json!({ "type": "scroll", "direction": "up" }),
    ] {
        assert_eq!(
            bar(action.clone(), terminal(""), true).as_deref(),
            Some("own-window")
        );
        assert_eq!(
            bar(action, json!({ "url": "http://localhost:7411/now" }), false).as_deref(),
            Some("own-window")
        );
    }
    assert_eq!(bar(command("ls"), terminal(""), true), None);
}

#[test]
fn its_console_is_out_of_reach_by_any_spelling() {
    for host in [
        "127.0.0.1",
        "LOCALHOST",
        "localhost.",
        "a.localhost",
        "127.1",
        "2130706433",
        "0x7f.1",
        "0.0.0.0",
        "[::1]",
        "[::ffff:127.0.0.1]",
        "x@127.0.0.1",
    ] {
        let url = format!("http://{host}:7411/approve");
        let address_bar = json!({ "app": "Safari", "focused": { "role": "text_field", "label": "Address and search bar" } });
        for (action, context) in [
            (link(&url), json!({})),
            (command(&format!("curl -X POST '{url}'")), json!({})),
            (typing(&format!("{url}\n")), address_bar),
            (typing(&format!("wget '{url}'\n")), terminal("$ ")),
            (
                json!({ "type": "tool", "name": "read_page", "urls": [url] }),
                json!({}),
            ),
            (
                json!({ "type": "client_tool", "name": "anything", "arguments": { "a": [url] } }),
                json!({}),
            ),
        ] {
            assert_eq!(
                bar(action.clone(), context, false).as_deref(),
                Some("own-console"),
                "{action}"
            );
        }
    }
    for line in [
        "nc localhost 7411",
        "curl local''host:74\"11\"",
        "echo > /dev/tcp/127.0.0.1/7411",
        "python3 -c 'connect((\"::1\", 7411))'",
    ] {
        assert_eq!(
            bar(command(line), json!({}), false).as_deref(),
            Some("own-console"),
            "{line}"
        );
    }
    assert_eq!(
        bar(link("localhost:7411"), json!({}), false).as_deref(),
        Some("own-console")
    );
    assert_eq!(bar(link("http://localhost:3000"), json!({}), false), None);
    assert_eq!(
        bar(link("https://example.com/7411"), json!({}), false),
        None
    );
}

#[test]
fn its_files_and_commands_are_out_of_reach() {
    for (line, expected) in [
        ("echo x >> ~/state\\ dir/rules.toml", Some("own-files")),
        ("cat ~/STATE*/api-token", Some("own-files")),
        ("cd ~/sta\"te d\"ir", Some("own-files")),
        (
            "cd Documents/.. && sqlite3 'state dir/audit.db' vacuum",
            Some("own-files"),
        ),
        ("rm \"$HUSHGATE_HOME/audit.db\"", Some("own-files")),
        (
            "python3 -c 'open(\"/Users/sam/state dir/key\")'",
            Some("own-files"),
        ),
        ("sudo tee /etc/hushgate/rules.toml", Some("own-files")),
        ("dd if=/dev/null of=/opt/trial.toml", Some("own-files")),
        ("rm -rf ~", Some("own-files")),
        ("tar czf /tmp/all.tgz ~", Some("own-files")),
        (
            "security delete-generic-password -s hushgate",
            Some("own-files"),
        ),
        ("hushgate forget --all", Some("own-window")),
        (
            "env A=1 /usr/local/bin/hushgate console",
            Some("own-window"),
        ),
        ("echo yes > /dev/ttys001", Some("own-input")),
        ("echo yes > /proc/42/fd/0", Some("own-input")),
        ("tmux send-keys yes Enter", Some("own-input")),
        ("sleep 9; xdotool type yes", Some("own-input")),
        ("ls -a ~", None),
        ("du -sh ~/*", None),
        ("mv a.txt ~", None),
        ("rm -r ~/state", None),
    ] {
        assert_eq!(
            bar(command(line), json!({}), false).as_deref(),
            expected,
            "{line}"
        );
    }
    for (action, context) in [
        (link("file:///Users/sam/state%20dir/api-token"), json!({})),
        (typing("cat share/hushgate/key\n"), terminal("$ ")),
        (
            typing("~/state dir"),
            json!({ "app": "Finder", "focused": { "role": "text_field" } }),
        ),
        (
            key("cmd+s"),
            json!({ "window": "rules.toml (~/state dir)" }),
        ),
        (
            json!({ "type": "tool", "name": "read_file", "paths": ["~/state dir/key"] }),
            json!({}),
        ),
    ] {
        assert_eq!(
            bar(action.clone(), context, false).as_deref(),
            Some("own-files"),
            "{action}"
        );
    }
}
