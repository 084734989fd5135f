//! Touch ID as an answer: the one yes that no loudspeaker, page or key can give.

use std::sync::Arc;

use hushgate_desktop::TouchId;
use hushgate_gateway::hub::{Channel, Channels, Event, Question, Wants};

use super::Settings;

/// Prompts for the questions that demand it, or for all if the settings say so.
pub(crate) fn attach_touch_id(hub: &Channels, settings: &Settings) {
    if !TouchId::is_ready() {
        return;
    }
    let (hub, always, mut events) = (hub.clone(), settings.touch_id, hub.subscribe());
    let present = hub.attend(Channel::TouchId);
    // The prompt stays on the thread that made it.
    std::thread::spawn(move || {
        let (_present, mut open) = (present, None);
        while let Some(event) = events.blocking_recv() {
            match event {
                Event::Asked(question) if always || question.needs_touch_id => {
                    open = prompt(&hub, &question)
                }
                Event::Settled { .. } => drop(open.take()),
                _ => {}
            }
        }
    });
}

/// Cancelling it leaves the question to the other channels, unless none of them could approve.
pub(super) fn prompt(hub: &Channels, question: &Arc<Question>) -> Option<TouchId> {
    matches!(question.wants, Wants::Approval { .. }).then_some(())?;
    let (sensor, id, is_needed) = (
        hub.attend(Channel::TouchId),
        question.id,
        question.needs_touch_id,
    );
    TouchId::prompt(
        &format!("get your approval: {}", question.text.spoken.expose()),
        move |is_owner| match is_owner {
            true => drop(sensor.approve(id)),
            false if is_needed => drop(sensor.refuse(id)),
            false => {}
        },
    )
}
