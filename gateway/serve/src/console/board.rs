//! What the first page shows, as it follows from the hub's events.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hushgate_gateway::hub::{Card, Event, Hub, Question};
use hushgate_gateway::locked;
use tokio::sync::mpsc::UnboundedReceiver;

const TRANSCRIPT_LENGTH: usize = 60;
/// Events must not pile up while no page is open.
const CATCH_UP: Duration = Duration::from_secs(5);

pub(super) struct Board(Mutex<(UnboundedReceiver<Event>, Now)>);

#[derive(Clone, Default)]
pub(super) struct Now {
    /// The latest events, oldest first.
    pub(super) transcript: VecDeque<Event>,
    pub(super) question: Option<Arc<Question>>,
    pub(super) glances: BTreeMap<&'static str, Card>,
    pub(super) is_working: bool,
    /// Grows with every change.
    pub(super) revision: u64,
}

impl Board {
    pub(super) fn follow(hub: &Hub) -> Arc<Self> {
        let board = Arc::new(Self(Mutex::new((hub.subscribe(), Now::default()))));
        let followed = Arc::downgrade(&board);
        tokio::spawn(async move {
            while followed.upgrade().map(|board| board.now()).is_some() {
                tokio::time::sleep(CATCH_UP).await;
            }
        });
        board
    }

    pub(super) fn now(&self) -> Now {
        let (events, now) = &mut *locked(&self.0);
        while let Ok(event) = events.try_recv() {
            now.take(event);
        }
        now.clone()
    }
}

impl Now {
    fn take(&mut self, event: Event) {
        self.revision += 1;
        match &event {
            Event::Glance(key, Some(card)) => return drop(self.glances.insert(key, card.clone())),
            Event::Glance(key, None) => return drop(self.glances.remove(key)),
            Event::Request(_) => self.is_working = true,
            Event::Reply(_) | Event::Failed(_) => self.is_working = false,
            Event::Asked(question) => self.question = Some(Arc::clone(question)),
            Event::Settled { .. } => self.question = None,
            _ => {}
        }
        if self.transcript.len() == TRANSCRIPT_LENGTH {
            self.transcript.pop_front();
        }
        self.transcript.push_back(event);
    }
}
