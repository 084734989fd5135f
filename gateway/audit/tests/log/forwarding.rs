//! Forwarding to a real rsyslog, started on loopback.
#![expect(clippy::disallowed_methods, reason = "the tests start a collector")]

use std::io::Read;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use hushgate_audit::{Checkpoint, Entry, Error, Event, Office, Retention, Standing, Text};
use hushgate_serve::review::{Collector, Duties, Upkeep};
use serde_json::Value;
use tempfile::TempDir;

use crate::{Fixture, later, task};

struct Rsyslog {
    folder: TempDir,
    port: u16,
    process: Option<Child>,
}

impl Rsyslog {
    fn new(tls: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let at = folder.path().display();
        let (mut files, mut driver) = (String::new(), "");
        if tls {
            certify(folder.path());
            files = format!(
                r#"defaultNetstreamDriverCAFile="{at}/ca.pem"
                defaultNetstreamDriverCertFile="{at}/server.pem"
                defaultNetstreamDriverKeyFile="{at}/server.key""#
            );
            driver =
                r#"StreamDriver.Name="gtls" StreamDriver.Mode="1" StreamDriver.AuthMode="anon""#;
        }
        let config = format!(
            r#"global(workDirectory="{at}" {files})
            main_queue(queue.type="Direct")
            module(load="imtcp" {driver})
            input(type="imtcp" address="127.0.0.1" port="{port}")
            template(name="fields" type="string" string="%protocol-version%|%pri-text%|%app-name%|%msgid%|%structured-data%|%msg%\n")
            if $inputname == "imtcp" then action(type="omfile" file="{at}/received" template="fields")
            if $inputname == "imtcp" then action(type="omfile" file="{at}/stock")"#
        );
        fs::write(folder.path().join("rsyslog.conf"), config).unwrap();
        Self {
            folder,
            port,
            process: None,
        }
    }

    fn start(&mut self) {
        let at = self.folder.path();
        let _ = fs::remove_file(at.join("pid"));
        let path = format!("{}:/usr/sbin:/opt/homebrew/sbin", env::var("PATH").unwrap());
        let process = Command::new("rsyslogd")
            .env("PATH", path)
            .arg("-n")
            .arg("-f")
            .arg(at.join("rsyslog.conf"))
            .arg("-i")
            .arg(at.join("pid"))
            .stderr(Stdio::null())
            .spawn()
            .expect("rsyslogd should be installed (rsyslog and rsyslog-gnutls)");
        self.process = Some(process);
        eventually(|| TcpStream::connect(("127.0.0.1", self.port)).is_ok());
    }

    fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    /// Each message as rsyslog parsed it, once there are `count`: its header's fields and its JSON.
    fn received(&self, count: usize) -> Vec<(String, Value)> {
        let read = || fs::read_to_string(self.folder.path().join("received")).unwrap_or_default();
        eventually(|| read().matches('\n').count() >= count);
        (read().lines())
            .map(|line| line.split_at(line.find('{').unwrap()))
            .map(|(header, json)| (header.to_owned(), serde_json::from_str(json).unwrap()))
            .collect()
    }

    fn tcp(&self, text: Text) -> Collector {
        Collector::new(&format!("127.0.0.1:{}", self.port), false, None, text).unwrap()
    }
}

impl Drop for Rsyslog {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Makes an authority, and its certificate for 127.0.0.1.
fn certify(folder: &Path) {
    let new_key = "req -x509 -newkey rsa:2048 -nodes -days 2";
    for rest in [
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        "-subj /CN=collector -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ] {
        let arguments = new_key.split_whitespace().chain(rest.split_whitespace());
        let made = Command::new("openssl")
            .args(arguments)
            .current_dir(folder)
            .output()
            .unwrap();
        assert!(made.status.success(), "{made:?}");
    }
}

#[track_caller]
fn eventually(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(
            started.elapsed() < Duration::from_secs(60),
            "it never happened"
        );
        thread::sleep(Duration::from_millis(20));
    }
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
fn records_wait_while_the_collector_is_down_and_resume_in_order() {
    let fixture = Fixture::with_tasks(1);
    let mut rsyslog = Rsyslog::new(false);
    let collector = rsyslog.tcp(Text::LeftOut);
    rsyslog.start();
    assert_eq!(collector.forward(&fixture.log).unwrap(), 5);
    let first = rsyslog.received(6);
    assert_eq!(
        first[2].0,
        r#"1|audit.info|hushgate|verdict|[meta sequenceId="3"]|"#
    );
    assert_eq!(first[2].1["effects"][0], "send");
    let checkpoint: Checkpoint = serde_json::from_value(first[5].1.clone()).unwrap();
    assert!(checkpoint.is_signed_by(&fixture.keys.public()));
    assert_eq!(first[4].1["hash"], checkpoint.hash);

    rsyslog.stop();
    fixture
        .log
        .append_all((0..220).flat_map(|_| task("later")).collect())
        .unwrap();
    assert!(matches!(
        collector.forward(&fixture.log),
        Err(Error::Forward { .. })
    ));
    assert_eq!(fixture.log.waiting_for(collector.url()).unwrap(), 1100);
    fixture.log.keep_time(&later(0)).unwrap();
    let pruned = fixture
        .log
        .prune(Retention::default(), Some(collector.url()), &later(999));
    assert_eq!(pruned.unwrap().records, 5);

    rsyslog.start();
    assert_eq!(collector.forward(&fixture.log).unwrap(), 1102);
    assert_eq!(collector.forward(&fixture.log).unwrap(), 0);
    let all = rsyslog.received(1110);
    let records = all
        .iter()
        .filter(|(header, _)| !header.contains("checkpoint"));
    assert!(
        records
            .map(|(_, json)| json["seq"].as_u64().unwrap())
            .eq(1..=1107)
    );
    assert!(!format!("{all:?}").contains("zanzibar"));
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
fn tls_needs_a_certificate_from_the_named_authority_and_text_is_by_choice() {
    let fixture = Fixture::with_tasks(1);
    let long = Entry::new("long", Event::ModelCall).with_text("sent", "é\n".repeat(5000));
    fixture.log.append(long).unwrap();
    let mut rsyslog = Rsyslog::new(true);
    rsyslog.start();
    let address = format!("127.0.0.1:{}", rsyslog.port);
    let trusting =
        |folder: &Path| Collector::new(&address, true, Some(folder.join("ca.pem")), Text::Included);

    let stranger = tempfile::tempdir().unwrap();
    certify(stranger.path());
    let refused = trusting(stranger.path()).unwrap().forward(&fixture.log);
    assert!(refused.unwrap_err().to_string().contains("certificate"));

    let collector = trusting(rsyslog.folder.path()).unwrap();
    assert_eq!(collector.forward(&fixture.log).unwrap(), 6);
    let all = rsyslog.received(7);
    assert_eq!(all.len(), 7);
    assert_eq!(all[0].1["text"]["request"], "tell [EMAIL_1] zanzibar");
    assert_eq!(
        (&all[5].1["seq"], &all[5].1["text"]),
        (&6.into(), &Value::Null)
    );
    assert!(!format!("{all:?}").contains("example.org"));
}

#[test]
fn a_collector_that_dies_before_reading_everything_gets_it_again() {
    let fixture = Fixture::with_tasks(1);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let collector = Collector::new(&address, false, None, Text::LeftOut).unwrap();
    let dying = thread::spawn(move || listener.accept().unwrap().0.read_exact(&mut [0; 10]));

    assert!(collector.forward(&fixture.log).is_err());
    dying.join().unwrap().unwrap();
    assert_eq!(fixture.log.waiting_for(collector.url()).unwrap(), 5);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
fn upkeep_forwards_in_the_background_and_once_more_at_the_end() {
    let Fixture {
        log, home: _home, ..
    } = Fixture::with_tasks(1);
    let log = Arc::new(log);
    let mut rsyslog = Rsyslog::new(false);
    let duties = Duties {
        collector: Some(rsyslog.tcp(Text::LeftOut)),
        ..Duties::default()
    };
    let upkeep = Upkeep::start(log.clone(), move || Some(duties.clone()));
    rsyslog.start();
    rsyslog.received(6);
    log.append(Entry::new("t0", Event::TaskEnd)).unwrap();
    drop(upkeep);
    assert_eq!(rsyslog.received(8)[6].1["event"], "task_end");
}

#[test]
fn a_collectors_address_is_checked() {
    for good in ["logs.example.org", "[::1]:514", "[::1]", "10.0.0.1:1"] {
        assert!(
            Collector::new(good, true, None, Text::LeftOut).is_ok(),
            "{good}"
        );
    }
    for bad in ["udp://a:514", "", "a:99999", "a b"] {
        assert!(
            Collector::new(bad, true, None, Text::LeftOut).is_err(),
            "{bad}"
        );
    }
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "needs a server from Debian")]
fn a_collectors_own_file_is_verified_by_machine_with_its_gaps_and_edits() {
    let machines = [2, 3].map(Fixture::with_tasks);
    let mut rsyslog = Rsyslog::new(false);
    rsyslog.start();
    for machine in &machines {
        rsyslog.tcp(Text::Included).forward(&machine.log).unwrap();
    }
    let [file, keys] = ["stock", "keys.txt"].map(|name| rsyslog.folder.path().join(name));
    eventually(|| fs::read_to_string(&file).is_ok_and(|it| it.matches('\n').count() == 27));
    let (whole, absent) = (fs::read_to_string(&file).unwrap(), Fixture::empty());
    fs::write(
        &keys,
        [&machines[0], &machines[1], &absent]
            .map(|it| it.keys.public().to_string())
            .join("\r\n"),
    )
    .unwrap();
    let read = |text: String| {
        fs::write(&file, text).unwrap();
        let mut office =
            Office::read(&file, std::slice::from_ref(&keys), chrono::Utc::now()).unwrap();
        office.machines.sort_by_key(|it| it.records);
        office
    };

    let office = read(whole.repeat(2));
    assert_eq!(
        (
            office.is_whole(),
            office.records.len(),
            office.unheard.len()
        ),
        (true, 25, 1)
    );
    let office = read(
        whole
            .lines()
            .filter(|it| !it.contains(r#"{"seq":12,"#))
            .collect::<Vec<_>>()
            .join("\n"),
    );
    assert_eq!(
        (office.is_whole(), &office.machines[1].gaps[..]),
        (false, &[[12, 12]][..])
    );
    let office = read(whole.replacen(r#""decision":"confirm""#, r#""decision":"allow""#, 1));
    assert!(
        matches!(office.machines[0].standing, Standing::Broken(_))
            && office.machines[1].standing == Standing::Verified
    );
}
