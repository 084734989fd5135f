//! A real coding agent, OpenAI's Codex, pointed at the gateway.

use std::fs;
use std::process::Stdio;

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::build_cache;
use hushgate_tests::served::Served;
use serde_json::json;

use crate::{ANA, client_of, product};

#[test]
fn codex_reads_a_file_masked_and_its_delete_is_held() {
    let run = |command: &str| Turn::call("exec_command", json!({ "cmd": command }));
    let double = Double::start(move |seen| match seen.calls().len() {
        0 => run("cat owner.txt"),
        _ => run("rm owner.txt").saying(format!("It says: {}", seen.last_text())),
    });
    let product = product(&double);
    let served = Served::start(&product);
    let client = client_of(&served);
    let (home, file) = (client.user_home(), client.user_home().join("owner.txt"));
    fs::write(&file, ANA).unwrap();
    fs::create_dir(home.join(".codex")).unwrap();
    // All but the first three lines keep it from calling its maker.
    let config = format!(
        "model_provider = 'hushgate'\nweb_search = 'disabled'\nmodel_providers.hushgate = {{ name = 'Hushgate', base_url = '{}/v1', env_key = 'OPENAI_API_KEY' }}\n\
         check_for_update_on_startup = false\nanalytics.enabled = false\nfeatures = {{ plugins = false, apps = false }}",
        served.url
    );
    fs::write(home.join(".codex/config.toml"), config).unwrap();

    let mut codex = client.program(build_cache().join("node/node_modules/.bin/codex"));
    let ran = codex
        .args([
            "exec",
            "--model",
            "gpt-5.5",
            "--skip-git-repo-check",
            "--sandbox",
            "danger-full-access",
            "Who owns this?",
        ])
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let shown = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
    assert!(
        shown.contains("It says") && shown.contains(ANA) && shown.contains("Hushgate withheld"),
        "{shown}"
    );
    assert!(file.exists());
    // Its default model has its tools in another form.
    let mut codex = client.program(build_cache().join("node/node_modules/.bin/codex"));
    assert!(
        codex
            .args(["exec", "--skip-git-repo-check", "Hello."])
            .stdin(Stdio::null())
            .output()
            .unwrap()
            .status
            .success()
    );
    double.assert_never_saw(&[ANA]);
}
