//! What the API adds to a call, on loopback, beside direct calls to the double.
//!
//! `cargo bench --bench proxy -- [latency] [crowd] [names]`, on Linux, after
//! `cargo build --release`. With no argument, all three run.

#![expect(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

use std::path::Path;
use std::time::{Duration, Instant};

use hushgate_tests::bedrock::{API_KEY, Double, Turn};
use hushgate_tests::product::Product;
use hushgate_tests::served::Served;
use serde_json::{Value, json};
use tempfile::TempDir;

const CONVERSE: &str = "/model/us.amazon.nova-2-lite-v1%3A0/converse";
const CHAT: &str = "/v1/chat/completions";
const RESPONSES: &str = "/v1/responses";
const MESSAGES: &str = "/v1/messages";
/// A file system in memory, where a sync costs nothing.
const IN_MEMORY: &str = "/dev/shm";

fn main() {
    let asked: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    for (name, run) in [
        ("latency", latency as fn()),
        ("crowd", crowd),
        ("names", names),
    ] {
        if asked.is_empty() || asked.iter().any(|word| word == name) {
            run();
        }
    }
}

/// A gateway in front of a double, with its log under the given folder.
struct Bench {
    served: Served,
    double: Double,
    _product: Product,
    _home: TempDir,
}

impl Bench {
    fn start(folder: impl AsRef<Path>, names: bool) -> Self {
        let double = Double::start(|_| {
            Turn::say("I will write to [EMAIL_1] today.")
                .billing(500, 9)
                .in_pieces_of(100)
        });
        double.stop_recording();
        let home = tempfile::tempdir_in(folder).unwrap();
        let config = format!("{}[masking]\nnames = {names}\n", double.openai_config());
        std::fs::write(home.path().join("config.toml"), config).unwrap();
        let product = Product::new()
            .envs(double.env())
            .envs(double.anthropic_env())
            .env("HUSHGATE_HOME", home.path());
        let served = Served::start_in(&product, home.path());
        Self {
            served,
            double,
            _product: product,
            _home: home,
        }
    }

    fn through(&self, path: &str, body: &Value) -> Duration {
        time(self.served.request(path), body)
    }

    fn direct(&self, path: &str, body: &Value) -> Duration {
        time(
            self.served
                .http
                .post(self.double.url() + path)
                .bearer_auth(API_KEY)
                .header("x-api-key", API_KEY)
                .header("anthropic-version", "2023-06-01"),
            body,
        )
    }

    fn resident_megabytes(&self) -> f64 {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.served.pid())).unwrap();
        let line = status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:"))
            .unwrap();
        line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1000.0
    }
}

fn time(request: reqwest::blocking::RequestBuilder, body: &Value) -> Duration {
    let request = request.json(body);
    let start = Instant::now();
    request
        .send()
        .unwrap()
        .error_for_status()
        .unwrap()
        .bytes()
        .unwrap();
    start.elapsed()
}

/// Lines of prose, the first with an address and a phone number. Each line holds `serial`, so that
/// no cache has seen it.
fn letter(serial: usize, lines: usize) -> String {
    let mut text = format!(
        "Please write to user{serial}@northwind.example or call +1 415 555 0{:03} about it.\n",
        serial % 1000
    );
    for line in 1..lines {
        text += &format!(
            "Point {line} of draft {serial}: the team agreed to move the review to the spring, once the new figures are in.\n"
        );
    }
    text
}

/// A name that only the model can find, and another for each `serial`.
fn stranger(serial: usize) -> String {
    let syllables = ["ka", "lo", "mi", "ru", "ze", "ba", "no", "ti", "ve", "su"];
    let [a, b, c] = [1, 10, 100].map(|place| syllables[serial / place % 10]);
    format!("Od{a}{b}{c} Br{c}{a}{b}ndt")
}

fn request(path: &str, texts: &[String]) -> Value {
    let messages = texts.iter().zip(["user", "assistant"].iter().cycle()).map(|(text, role)| {
        json!({ "role": role, "content": if path != CONVERSE { json!(text) } else { json!([{ "text": text }]) } })
    });
    let messages: Value = messages.collect();
    match path {
        CONVERSE => json!({ "messages": messages }),
        RESPONSES => json!({ "model": "any-model", "input": messages, "store": false }),
        _ => json!({ "model": "any-model", "messages": messages, "max_tokens": 99 }),
    }
}

/// In milliseconds.
fn percentile(times: &mut [Duration], percent: usize) -> f64 {
    times.sort();
    times[(times.len() - 1) * percent / 100].as_secs_f64() * 1000.0
}

fn latency() {
    const WARM_UP: usize = 100;
    const CALLS: usize = 1000;
    println!(
        "Latency in ms: patterns only, {CALLS} calls each, direct and through the gateway in turn"
    );
    for path in [CONVERSE, CHAT, RESPONSES, MESSAGES] {
        let [unsynced, synced] = [IN_MEMORY, env!("CARGO_TARGET_TMPDIR")].map(|folder| {
            let bench = Bench::start(folder, false);
            let pair = |serial| {
                let body = request(path, &[letter(serial, 20)]);
                (bench.direct(path, &body), bench.through(path, &body))
            };
            let (mut direct, mut through): (Vec<_>, Vec<_>) =
                (0..WARM_UP + CALLS).map(pair).skip(WARM_UP).unzip();
            [
                percentile(&mut direct, 50),
                percentile(&mut through, 50),
                percentile(&mut through, 99),
            ]
        });
        let added = |[direct, through, _]: [f64; 3]| through - direct;
        let [direct, through, slow] = unsynced;
        let bytes = request(path, &[letter(CALLS, 20)]).to_string().len();
        println!("  {path}, {bytes} bytes");
        println!(
            "    log in memory: direct {direct:.3}, through {through:.3} (p99 {slow:.3}), added {:.3}",
            added(unsynced)
        );
        println!(
            "    the log's disk sync adds {:.3} more",
            added(synced) - added(unsynced)
        );
    }
}

fn crowd() {
    const CLIENTS: usize = 64;
    const CALLS: usize = 400;
    const ROUNDS: usize = 10;
    println!(
        "{CLIENTS} clients at once, {CALLS} calls each a round, Converse and chat, whole and streamed"
    );
    let bench = Bench::start(env!("CARGO_TARGET_TMPDIR"), false);
    let call = |serial: usize| {
        let path = [CONVERSE, &format!("{CONVERSE}-stream"), CHAT, CHAT][serial % 4].to_owned();
        let mut body = request(path.trim_end_matches("-stream"), &[letter(serial, 20)]);
        if serial % 4 == 3 {
            body["stream"] = true.into();
        }
        let (status, reply) = bench.served.post(&path, &body);
        let is_own =
            reply.contains(&format!("user{serial}@")) && reply.matches("@northwind").count() == 1;
        (status == 200, is_own)
    };
    for round in 0..ROUNDS {
        let start = Instant::now();
        let results: Vec<_> = std::thread::scope(|scope| {
            let client = |client| {
                let first = (round * CLIENTS + client) * CALLS;
                scope.spawn(move || (first..first + CALLS).map(call).collect::<Vec<_>>())
            };
            let clients: Vec<_> = (0..CLIENTS).map(client).collect();
            clients
                .into_iter()
                .flat_map(|client| client.join().unwrap())
                .collect()
        });
        let errors = results.iter().filter(|(ok, _)| !ok).count();
        let mixed_up = results.iter().filter(|(ok, is_own)| *ok && !is_own).count();
        println!(
            "  round {}: {:.0} calls/s, {errors} errors, {mixed_up} mixed up, {:.1} MB resident",
            round + 1,
            results.len() as f64 / start.elapsed().as_secs_f64(),
            bench.resident_megabytes(),
        );
        assert_eq!((errors, mixed_up), (0, 0));
    }
}

fn names() {
    const TURNS: usize = 40;
    println!(
        "With the name model: a conversation that grows by two 200-byte messages a turn, in ms"
    );
    let bench = Bench::start(IN_MEMORY, true);
    let history = |first: usize, turn: usize| {
        let texts: Vec<_> = (first..=first + 2 * turn)
            .map(|serial| letter(serial, 1) + &format!("Point {serial}: yesterday {} agreed to move the review to the spring, once the new figures are in.", stranger(serial)))
            .collect();
        request(CHAT, &texts)
    };
    let mut times: Vec<_> = (0..=TURNS)
        .map(|turn| bench.through(CHAT, &history(0, turn)))
        .collect();
    println!(
        "  turns 1 to 10, median: {:.0}",
        percentile(&mut times[1..=10], 50)
    );
    println!(
        "  turns {} to {TURNS}, median: {:.0}",
        TURNS - 9,
        percentile(&mut times[TURNS - 9..], 50)
    );
    let [again, unseen] =
        [0, 500].map(|first| bench.through(CHAT, &history(first, TURNS)).as_millis());
    println!(
        "  the whole history again: {again}; a history as long that it has never seen: {unseen}"
    );
}
