//! The clipboard. On Linux it is `xclip`, which keeps the text after Hushgate has ended.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::kept::Thing;
use crate::output::Written;
use crate::text;
use crate::tool::needs_a_desktop;
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Output, Services};

pub(crate) const AREA: Area = Area {
    name: "clipboard",
    cues: "clipboard, copy, copied, paste",
    lacks: |services| {
        needs_a_desktop(services)
            .or((!services.programs.mac_or("xclip")).then_some("install xclip"))
    },
    tools: &[Entry::of::<Read>(), Entry::of::<Write>()],
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Read {
    /// Which part of a long text, from 1.
    part: Option<u16>,
}

impl Tool for Read {
    const NAME: &'static str = "clipboard_read";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Read the text on the clipboard.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("read the clipboard", self))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        Ok(Output::by_anyone(text::part(
            &text(services).await?,
            plan.part,
        )?))
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Write {
    text: String,
}

impl Tool for Write {
    const NAME: &'static str = "clipboard_write";
    const DEED: Deed = Deed::Undoable("wrote to the clipboard");
    const ABOUT: &'static str = "Put text on the clipboard.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("copy text", self.clone()).detail("Text", self.text))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        services
            .keeping(
                Thing::Clipboard,
                || value(services),
                set_text(services, &plan.text),
            )
            .await?;
        Ok(Output::by_anyone("It is on the clipboard."))
    }
}

/// Anything but text reads as nothing, and can't be put back.
pub(crate) async fn value(services: &Services) -> Result<Option<String>> {
    Ok(text(services).await.ok().filter(|text| !text.is_empty()))
}

async fn text(services: &Services) -> Result<String> {
    match services.programs.is_mac() {
        true => services.programs.run("pbpaste", &[]).await,
        false => {
            services
                .programs
                .run("xclip", &["-selection", "clipboard", "-out"])
                .await
        }
    }
}

pub(crate) async fn set_text(services: &Services, text: &str) -> Result<()> {
    match services.programs.is_mac() {
        true => services.programs.launch("pbcopy", &[], text).await,
        false => {
            services
                .programs
                .launch("xclip", &["-selection", "clipboard", "-in"], text)
                .await
        }
    }
}
