//! What the listener does unasked: it announces what is due, makes the scheduled requests, and keeps the console's glances fresh.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use hushgate_gateway::hub::{Channel, Event, Utterance};
use hushgate_gateway::masking::{Plain, Scratch};
use hushgate_gateway::{Gateway, Permit};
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
        keeper.run_schedules(),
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
                Ok(due) => due
                    .iter()
                    .for_each(|text| notice(aloud(&self.gateway, text))),
                Err(_) if failing => {}
                Err(error) => notice(Utterance::open(format!(
                    "Reminders are not working: {error}"
                ))),
            }
            failing = due.is_err();
            tokio::time::sleep(DUE_EVERY).await;
        }
    }

    /// Makes the scheduled requests, each once. One that finds the assistant too busy is told of later.
    async fn run_schedules(&self) {
        let (mut meetings, mut listed) = (Vec::new(), None::<SystemTime>);
        loop {
            let is_fresh =
                listed.is_some_and(|at| at.elapsed().is_ok_and(|age| age < CALENDAR_EVERY));
            if !is_fresh && self.services.follows_meetings() {
                if let Some(permit) = self.permit_for("calendar_list") {
                    meetings = self.services.meetings(permit).await.unwrap_or(meetings);
                }
                listed = Some(SystemTime::now());
            }
            // `announce` tells of a store that fails.
            for request in self.services.take_scheduled(&meetings).unwrap_or_default() {
                if let Err(cause) = self
                    .gateway
                    .hub()
                    .submit(request.clone().into(), Channel::Schedule)
                {
                    let _ = self.services.tell_later(format!(
                        "The scheduled request \"{request}\" was not made: {cause}."
                    ));
                }
            }
            tokio::time::sleep(DUE_EVERY).await;
        }
    }

    fn permit_for(&self, tool: &str) -> Option<Permit> {
        self.gateway.glance(self.services.glance_for(tool)?).ok()?
    }

    async fn glance(&self, key: &'static str, tool: &str, every: Duration) {
        let mut shown = None;
        loop {
            let card = match self.permit_for(tool) {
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

/// A reminder may hold a card number or a password, which is shown but not spoken.
pub(crate) fn aloud(gateway: &Gateway, text: &str) -> Utterance {
    let spoken = match gateway.detector() {
        Ok(detector) => tokio::task::block_in_place(|| Scratch::new(detector).aloud(text)),
        Err(_) => Plain::from("A reminder is due.".to_owned()),
    };
    Utterance {
        shown: text.to_owned().into(),
        spoken,
    }
}
