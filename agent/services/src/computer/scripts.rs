//! Shortcuts and AppleScript. The gate cannot read either, so each is `execute`.

use hushgate_policy::Effect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Result, invalid};
use crate::output::Written;
use crate::text;
use crate::tool::needs_a_mac;
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Output, Services};

pub(crate) const AREA: Area = Area {
    name: "scripts",
    cues: "shortcut, script, applescript, automat",
    lacks: needs_a_mac,
    tools: &[
        Entry::of::<ListShortcuts>(),
        Entry::of::<RunShortcut>(),
        Entry::of::<RunScript>(),
    ],
};

async fn shortcuts(services: &Services) -> Result<String> {
    services.may_read(AREA.name)?;
    services.programs.run("shortcuts", &["list"]).await
}

fn printed(text: &str) -> Result<Output> {
    // A table's headers need a line of their own.
    let gap = if text.trim().contains('\n') {
        '\n'
    } else {
        ' '
    };
    Ok(Output::by_anyone(format!(
        "It ran, and gave:{gap}{}",
        text::part(text, None)?
    )))
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct ListShortcuts {}

impl Tool for ListShortcuts {
    const NAME: &'static str = "shortcut_list";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "List the Shortcuts on this Mac.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("list your Shortcuts", self))
    }

    async fn run(_: Self, services: &Services) -> Result<Output> {
        Ok(Output::by_anyone(text::part(
            &shortcuts(services).await?,
            None,
        )?))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct RunShortcut {
    name: String,
}

impl Tool for RunShortcut {
    const NAME: &'static str = "shortcut_run";
    const DEED: Deed = Deed::Did("ran a shortcut");
    const ABOUT: &'static str = "Run a Shortcut by name.";
    type Plan = Self;

    fn looks_up(&self) -> Option<&'static str> {
        Some("shortcut_list")
    }

    async fn prepare(self, services: &Services) -> Result<Call<Self>> {
        let (all, wanted) = (shortcuts(services).await?, self.name.trim().to_lowercase());
        let name = all.lines().find(|name| name.to_lowercase() == wanted);
        let name = name.ok_or_else(|| invalid("no Shortcut has that name; use shortcut_list"))?;
        let call = Call::new(
            format!("run the Shortcut {name}"),
            Self {
                name: name.to_owned(),
            },
        );
        Ok(call.effect(Effect::Execute))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        printed(
            &services
                .programs
                .run("shortcuts", &["run", "--", &plan.name])
                .await?,
        )
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct RunScript {
    /// AppleScript with no placeholders in it. It gets `values` through `on run argv`.
    script: String,
    /// Names, addresses and other text that the script needs.
    #[serde(default)]
    values: Vec<String>,
}

impl Tool for RunScript {
    const NAME: &'static str = "applescript_run";
    const DEED: Deed = Deed::Did("ran a script");
    const ABOUT: &'static str = "Run AppleScript, when no other tool does the job.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        let call = Call::new("run an AppleScript", self.clone()).effect(Effect::Execute);
        Ok(call
            .detail("Script", self.script)
            .detail("Values", self.values.join(", ")))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let values: Vec<_> = plan.values.iter().map(String::as_str).collect();
        printed(&services.programs.applescript(&plan.script, &values).await?)
    }
}
