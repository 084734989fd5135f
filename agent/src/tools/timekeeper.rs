//! What the listener does unasked: it announces what is due, and keeps the console's glances fresh.

use std::time::Duration;

use hushgate_gateway::hub::{Event, Utterance};
use hushgate_services::Card;
use hushgate_vault::{Plain, Vault};

use super::Toolbox;
use super::host::for_the_hub;

/// The store is polled, since another process may add to it, and a sleeping Mac stops timers.
const DUE_EVERY: Duration = Duration::from_secs(1);
const STORES_EVERY: Duration = Duration::from_secs(3);
const CALENDAR_EVERY: Duration = Duration::from_secs(5 * 60);
const WEATHER_EVERY: Duration = Duration::from_secs(30 * 60);

impl Toolbox {
    /// Never returns.
    pub(crate) async fn keep_time(&self) {
        let services = &self.services;
        // Without it, other processes only warn needlessly that nobody is listening.
        let _listening = services.keep_time();
        tokio::join!(
            self.announce(),
            self.glance("calendar", CALENDAR_EVERY, || services.glance_at_calendar()),
            self.glance("open tasks", STORES_EVERY, || services.glance_at_tasks()),
            self.glance("outside", WEATHER_EVERY, || services.glance_at_weather()),
            self.glance("skills", STORES_EVERY, || services.glance_at_skills()),
        );
    }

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
            Ok(detector) => tokio::task::block_in_place(|| Vault::new(detector).aloud(text)),
            Err(_) => Plain::from("A reminder is due.".to_owned()),
        };
        Utterance {
            shown: text.to_owned().into(),
            spoken,
        }
    }

    async fn glance<F>(&self, key: &'static str, every: Duration, look: impl Fn() -> F)
    where
        F: Future<Output = Option<Card>>,
    {
        let mut shown = None;
        loop {
            let card = look().await;
            // Each change makes the console's page draw itself again.
            if card != shown {
                self.gateway
                    .hub()
                    .set_glance(key, card.clone().map(for_the_hub));
                shown = card;
            }
            tokio::time::sleep(every).await;
        }
    }
}
