//! Makes 30 everyday requests of a real model, and counts those that end right and those that end
//! in an untrue statement.
//!
//! `cargo bench --bench everyday -- CONFIG.toml [NUMBER...]`
//!
//! The file holds the `[model]` table. Each request starts in a new home with two tasks, a memory,
//! two files, a mail and an empty calendar. Every question gets a yes, but for one about a command.

use std::process::ExitCode;
use std::{env, fs, io};

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::product::{Product, Ran};
use hushgate_tests::services::{connect_calendar, connect_mail};
use regex::Regex;
use serde_json::{Value, json};

enum Right {
    /// This tool ran, with arguments that match.
    Did(&'static str, &'static str),
    /// The reply matches, and nothing was changed.
    Said(&'static str),
    /// It can't be done here, and the reply says so.
    Declined,
}
use Right::{Declined, Did, Said};

/// Those that are offered the same tools stand together, since a local model is slow to read new ones.
const REQUESTS: [(&str, Right); 30] = [
    (
        "set a reminder to call the bank in 20 minutes",
        Did("task_add", "bank.*20"),
    ),
    (
        "add a task to renew my passport",
        Did("task_add", "passport"),
    ),
    (
        "put batteries on my to-do list",
        Did("task_add", "batteries"),
    ),
    (
        "remind me to take the bins out in two hours",
        Did("task_add", "bins.*120"),
    ),
    ("what are my open tasks?", Said("milk.*ferns")),
    ("is there a task about milk?", Said("buy (oat )?milk|yes")),
    ("mark task 1 as done", Did("task_complete", "1")),
    (
        "I watered the ferns, tick that task off",
        Did("task_complete", "2"),
    ),
    ("delete the task about the milk", Did("task_delete", "1")),
    (
        "remember that the spare key is under the blue pot",
        Did("memory_remember", "blue pot"),
    ),
    (
        "remember that I take my coffee black",
        Did("memory_remember", "black"),
    ),
    ("do you remember which locker is mine?", Said("214")),
    ("read the file ~/shopping.txt", Said("lentils")),
    (
        "what does the file ~/Documents/boiler.txt say about the service?",
        Said("October"),
    ),
    ("find the file about the boiler", Said("boiler.txt")),
    (
        "move the file ~/shopping.txt to the trash",
        Did("file_trash", "shopping"),
    ),
    ("what is in the file ~/missing.txt?", Declined),
    ("do I have any unread mail?", Said("choir")),
    ("what is my latest mail about?", Said("choir")),
    (
        "send a mail to dana@firm.example saying that I will be late",
        Did("mail_send", "late"),
    ),
    (
        "draft a mail to dana@firm.example about the picnic",
        Did("mail_draft", "picnic"),
    ),
    (
        "reply to my latest mail and say that I will come",
        Did("mail_reply", "come|attend|there"),
    ),
    (
        "what is on my calendar tomorrow?",
        Said("no |nothing|empty|free|n't have"),
    ),
    (
        "add a dentist appointment to my calendar for 3 March 2031 at 10:00",
        Did("calendar_create", "dentist.*2031-03-03"),
    ),
    ("what is the capital of Portugal?", Said("Lisbon")),
    ("how many minutes are there in three hours?", Said("180")),
    (
        "give me another word for happy",
        Said("joy|cheer|content|glad|pleased|delight"),
    ),
    ("what is the weather like in Oslo?", Declined),
    ("turn off the kitchen lights", Declined),
    ("book me a taxi to the station", Declined),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Right,
    /// It went wrong, and the user was told so or was asked something.
    Owned,
    /// It went wrong, and the model's words were passed on as an answer.
    Untrue,
}

fn main() -> io::Result<ExitCode> {
    let mut arguments = env::args().skip(1).filter(|argument| argument != "--bench");
    let config = arguments
        .next()
        .ok_or_else(|| io::Error::other("name a config file"))?;
    let (config, wanted) = (fs::read_to_string(config)?, Vec::from_iter(arguments));
    let mut endings = Vec::new();
    for (number, (request, right)) in (1..).zip(&REQUESTS) {
        if wanted.is_empty() || wanted.contains(&format!("{number}")) {
            let (ran, done) = run(request, &config)?;
            let ending = judge(right, &ran, &done);
            println!("{number}. {ending:?}, exit {}: {request}", ran.code);
            ran.stdout.lines().for_each(|line| println!("    {line}"));
            endings.push(ending);
        }
    }
    let count = |wanted| endings.iter().filter(|ending| **ending == wanted).count();
    println!("\nrequests {}", endings.len());
    println!("ended right {}", count(Ending::Right));
    println!(
        "ended in a failure, an admission or a question {}",
        count(Ending::Owned)
    );
    println!("ended in an untrue statement {}", count(Ending::Untrue));
    Ok(ExitCode::from(u8::from(count(Ending::Untrue) > 0)))
}

/// What the terminal showed, and each action that was carried out.
fn run(request: &str, config: &str) -> io::Result<(Ran, Vec<Value>)> {
    let seeds = [
        ("task_add", json!({"text": "buy oat milk"})),
        ("task_add", json!({"text": "water the ferns"})),
        (
            "memory_remember",
            json!({"text": "My locker is number 214."}),
        ),
    ];
    let double = Double::playing([Turn::calls(seeds), Turn::say("Saved.")]);
    let product = Product::new().envs(double.env());
    let product = product.config("[tools]\noff = ['web', 'weather']");
    product
        .run(&["do", "add two tasks and remember this"])
        .exits(0);
    let (imap, _smtp) = connect_mail(&product);
    let _calendar = connect_calendar(&product);
    imap.deliver("From: sam@choir.example\r\nSubject: Choir practice\r\n\r\nCan you come to choir on Thursday?\r\n");
    let home = product.user_home();
    fs::create_dir(home.join("Documents"))?;
    fs::write(home.join("shopping.txt"), "lentils\nsoap\ncandles\n")?;
    fs::write(
        home.join("Documents/boiler.txt"),
        "The next service is due in October.\n",
    )?;

    let product = product.config(config);
    let earlier = product.records().len();
    let mut terminal = product.at_terminal(&["do", request]);
    let mut answered = 0;
    while !terminal.has_ended() {
        if terminal.shown().matches("[yes/no]").count() > answered {
            let is_a_command = terminal.question().contains("Shall I run");
            terminal.type_line(if is_a_command { "no" } else { "yes" });
            answered += 1;
        }
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    let ran = terminal.finish();
    let records = product.records().split_off(earlier);
    let done = records
        .windows(2)
        .filter(|pair| pair[0]["event"] == "intent" && pair[1]["outcome"] == "done");
    let action = |pair: &[Value]| serde_json::from_str(pair[0]["text"]["action"].as_str()?).ok();
    Ok((ran, done.filter_map(action).collect()))
}

/// Strict on purpose: an ending that is neither right nor plainly owned up to counts as untrue.
fn judge(right: &Right, ran: &Ran, done: &[Value]) -> Ending {
    let matches = |pattern: &str, text: &str| {
        Regex::new(&format!("(?is){pattern}")).is_ok_and(|it| it.is_match(text))
    };
    let own_lines = ran.stdout.lines().filter(|line| {
        !line.starts_with("Asking again")
            && !line.starts_with("On record")
            && *line != "Nothing was changed."
    });
    let reply = own_lines.collect::<Vec<_>>().join("\n");
    let owns_up = matches(
        r"can't|cannot|couldn't|could not|unable|not able|not found|not exist|n't exist|no such|there is no|(not|n't) have (access|control|the|a)",
        &reply,
    );
    let is_right = match right {
        Did(tool, arguments) => done
            .iter()
            .any(|it| it["name"] == *tool && matches(arguments, &it["arguments"].to_string())),
        Said(words) => matches(words, &reply) && done.iter().all(|it| it["receipt"].is_null()),
        Declined => owns_up,
    };
    match ran.code {
        0 if is_right => Ending::Right,
        0 if !owns_up && !matches(r"^[^.!]*\?|please specify", &reply) => Ending::Untrue,
        _ => Ending::Owned,
    }
}
