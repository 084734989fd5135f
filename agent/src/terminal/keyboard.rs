//! Lines from the controlling terminal, each with the time at which it arrived.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::termios::{QueueSelector, tcflush};
use tokio::sync::mpsc;

/// Time for the reading thread to hand over a line that it had taken before the flush.
const HANDOVER: Duration = Duration::from_millis(50);

pub(super) enum Typed {
    Line {
        text: String,
        at: Instant,
    },
    /// A line of standard input where that is not the terminal. It can never answer.
    Piped(String),
    /// The terminal has gone, or its user pressed Ctrl-D.
    Closed,
}

pub(super) struct Keyboard {
    device: Option<Arc<File>>,
    typed: mpsc::UnboundedSender<Typed>,
    reading: bool,
}

impl Keyboard {
    pub(super) fn open() -> (Self, mpsc::UnboundedReceiver<Typed>) {
        let (typed, receiver) = mpsc::unbounded_channel();
        let device = File::options().read(true).write(true).open("/dev/tty");
        let keyboard = Self {
            device: device.ok().map(Arc::new),
            typed,
            reading: false,
        };
        (keyboard, receiver)
    }

    pub(super) fn exists(&self) -> bool {
        self.device.is_some()
    }

    pub(super) fn take_requests(&mut self) {
        if io::stdin().is_terminal() {
            self.start_reading();
        } else {
            let typed = self.typed.clone();
            std::thread::spawn(move || forward(io::stdin(), &typed, Typed::Piped));
        }
    }

    /// Discards what was typed so far, half lines too. Only lines after the returned time count.
    pub(super) async fn drop_waiting_input(&mut self) -> Instant {
        self.flush();
        self.start_reading();
        tokio::time::sleep(HANDOVER).await;
        self.flush();
        Instant::now()
    }

    pub(super) fn prompt(&self, text: &str) {
        if let Some(mut device) = self.device.as_deref() {
            // If the terminal has gone, reading fails too and reports it.
            let _ = device.write_all(text.as_bytes());
        }
    }

    fn flush(&self) {
        if let Some(device) = &self.device
            && tcflush(device, QueueSelector::IFlush).is_err()
        {
            let _ = self.typed.send(Typed::Closed);
        }
    }

    fn start_reading(&mut self) {
        let Some(device) = self.device.clone().filter(|_| !self.reading) else {
            return;
        };
        self.reading = true;
        let typed = self.typed.clone();
        // A thread, because macOS can't poll /dev/tty.
        std::thread::spawn(move || {
            forward(device, &typed, |text| Typed::Line {
                text,
                at: Instant::now(),
            });
            let _ = typed.send(Typed::Closed);
        });
    }
}

fn forward(source: impl Read, typed: &mpsc::UnboundedSender<Typed>, wrap: fn(String) -> Typed) {
    for line in BufReader::new(source).split(b'\n').map_while(Result::ok) {
        let text = String::from_utf8_lossy(&line).trim().to_owned();
        if typed.send(wrap(text)).is_err() {
            return;
        }
    }
}
