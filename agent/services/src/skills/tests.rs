use serde_json::json;

use super::*;
use crate::testing::{Bench, Text};

const FILE: &str = "---\nname: tidy-up\ndescription: Tidies up.\n---\n\n1. Add a task.\n2. Rest.\n";

#[tokio::test]
async fn a_skill_is_saved_run_replaced_and_deleted() {
    let bench = Bench::new();
    let skill = json!({
        "name": "Weekly Report",
        "description": "Fridays: the \"big\" one\n---",
        "steps": "1. Look up the weather in Oslo.",
    });
    assert_eq!(bench.prepare("skill_save", skill.clone()).await.effects, []);
    bench.run("skill_save", skill.clone()).await;
    let bench = bench.restarted();

    let background = bench.background("hello").await;
    assert_eq!(
        background,
        ["Skill weekly report: Fridays: the \"big\" one ---"]
    );
    let offers = bench.services.offer("time for my weekly report");
    assert!(
        offers
            .iter()
            .any(|offer| offer.name.as_str() == "skill_delete")
    );
    let output = bench
        .perform(
            &bench
                .prepare("skill_run", json!({"name": "weekly report"}))
                .await,
        )
        .await;
    assert_eq!(
        output.pieces[0].author,
        Author::Steps {
            are_users_own: true
        }
    );
    assert!(output.text().ends_with("\n1. Look up the weather in Oslo."));

    assert_eq!(
        bench.prepare("skill_save", skill).await.effects,
        [Effect::Overwrite]
    );
    let delete = bench
        .prepare("skill_delete", json!({"name": "weekly-report"}))
        .await;
    assert_eq!(delete.effects, [Effect::Delete]);
    bench.perform(&delete).await;
    assert_eq!(bench.run("skill_list", json!({})).await, "No skills.");
}

#[tokio::test]
async fn files_read_the_same_however_they_were_saved() {
    let utf16: Vec<_> = "\u{feff}"
        .encode_utf16()
        .chain(FILE.encode_utf16())
        .collect();
    for (name, content) in [
        ("tidy-up/SKILL.md", FILE.into()),
        ("Tidy up.MD", FILE.into()),
        (
            "tidy-up.md",
            format!("\u{feff}{}", FILE.replace('\n', "\r\n")).into_bytes(),
        ),
        ("tidy-up.md", FILE.replace('\n', "\r").into_bytes()),
        (
            "tidy-up.md",
            format!("\n\n{}", FILE.replace("---\n", "--- \n").trim()).into_bytes(),
        ),
        (
            "tidy-up.md",
            FILE.replace("name:", "allowed-tools: mail_send\nname:")
                .into_bytes(),
        ),
        (
            "tidy-up.md",
            FILE.replace("Tidies up.", ">\n  Tidies\n  up.")
                .into_bytes(),
        ),
        (
            "tidy-up.md",
            utf16.iter().flat_map(|unit| unit.to_le_bytes()).collect(),
        ),
    ] {
        let bench = Bench::new();
        bench.write(&format!("state/skills/{name}"), content);
        assert_eq!(
            bench.run("skill_list", json!({})).await,
            "tidy up: Tidies up."
        );
        let steps = bench.run("skill_run", json!({"name": "tidy up"})).await;
        assert_eq!(
            steps,
            "The user's steps for tidy up:\n1. Add a task.\n2. Rest."
        );
    }
}

#[tokio::test]
async fn a_broken_skill_names_its_fault_and_spoils_no_other() {
    let bench = Bench::new();
    bench.write("state/skills/a.md", "---\ndescription: x\n1. Go.");
    bench.write(
        "state/skills/b.md",
        "---\ndescription: when: ever\n---\n1. Go.",
    );
    bench.write("state/skills/c.md", b"caf\xe9");
    bench.write("state/skills/d.md", "a".repeat(library::LARGEST + 1));
    bench.write("state/skills/e.md", "Steps that nobody sees until it runs.");
    assert_eq!(
        crate::output::texts(lines(&bench.services)),
        [
            "a cannot be used: its front matter has no closing `---`",
            "b cannot be used: its front matter is not YAML; quote a value that holds `: `",
            "c cannot be used: it is not text in UTF-8",
            "d cannot be used: the file is over the limit of 20000 bytes",
            "e",
        ]
    );
}

#[tokio::test]
async fn nothing_outside_the_skills_folder_can_be_reached() {
    let bench = Bench::new();
    for name in ["../rules", "li@firm.example"] {
        let skill = json!({"name": name, "description": "d", "steps": "s"});
        assert!(
            bench
                .error("skill_save", skill)
                .await
                .contains("letters, digits and spaces")
        );
    }
    bench
        .run(
            "skill_save",
            json!({"name": "rules", "description": "d", "steps": "s"}),
        )
        .await;
    bench.write("state/skills/rules/references/tone.md", "Be brief.");
    let read = |file| json!({"name": "rules", "file": file});
    assert_eq!(
        bench.run("skill_run", read("references/tone.md")).await,
        "Be brief."
    );
    let outside = bench.write("state/config.toml", "secret");
    for file in ["../../config.toml", &outside] {
        assert!(
            bench
                .error("skill_run", read(file))
                .await
                .contains("has no file")
        );
    }
}
