//! What an admin's rules keep a user from changing.

use crate::{Layer, Policy};

impl Policy {
    /// The admin's file, if there is one.
    pub fn admin(&self) -> Option<String> {
        self.sources()
            .find(|(layer, _)| *layer == Layer::Admin)
            .map(|(_, file)| file.to_string())
    }

    /// `what`, and who says so. `None` if users may loosen.
    pub fn lock(&self, what: &str) -> Option<String> {
        self.admin()
            .filter(|_| !self.settings().users_may_loosen)
            .map(|file| format!("{what}: your admin set that in {file}."))
    }

    /// Each thing that is locked, with what it is locked to.
    pub fn locks(&self) -> Vec<(&'static str, String)> {
        let settings = self.settings();
        let is_strict = !settings.users_may_loosen;
        let off: Vec<_> = settings
            .areas_off
            .iter()
            .filter(|(_, layer)| **layer == Layer::Admin)
            .map(|(area, _)| area.as_str())
            .collect();
        let roaming = if settings.cross_region {
            ", and its geography"
        } else {
            ""
        };
        let all = [
            (
                "rules",
                is_strict.then(|| "a user's can only tighten them".into()),
            ),
            (
                "masking",
                is_strict
                    .then(|| "names and contacts are always masked, by the shipped model".into()),
            ),
            (
                "retention",
                (!settings.users_may_forget)
                    .then(|| "the log can't be erased or pruned early".into()),
            ),
            (
                "forwarding",
                settings
                    .collector
                    .as_ref()
                    .map(|it| format!("to {}", it.address)),
            ),
            ("endpoint", settings.endpoint.clone()),
            (
                "region",
                settings
                    .region
                    .as_ref()
                    .map(|region| format!("{region}{roaming}")),
            ),
            (
                "areas",
                (!off.is_empty()).then(|| format!("{} off", off.join(", "))),
            ),
            (
                "servers",
                settings.servers.as_ref().map(|all| {
                    if all.is_empty() {
                        "none".into()
                    } else {
                        all.join("; ")
                    }
                }),
            ),
        ];
        all.into_iter()
            .filter_map(|(what, to)| Some((what, to?)))
            .collect()
    }

    /// A sentence for each key in the user's rules that the admin's outranks.
    pub fn overruled(&self) -> Vec<String> {
        let file = self.admin().unwrap_or_default();
        self.settings()
            .overruled
            .iter()
            .map(|key| {
                format!(
                    "`{key}` in your rules has no force: your admin's rules in {file} outrank it."
                )
            })
            .collect()
    }
}
