use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use hushgate_policy::{Action, Context, Decision, Effect, Facts, Verdict};
use tempfile::TempDir;

use super::files::{Origin, trusted};
use super::*;

const KEEP_CLIENTS: &str = "[[rules]]\nid = 'keep'\ndecision = 'deny'\nreason = 'No.'\neffect = 'delete'\npath = '~/Clients'\n";

/// A user's home folder with Hushgate's inside it. Commands are judged here, never run.
struct Machine {
    _root: TempDir,
    user: PathBuf,
    home: Home,
}

impl Machine {
    fn with(files: &[&str], rules: &str) -> Self {
        let root = tempfile::tempdir().unwrap();
        let user = root.path().canonicalize().unwrap();
        let home = Home::at(user.join(".state"));
        home.create().unwrap();
        fs::write(home.user_rules(), rules).unwrap();
        for file in files.iter().map(|file| user.join(file)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        Self {
            _root: root,
            user,
            home,
        }
    }

    fn link(&self, name: &str, target: &str) {
        symlink(self.user.join(target), self.user.join(name)).unwrap();
    }

    fn judge(&self, command: &str) -> Verdict {
        let policy = Files::of(&self.home).load().unwrap();
        let (action, context) = (Action::shell(command), Context::default());
        let mut facts = Facts {
            home: Some(self.user.display().to_string()),
            ..Facts::default()
        };
        path_facts(&policy, &action, &context, &self.home, &mut facts);
        policy.judge(&action, &context, &facts)
    }
}

#[test]
fn a_question_names_the_path_and_counts_its_files() {
    let machine = Machine::with(
        &[
            "Sorted/a.pdf",
            "Sorted/old/b.pdf",
            "Sorted/.c",
            "Desktop/1.png",
            "Desktop/2.png",
            "Desktop/3.txt",
        ],
        "",
    );
    machine.link("shortcut", "Sorted");
    for (command, expected) in [
        ("rm -rf ~/Sorted", "delete ~/Sorted (3 files)"),
        (
            "cd Desktop && rm *.png",
            "delete ~/Desktop/*.png, which is ~/Desktop/1.png, ~/Desktop/2.png (2 files)",
        ),
        (
            "rm -r shortcut/",
            "delete ~/shortcut, which is ~/Sorted (3 files)",
        ),
        ("rm missing.txt", "delete ~/missing.txt (not there now)"),
    ] {
        let question = machine.judge(command).question.unwrap();
        assert!(question.contains(expected), "{question}");
    }
}

#[test]
fn a_rule_holds_through_links_in_either_direction() {
    let machine = Machine::with(&["disk/real/acme/plan.txt", "other/x"], KEEP_CLIENTS);
    machine.link("Clients", "disk/real");
    machine.link("other/door", "disk/real/acme");
    for command in [
        "rm -r disk/real/acme",
        "rm other/door/plan.txt",
        "rm other/d*/plan.txt",
        "rm -r other/door/../acme",
    ] {
        assert_eq!(machine.judge(command).rules[0], "keep", "{command}");
    }
    assert_eq!(machine.judge("rm other/x").decision, Decision::Confirm);
}

#[test]
fn a_link_takes_nothing_out_from_under_a_guard() {
    let allow = "[[rules]]\nid = 'tidy'\ndecision = 'allow'\nreason = 'Fine.'\neffect = ['delete', 'overwrite']\npath = '~/Downloads'\n";
    let machine = Machine::with(&["Downloads/a.zip", "Documents/cv.pdf", ".ssh/work"], allow);
    machine.link("Downloads/docs", "Documents");
    machine.link("Downloads/notes.txt", ".ssh/work");
    machine.link("Downloads/new", ".state/not-there-yet");
    for (command, expected) in [
        ("rm Downloads/a.zip", Decision::Allow),
        ("rm Downloads/docs/cv.pdf", Decision::Confirm),
        ("cat Downloads/*.txt", Decision::Confirm),
        ("echo x > Downloads/new", Decision::Deny),
        ("cat .st*/rules.toml", Decision::Deny),
    ] {
        assert_eq!(machine.judge(command).decision, expected, "{command}");
    }
}

#[test]
fn a_file_named_like_a_flag_makes_a_wildcard_unknown() {
    let machine = Machine::with(&["plain/a", "odd/-delete"], "");
    // With an effect, the command is not contained.
    let effects = |folder| {
        machine
            .judge(&format!("cd {folder} && find * >list"))
            .effects
    };
    assert_eq!(effects("plain"), [Effect::Overwrite]);
    assert_eq!(effects("odd"), [Effect::Overwrite, Effect::Unknown]);
}

#[test]
fn each_edit_is_reported_once_and_a_broken_one_leaves_no_policy() {
    let machine = Machine::with(&[], "");
    let rulebook = Rulebook::open(&machine.home).unwrap();
    let (first, change) = rulebook.current();
    assert_eq!(change, None);

    fs::write(machine.home.user_rules(), KEEP_CLIENTS).unwrap();
    let (second, change) = rulebook.current();
    let hash = second.unwrap().hash().to_owned();
    assert_ne!(hash, first.unwrap().hash());
    assert_eq!(change, Some(Change::Loaded { hash: hash.clone() }));
    assert_eq!(rulebook.current().1, None);

    fs::write(
        machine.home.user_rules(),
        format!("{KEEP_CLIENTS}app = 'Mail\n"),
    )
    .unwrap();
    let (policy, change) = rulebook.current();
    assert!(policy.is_err());
    assert!(change.unwrap().to_string().contains("rules.toml:7:"));
    assert!(matches!(rulebook.current(), (Err(_), None)));

    fs::write(machine.home.user_rules(), KEEP_CLIENTS).unwrap();
    assert_eq!(rulebook.current().1, Some(Change::Loaded { hash }));
}

#[test]
fn a_file_that_is_there_but_unusable_is_never_taken_as_absent() {
    let machine = Machine::with(&[], "");
    let path = machine.home.user_rules();
    let error = || Rulebook::open(&machine.home).err().unwrap().to_string();
    fs::write(&path, b"# caf\xe9").unwrap();
    assert!(error().contains("not UTF-8"));
    fs::write(&path, "#".repeat(2 << 20)).unwrap();
    assert!(error().contains("at most 1 MiB"));
    fs::remove_file(&path).unwrap();
    symlink("nowhere", &path).unwrap();
    assert!(error().contains("can't be read"));
}

#[test]
fn only_root_may_be_able_to_write_the_admins_file() {
    const USER: u32 = 501;
    for (owner, mode, origin, is_trusted) in [
        (0, 0o644, Origin::System, true),
        (USER, 0o644, Origin::System, false),
        (0, 0o664, Origin::System, false),
        (0, 0o646, Origin::System, false),
        (USER, 0o644, Origin::Trial, true),
        (502, 0o644, Origin::Trial, false),
        (USER, 0o666, Origin::Trial, false),
    ] {
        assert_eq!(
            trusted(owner, mode, origin, USER).is_ok(),
            is_trusted,
            "{owner} {mode:o} {origin:?}"
        );
    }
}

#[test]
fn a_macs_second_name_for_a_file_is_under_the_same_rules() {
    let machine = Machine::with(&["Clients/a.txt", ".ssh/config"], KEEP_CLIENTS);
    for start in [
        "/System/Volumes/Data",
        "//system/VOLUMES/./data",
        "/.nofollow",
        "/.resolve/1/System/Volumes/Data",
    ] {
        let judge = |command: &str| {
            machine.judge(&command.replace('~', &format!("{start}{}", machine.user.display())))
        };
        assert_eq!(
            judge("rm ~/Clients/a.txt").decision,
            Decision::Deny,
            "{start}"
        );
        assert_eq!(
            judge("cat ~/.state/rules.toml").decision,
            Decision::Deny,
            "{start}"
        );
        assert_eq!(
            judge("cat ~/.ssh/config").effects,
            [Effect::Disclose],
            "{start}"
        );
    }
}
