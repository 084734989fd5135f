//! The shortcuts in a window's menu bar.

use atspi::{Role, State};
use futures::future::try_join_all;
use hushgate_policy::Keys;

use super::Handle;
use crate::Result;
use crate::native::bus::wait;
use crate::platform::Shortcut;

/// A menu bar is near the top of its window's tree.
const DEEPEST: usize = 6;
const MOST_AT_ONE_DEPTH: usize = 60;

impl Handle {
    pub(in crate::native) fn shortcuts(&self) -> Result<Vec<Shortcut>> {
        let root = self.clone();
        wait(async move {
            let mut items = Vec::new();
            for bar in root.menu_bars().await? {
                let roles = [Role::MenuItem, Role::CheckMenuItem, Role::RadioMenuItem];
                let found = bar.matches(&[], &roles, true).await?;
                items.extend(found.into_iter().flatten().map(|it| bar.at(it)));
            }
            let shortcuts = try_join_all(items.iter().map(Self::shortcut)).await?;
            Ok(shortcuts.into_iter().flatten().collect())
        })?
    }

    async fn menu_bars(self) -> Result<Vec<Self>> {
        let mut level = vec![self];
        for _ in 0..DEEPEST {
            let roles = try_join_all(level.iter().map(Self::role)).await?;
            let with = |wanted: &[Role]| -> Vec<_> {
                let pairs = level.iter().zip(&roles);
                pairs
                    .filter(|(_, role)| role.is_some_and(|it| wanted.contains(&it)))
                    .map(|(it, _)| it.clone())
                    .collect()
            };
            let bars = with(&[Role::MenuBar]);
            if !bars.is_empty() {
                return Ok(bars);
            }
            // Only what lays a window out is opened, so that no table or page is ever listed.
            let holders = with(&[
                Role::Frame,
                Role::Panel,
                Role::Filler,
                Role::RootPane,
                Role::ToolBar,
            ]);
            level = try_join_all(holders.iter().map(Self::listed_children))
                .await?
                .concat();
            level.truncate(MOST_AT_ONE_DEPTH);
        }
        Ok(Vec::new())
    }

    async fn shortcut(&self) -> Result<Option<Shortcut>> {
        let binding = self.call::<String>(("org.a11y.atspi.Action", "GetKeyBinding"), &0_i32);
        let Some(keys) = binding.await?.and_then(|it| accelerator(&it)) else {
            return Ok(None);
        };
        let (label, states) = futures::try_join!(self.name(), self.states())?;
        let disabled = !states.has(State::Sensitive) && !states.has(State::Enabled);
        Ok(Some(Shortcut {
            keys,
            label,
            disabled,
        }))
    }
}

/// A binding is a mnemonic, the way through the menus and the accelerator, between semicolons.
fn accelerator(binding: &str) -> Option<Keys> {
    let written = binding
        .splitn(3, ';')
        .nth(2)
        .or((!binding.contains(';')).then_some(binding))?;
    let written = written
        .replace("Primary", "Control")
        .replace('<', "")
        .replace('>', "+");
    let mut keys: Keys = written.parse().ok()?;
    // Super is not the key that `cmd` stands for here.
    let is_super = std::mem::replace(&mut keys.modifiers.cmd, keys.modifiers.ctrl);
    keys.modifiers.ctrl = false;
    (!is_super).then_some(keys)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_toolkits_binding_gives_its_accelerator() {
        for (binding, keys) in [
            ("s;<Alt>f:s;<Primary>s", Some("cmd+s")),
            (
                "D;<Alt>F:D;<Control><Shift>Return",
                Some("cmd+shift+return"),
            ),
            ("Ctrl+Shift+Del", Some("cmd+shift+delete")),
            ("s;<Alt>f:s;", None),
            (";;<Super>l", None),
            ("", None),
        ] {
            assert_eq!(
                accelerator(binding),
                keys.map(|it| it.parse().unwrap()),
                "{binding}"
            );
        }
    }
}
