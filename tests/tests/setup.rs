//! First run and diagnosis: `setup`, `doctor`, `service`, the manual and `config.toml`.
#![cfg(test)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use hushgate_tests::bedrock::{API_KEY, Double, Turn};
use hushgate_tests::desktop::TestDesktop;
use hushgate_tests::leaks::assert_not_stored;
use hushgate_tests::product::Product;
use serde_json::Value;

fn without_voice() -> Product {
    Product::new().config("[voice]\nenabled = false")
}

fn doctor(product: &Product, code: i32) -> Value {
    let ran = product.run(&["doctor", "--json"]).exits(code);
    ran.json_lines().remove(0)
}

fn check<'a>(report: &'a Value, name: &str) -> &'a Value {
    let mut checks = report["checks"].as_array().unwrap().iter();
    checks.find(|check| check["name"] == name).expect(name)
}

#[test]
fn setup_stores_a_key_that_later_requests_use_and_keeps_the_configs_comments() {
    let desktop = TestDesktop::start();
    let model = Double::playing([Turn::say("ready"), Turn::say("Four.")]);
    let product = without_voice().config("# my own note").envs(desktop.env());

    let mut terminal = product.at_terminal(&["setup"]);
    for (prompt, answer) in [
        ("provider's number", "9"),
        ("from 1 to 6", "6"),
        ("base URL", &format!("{}/v1", model.url())),
        ("can call tools", "large-model"),
        ("can read images", ""),
        ("won't be shown", API_KEY),
    ] {
        terminal.wait_for(prompt);
        terminal.type_line(answer);
    }
    let ran = terminal.finish().exits(0).says("answered a test call");
    assert!(!ran.stdout.contains(API_KEY) && !ran.stdout.contains('\x1b'));

    let config = fs::read_to_string(product.home().join("config.toml")).unwrap();
    assert!(config.contains("# my own note"), "{config}");
    product
        .run(&["do", "what is two and two"])
        .exits(0)
        .says("Four.");
    assert_eq!(model.rejections(), [""; 0]);
    assert_not_stored(&product, &[API_KEY]);
}

#[test]
fn setup_with_a_wrong_key_says_what_is_left() {
    let (desktop, model) = (TestDesktop::start(), Double::playing([]));
    let product = without_voice().envs(desktop.env());
    let answers = format!("6\n{}/v1\nlarge-model\n\nwrong-key\nno\n", model.url());
    (product.pipe(&["setup"], answers.as_bytes()).exits(1))
        .says("Fault. Model provider")
        .says("Still to mend: the model provider");
}

#[test]
fn setup_with_nobody_to_answer_changes_nothing() {
    let desktop = TestDesktop::start();
    let product = without_voice().envs(desktop.env());
    let config = || fs::read(product.home().join("config.toml")).unwrap();
    let before = config();
    product.run(&["setup"]).exits(2).says("no answer was given");
    assert_eq!(config(), before);
}

#[test]
fn the_doctor_makes_one_recorded_call_and_none_offline() {
    let (desktop, model) = (TestDesktop::start(), Double::playing([Turn::say("ready")]));
    let product = without_voice().envs(desktop.env()).envs(model.env());
    product
        .run(&["doctor", "--offline"])
        .exits(0)
        .says("No faults.");
    assert_eq!(model.requests().len(), 0);

    let report = doctor(&product, 0);
    for name in [
        "Config",
        "Rules",
        "Log",
        "OCR",
        "Name model",
        "Model provider",
    ] {
        assert_eq!(check(&report, name)["state"], "ok", "{report}");
    }
    assert_eq!(check(&report, "Microphone")["state"], "off");
    assert_eq!(model.requests().len(), 1);
    product
        .run(&["audit", "list"])
        .exits(0)
        .says("one word ready");
}

#[test]
fn the_doctor_gives_each_faults_cause_and_fix_and_then_calls_no_model() {
    let model = Double::playing([Turn::say("Hello.")]);
    let product = without_voice()
        .config("[masking]\nname_model = 'nowhere'\ncontacts = 'nobody.vcf'")
        .envs(model.env());
    product.write("rules.toml", "version = 1\n[limits]\nstesp = 3\n");
    let bare = product.user_home();
    std::os::unix::fs::symlink("/usr/bin/setsid", bare.join("setsid")).unwrap();
    let report = doctor(&product.env("PATH", &bare).env("HUSHGATE_MODELS", bare), 1);
    assert_eq!(report["ok"], false);
    for (name, cause) in [
        ("Rules", "rules.toml:3"),
        ("OCR", "tesseract"),
        ("Contacts", "nobody.vcf"),
        ("Name model", "nowhere"),
    ] {
        let found = check(&report, name);
        assert_eq!(found["state"], "fault", "{found}");
        assert!(found["detail"].as_str().unwrap().contains(cause), "{found}");
        assert_ne!(found["fix"].as_str().unwrap(), "");
    }
    assert_eq!(model.requests().len(), 0);
}

#[test]
fn the_doctor_finds_a_log_that_has_gone() {
    let product = without_voice().patterns_only();
    product.run(&["do", "set a timer for 5 minutes"]).exits(0);
    assert_eq!(check(&doctor(&product, 1), "Log")["state"], "ok");
    fs::remove_file(product.home().join("audit.db")).unwrap();
    assert_eq!(check(&doctor(&product, 1), "Log")["state"], "fault");
}

#[test]
fn a_config_from_any_editor_loads_and_an_unknown_key_gives_its_line() {
    let product = Product::new();
    let name = b"Ask Temperance about it, and oyelaran too";
    product.write("config.toml", "\u{feff}[masking]\r\nnames = false\r\n");
    product.pipe(&["mask"], name).exits(0).says("oyelaran");

    product.write("config.toml", "\u{feff}[masking]\r\n\r\nnmaes = false\r\n");
    (product.pipe(&["mask"], name).exits(2))
        .says("line 3")
        .says("nmaes");
    product.write("config.toml", "version = 2\n");
    product
        .pipe(&["mask"], name)
        .exits(2)
        .says("newer Hushgate");
}

#[test]
fn the_login_entry_starts_this_program_whatever_its_paths_hold() {
    let product = Product::new();
    let folder = product.user_home().join(r#"a "b" $c `d` 100%f \e"#);
    let (program, state) = (folder.join("hushgate"), folder.join("state"));
    fs::create_dir(&folder).unwrap();
    let mut copy = product.program("cp");
    assert!(
        copy.arg(Product::binary())
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    let mut install = product.program(&program);
    install
        .args(["service", "install"])
        .env("HUSHGATE_HOME", &state);
    assert!(install.output().unwrap().status.success());

    // GLib reads the entry as a login would, and a script in the program's place reports its home.
    fs::write(
        &program,
        "#!/bin/sh\nprintf %s \"$HUSHGATE_HOME\" > \"$HOME/started\"\n",
    )
    .unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o700)).unwrap();
    let entry = product
        .user_home()
        .join(".config/autostart/hushgate.desktop");
    let launch = "import sys; from gi.repository import Gio; Gio.DesktopAppInfo.new_from_filename(sys.argv[1]).launch()";
    let mut login = product.program("/usr/bin/python3");
    assert!(
        login
            .args(["-c", launch])
            .arg(&entry)
            .status()
            .unwrap()
            .success()
    );
    let started = hushgate_tests::eventually("the entry to start", || {
        let text = fs::read_to_string(product.user_home().join("started")).ok();
        text.filter(|text| !text.is_empty())
    });
    assert_eq!(started, state.to_str().unwrap());

    product.run(&["service", "uninstall"]).exits(0);
    assert!(!entry.exists());
    product
        .run(&["service", "uninstall"])
        .exits(0)
        .says("was not set");
}

#[test]
fn bash_completes_a_command_and_each_command_has_a_man_page() {
    let product = Product::new();
    let script = product.run(&["completions", "bash"]).exits(0).stdout
        + "COMP_WORDS=(hushgate audit ver); COMP_CWORD=2; _hushgate hushgate ver audit; echo ${COMPREPLY[@]}";
    fs::write(product.user_home().join("try.sh"), script).unwrap();
    let completed = product.program("bash").arg("try.sh").output().unwrap();
    assert_eq!(completed.stdout, b"verify\n");

    product.run(&["man"]).exits(0).says(".TH hushgate 1");
    product.run(&["man", "--out", "pages"]).exits(0);
    let page = product.user_home().join("pages/hushgate-policy-replay.1");
    assert!(fs::read_to_string(page).unwrap().contains("DRAFT"));
}
