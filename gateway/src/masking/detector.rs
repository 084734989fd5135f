//! Builds the vault's detector from the config, the contacts and the rules' lists.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hushgate_policy::Policy;
use hushgate_vault::{Contact, CustomPattern, Detector, Error, Settings};

use crate::settings::MaskingConfig;

const LARGEST_VCARD_FILE: u64 = 256 * 1024 * 1024;

impl MaskingConfig {
    /// Drops the settings that would weaken masking under an admin, and says so of each.
    pub fn hold_to(&mut self, policy: &Policy) -> Vec<String> {
        let Some(lock) = policy.lock("Masking can't be weakened") else {
            return Vec::new();
        };
        let loosened = [
            ("names", !std::mem::replace(&mut self.names, true)),
            ("name_model", self.name_model.take().is_some()),
            (
                "system_contacts",
                self.system_contacts.take_if(|it| !*it).is_some(),
            ),
        ];
        loosened
            .into_iter()
            .filter(|it| it.1)
            .map(|(key, _)| format!("`{key}` in config.toml has no force. {lock}"))
            .collect()
    }

    /// A detector for these settings and rules, with the name model in this folder if one is given.
    /// `tell` gets any news for the user.
    pub fn detector(
        &self,
        policy: &Policy,
        name_model: Option<PathBuf>,
        tell: &dyn Fn(String),
    ) -> Result<Arc<Detector>, Error> {
        let lists = &policy.settings().masking;
        let patterns = lists.patterns.iter().map(|pattern| CustomPattern {
            kind: pattern.kind.clone(),
            regex: pattern.regex.clone(),
        });
        let system = cfg!(target_os = "macos").then_some(hushgate_vault::system_contacts);
        Detector::new(Settings {
            name_model,
            contacts: self.read_contacts(system, tell)?,
            account: whoami::fallible::username().ok().map(Into::into),
            always: lists.always.clone(),
            never: lists.never.clone(),
            patterns: patterns.collect(),
        })
        .map(Arc::new)
    }

    fn read_contacts(
        &self,
        system: Option<impl FnOnce() -> Result<Vec<Contact>, Error>>,
        tell: &dyn Fn(String),
    ) -> Result<Vec<Contact>, Error> {
        let mut contacts = match system
            .filter(|_| self.system_contacts != Some(false))
            .map(|read| read())
        {
            Some(Err(error)) if self.system_contacts.is_none() => {
                tell(format!("Going on without the Contacts app: {error}."));
                Vec::new()
            }
            read => read.transpose()?.unwrap_or_default(),
        };
        if let Some(path) = &self.contacts {
            let text =
                read(path).map_err(|e| Error::Contacts(format!("{}: {e}", path.display())))?;
            contacts.extend(hushgate_vault::read_vcards(&text)?);
        }
        Ok(contacts)
    }
}

fn read(path: &Path) -> std::io::Result<String> {
    if path.metadata()?.len() > LARGEST_VCARD_FILE {
        return Err(std::io::Error::other(
            "the file is over the limit of 256 MB",
        ));
    }
    std::fs::read_to_string(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_of_contacts_stops_only_a_user_who_asked_for_them() {
        for (system_contacts, goes_on, is_told) in [
            (None, true, true),
            (Some(true), false, false),
            (Some(false), true, false),
        ] {
            let (config, told) = (
                MaskingConfig {
                    system_contacts,
                    ..MaskingConfig::default()
                },
                std::cell::Cell::new(false),
            );
            let read = config
                .read_contacts(Some(|| Err(Error::Contacts("refused".into()))), &|_| {
                    told.set(true)
                });
            assert_eq!((read.is_ok(), told.get()), (goes_on, is_told));
        }
    }
}
