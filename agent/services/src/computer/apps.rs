//! Notifications, quitting an app, and opening a project.

use hushgate_policy::Effect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Result, invalid};
use crate::files::paths;
use crate::output::Written;
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::tool::{needs_a_desktop, needs_a_mac};
use crate::{Output, Services};

const NOTIFY: &str = r#"on run {theText}
    display notification theText with title "Hushgate"
end run"#;

/// The names of the running apps that are in the Dock.
const RUNNING: &str = r#"function run() {
  ObjC.import("AppKit");
  const apps = $.NSWorkspace.sharedWorkspace.runningApplications.js;
  const inDock = apps.filter((app) => Number(app.activationPolicy) === 0);
  return JSON.stringify(inDock.map((app) => ({ name: app.localizedName.js, id: app.bundleIdentifier.js })));
}"#;

const QUIT: &str = "on run {theId}
    tell application id theId to quit
end run";

pub(crate) const AREA: Area = Area {
    name: "apps",
    cues: "notif, alert, quit, close, exit, editor, vs code, vscode, project, repo",
    lacks: needs_a_desktop,
    tools: &[
        Entry::of::<Notify>(),
        Entry::of::<Quit>(),
        Entry::of::<Edit>(),
    ],
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Notify {
    text: String,
}

impl Tool for Notify {
    const NAME: &'static str = "notify";
    const DEED: Deed = Deed::Undoable("showed a notification");
    const ABOUT: &'static str = "Show a system notification now.";
    type Plan = Self;

    fn lacks(services: &Services) -> Option<&'static str> {
        (!services.programs.mac_or("notify-send")).then_some("install notify-send")
    }

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("show a notification", self))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        if services.programs.is_mac() {
            services.programs.applescript(NOTIFY, &[&plan.text]).await?;
        } else {
            // As the summary, since a body is read as markup.
            let arguments = ["--app-name=Hushgate", "--", &plan.text];
            services.programs.run("notify-send", &arguments).await?;
        }
        Ok(Output::by_anyone("The notification is shown."))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Quit {
    /// The app's name.
    app: String,
}

#[derive(Serialize, Deserialize)]
struct App {
    #[serde(default)]
    name: String,
    #[serde(default)]
    id: String,
}

impl Tool for Quit {
    const NAME: &'static str = "app_quit";
    const DEED: Deed = Deed::Did("quit an app");
    const ABOUT: &'static str = "Quit a running app.";
    type Plan = App;

    fn lacks(services: &Services) -> Option<&'static str> {
        needs_a_mac(services)
    }

    fn looks_up(&self) -> Option<&'static str> {
        Some("app_list")
    }

    async fn prepare(self, services: &Services) -> Result<Call<App>> {
        let wanted = self.app.trim().to_lowercase();
        services.may_read(AREA.name)?;
        let mut apps: Vec<App> = services.programs.jxa(RUNNING, &[]).await?;
        apps.retain(|app| app.name.to_lowercase().contains(&wanted));
        let exact = apps
            .iter()
            .position(|app| app.name.to_lowercase() == wanted);
        let Some(index) = exact.or((apps.len() == 1).then_some(0)) else {
            return Err(invalid(format!(
                "no single running app is called {}",
                self.app
            )));
        };
        let app = apps.swap_remove(index);
        if services.host.is_own_app(&app.name) {
            return Err(invalid(
                "Hushgate does not quit its own terminal or console",
            ));
        }
        Ok(Call::new(format!("quit {}", app.name), app).effect(Effect::Discard))
    }

    async fn run(app: App, services: &Services) -> Result<Output> {
        services.programs.applescript(QUIT, &[&app.id]).await?;
        Ok(Output::by_anyone(format!("{} was told to quit.", app.name)))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Edit {
    /// A folder or file, such as ~/code/site.
    path: String,
}

/// The user's setting, and never a model's choice, since any program could be named.
fn editor(services: &Services) -> &str {
    let default = if services.programs.is_mac() {
        "Visual Studio Code"
    } else {
        "code"
    };
    services.settings.editor.as_deref().unwrap_or(default)
}

impl Tool for Edit {
    const NAME: &'static str = "editor_open";
    const DEED: Deed = Deed::Undoable("opened the editor");
    const ABOUT: &'static str = "Open a project in the user's code editor.";
    type Plan = Self;

    fn lacks(services: &Services) -> Option<&'static str> {
        let missing = "set `editor` under [tools] in config.toml";
        (!services.programs.mac_or(editor(services))).then_some(missing)
    }

    async fn prepare(self, services: &Services) -> Result<Call<Self>> {
        let path = paths::resolve(services, &self.path)?;
        Ok(Call::new("open a project in your editor", Self { path: path.clone() }).path(path))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        paths::unchanged(services, &plan.path)?;
        let (programs, editor) = (&services.programs, editor(services));
        if programs.is_mac() {
            programs
                .launch("open", &["-a", editor, &plan.path], "")
                .await?;
        } else {
            programs.launch(editor, &[&plan.path], "").await?;
        }
        Ok(Output::by_anyone("The project is open."))
    }
}
