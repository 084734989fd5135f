//! What the listener does unasked: it announces what is due, and keeps the console's glances fresh.

use std::sync::Arc;
use std::time::Duration;

use hushgate_gateway::Gateway;
use hushgate_gateway::hub::{Event, Utterance};
use hushgate_gateway::masking::{Plain, Scratch};
use hushgate_services::Services;

/// The store is polled, since another process may add to it, and a sleeping Mac stops timers.
const DUE_EVERY: Duration = Duration::from_secs(1);
const STORES_EVERY: Duration = Duration::from_secs(3);
const CALENDAR_EVERY: Duration = Duration::from_secs(5 * 60);
const WEATHER_EVERY: Duration = Duration::from_secs(30 * 60);

struct Timekeeper {
    gateway: Arc<Gateway>,
    services: Services,
}

/// Never returns.
pub(crate) async fn keep_time(gateway: Arc<Gateway>, services: Services) {
    // Without it, other processes only warn needlessly that nobody is listening.
    let _listening = services.keep_time();
    let keeper = Timekeeper { gateway, services };
    tokio::join!(
        keeper.announce(),
        keeper.glance("calendar", "calendar_list", CALENDAR_EVERY),
        keeper.glance("open tasks", "task_list", STORES_EVERY),
        keeper.glance("outside", "weather", WEATHER_EVERY),
        keeper.glance("skills", "skill_list", STORES_EVERY),
    );
}

impl Timekeeper {
    async fn announce(&self) {
        let notice = |utterance| self.gateway.hub().publish(Event::Notice(utterance));
        let mut failing = false;
        loop {
            let due = self.services.take_due();
            match &due {
                Ok(due) => due.iter().for_each(|text| notice(self.utterance(text))),
                Err(_) if failing => {}
                Err(error) => notice(Utterance::open(format!(
                    "Reminders are not working: {error}"
                ))),
            }
            failing = due.is_err();
            tokio::time::sleep(DUE_EVERY).await;
        }
    }

    /// A reminder may hold a card number or a password, which is shown but not spoken.
    fn utterance(&self, text: &str) -> Utterance {
        let spoken = match self.gateway.detector() {
            Ok(detector) => tokio::task::block_in_place(|| Scratch::new(detector).aloud(text)),
            Err(_) => Plain::from("A reminder is due.".to_owned()),
        };
        Utterance {
            shown: text.to_owned().into(),
            spoken,
        }
    }

    async fn glance(&self, key: &'static str, tool: &str, every: Duration) {
        let mut shown = None;
        loop {
            let permit = self
                .services
                .glance_for(tool)
                .and_then(|call| self.gateway.glance(call).ok()?);
            let card = match permit {
                Some(permit) => self.services.glance(permit).await,
                None => None,
            };
            // Each change makes the console's page draw itself again.
            if card != shown {
                self.gateway.hub().publish(Event::Glance(key, card.clone()));
                shown = card;
            }
            tokio::time::sleep(every).await;
        }
    }
}
