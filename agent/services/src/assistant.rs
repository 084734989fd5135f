//! The assistant itself: its model, its voice and its console.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Result, blocking, failed, invalid};
use crate::output::{Written, card};
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Output, Services};

const MOST_LINES: usize = 100;

pub(crate) const AREA: Area = Area {
    name: "assistant",
    cues: "model, nova$, nemotron, voice, accent, card$, console, show me, display, battery, disk, cpu$",
    lacks: |_| None,
    tools: &[
        Entry::of::<SwitchModel>(),
        Entry::of::<SwitchVoice>(),
        Entry::of::<Show>(),
        Entry::of::<crate::status::Status>(),
    ],
};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct SwitchModel {
    /// As the user said it, such as "nova pro" or "default".
    name: String,
}

impl Tool for SwitchModel {
    const NAME: &'static str = "model_switch";
    const DEED: Deed = Deed::Undoable("switched the model");
    const ABOUT: &'static str = "Switch to another language model, when the user asks to.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("switch the model", self.clone()).detail("Model", self.name))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let host = Arc::clone(&services.host);
        let model = blocking(move || host.switch_model(&plan.name).map_err(failed)).await?;
        Ok(Output::by_anyone(format!("Now using {model}.")))
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct SwitchVoice {
    /// The voice's name, as the user said it.
    name: String,
}

impl Tool for SwitchVoice {
    const NAME: &'static str = "voice_switch";
    const DEED: Deed = Deed::Undoable("switched the voice");
    const ABOUT: &'static str = "Speak with another voice, when the user asks to.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("switch the voice", self.clone()).detail("Voice", self.name))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        services.host.switch_voice(&plan.name);
        Ok(Output::by_anyone("The voice was asked to switch."))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Show {
    title: String,
    /// One item each.
    lines: Vec<String>,
}

impl Tool for Show {
    const NAME: &'static str = "show_card";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Show a list as a card in the user's console.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        if self.lines.len() > MOST_LINES {
            return Err(invalid(format!("a card has at most {MOST_LINES} lines")));
        }
        Ok(Call::new("show a card", self).place("console"))
    }

    async fn run(Self { title, lines }: Self, services: &Services) -> Result<Output> {
        services.host.show(card(title, lines));
        Ok(Output::by_anyone("The card is shown."))
    }
}
