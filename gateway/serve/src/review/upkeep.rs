//! Retention and forwarding, in the background of a running Hushgate.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use hushgate_audit::{Log, Now};

use super::{Collector, Duties};

const HOUR: i64 = 60 * 60;
const TICK: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// How long an ending process waits for its last records to leave. The next one sends the rest.
const FAREWELL: Duration = Duration::from_secs(3);

/// A thread that prunes the log every hour and forwards new records every second. Dropping it
/// makes one last, short attempt to forward.
pub struct Upkeep {
    stop: Sender<()>,
    stopped: std::sync::Mutex<Receiver<()>>,
}

impl Upkeep {
    /// `duties` is asked each round, so edited rules apply at once. While it gives `None`, as it
    /// should when the rules are broken, nothing is pruned or sent.
    pub fn start(log: Arc<Log>, duties: impl Fn() -> Option<Duties> + Send + 'static) -> Self {
        let (stop, stopping) = mpsc::channel();
        let (running, stopped) = mpsc::channel();
        std::thread::spawn(move || {
            let _dropped_last: Sender<()> = running;
            Rounds::new(log).run(duties, &stopping);
        });
        Self {
            stop,
            stopped: stopped.into(),
        }
    }
}

impl Drop for Upkeep {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        if let Ok(stopped) = self.stopped.get_mut() {
            let _ = stopped.recv_timeout(FAREWELL);
        }
    }
}

struct Rounds {
    log: Arc<Log>,
    pause: Duration,
    retry_at: Instant,
}

impl Rounds {
    fn new(log: Arc<Log>) -> Self {
        Self {
            log,
            pause: Duration::ZERO,
            retry_at: Instant::now(),
        }
    }

    fn run(mut self, duties: impl Fn() -> Option<Duties>, stopping: &Receiver<()>) {
        let mut pruned_for = None;
        loop {
            if let Some(Duties {
                retention,
                collector,
            }) = duties()
            {
                if let Some(collector) = &collector
                    && Instant::now() >= self.retry_at
                {
                    self.forward(collector);
                }
                let now = Now::read();
                // A jump is recorded while it lasts.
                let is_due = |(then, under): &(Now, _)| {
                    *under != retention || matches!(now.since(then), (HOUR.., _) | (_, Some(_)))
                };
                if pruned_for.as_ref().is_none_or(is_due) {
                    if let Err(error) =
                        self.log
                            .prune(retention, collector.as_ref().map(Collector::url), &now)
                    {
                        tracing::warn!("old records were not pruned: {error}");
                    }
                    pruned_for = Some((now, retention));
                }
            }
            if stopping.recv_timeout(TICK) != Err(RecvTimeoutError::Timeout) {
                break;
            }
        }
        // Without it, this run's records would only start to age at the next.
        let _ = self.log.keep_time(&Now::read());
        if let Some(collector) = duties().and_then(|duties| duties.collector) {
            self.forward(&collector);
        }
    }

    fn forward(&mut self, collector: &Collector) {
        match collector.forward(&self.log) {
            Ok(_) => self.pause = Duration::ZERO,
            Err(error) => {
                if self.pause.is_zero() {
                    tracing::warn!("{error}");
                }
                self.pause = (self.pause * 2).clamp(TICK, LONGEST_PAUSE);
                self.retry_at = Instant::now() + self.pause;
            }
        }
    }
}
