//! The clipboard. On Linux it is `xclip`, which keeps the text after Hushgate has ended.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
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
        let text = if services.programs.is_mac() {
            services.programs.run("pbpaste", &[]).await?
        } else {
            services
                .programs
                .run("xclip", &["-selection", "clipboard", "-out"])
                .await?
        };
        Ok(Output::by_anyone(text::part(&text, plan.part)?))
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
        let (program, arguments): (_, &[_]) = if services.programs.is_mac() {
            ("pbcopy", &[])
        } else {
            ("xclip", &["-selection", "clipboard", "-in"])
        };
        services
            .programs
            .launch(program, arguments, &plan.text)
            .await?;
        Ok(Output::by_anyone("It is on the clipboard."))
    }
}
