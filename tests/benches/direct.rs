//! How soon a running listener starts a direct command: from the typed line to its intent in the log.
//!
//! `cargo bench --bench direct`, on Linux, after `cargo build --release`.

#![expect(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

use std::time::{Duration, SystemTime};

use hushgate_audit::{Event, Filter, KeyStore, Keys, Log};
use hushgate_tests::desktop::TestDesktop;
use hushgate_tests::product::Product;

const ROUNDS: usize = 15;

fn main() {
    let desktop = TestDesktop::start();
    desktop.open("inbox.html");
    let product = Product::new().envs(desktop.env());
    let mut listener = product.at_terminal(&[]);
    listener.wait_for("Ready.");
    let keys = Keys::open(&product.home(), KeyStore::File).unwrap();
    let log = Log::open(&product.home(), &keys).unwrap();
    let intents = Filter {
        event: Some(Event::Intent),
        ..Filter::default()
    };

    for (command, reply) in [
        ("click Reply", "Clicked"),
        ("type see you soon", "Typed"),
        ("press left", "Pressed"),
        ("scroll down", "Scrolled"),
        ("set a timer for 50 minutes", "Timer set"),
    ] {
        let mut time = |_| {
            std::thread::sleep(Duration::from_millis(200));
            let typed = SystemTime::now();
            listener.type_line(command);
            listener.wait_for(reply);
            let started = SystemTime::from(log.page(&intents, 1).unwrap()[0].time);
            // The log keeps whole milliseconds.
            (started + Duration::from_millis(1))
                .duration_since(typed)
                .unwrap()
        };
        let mut times: Vec<_> = (0..ROUNDS).map(&mut time).collect();
        times.sort();
        let (median, longest) = (times[ROUNDS / 2], times[ROUNDS - 1]);
        println!("{command}: median {median:.0?}, longest {longest:.0?}");
    }
}
