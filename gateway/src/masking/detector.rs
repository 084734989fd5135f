//! Builds the vault's detector from the config, the contacts and the rules' lists.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hushgate_policy::Policy;
use hushgate_vault::{Contact, CustomPattern, Detector, Error, Settings};

use crate::settings::MaskingConfig;

const LARGEST_VCARD_FILE: u64 = 256 * 1024 * 1024;

impl MaskingConfig {
    /// A detector for these settings and rules, with the name model in this folder if one is given.
    pub fn detector(
        &self,
        policy: &Policy,
        name_model: Option<PathBuf>,
    ) -> Result<Arc<Detector>, Error> {
        let lists = &policy.settings().masking;
        let patterns = lists.patterns.iter().map(|pattern| CustomPattern {
            kind: pattern.kind.clone(),
            regex: pattern.regex.clone(),
        });
        Detector::new(Settings {
            name_model,
            contacts: self.read_contacts()?,
            always: lists.always.clone(),
            never: lists.never.clone(),
            patterns: patterns.collect(),
        })
        .map(Arc::new)
    }

    fn read_contacts(&self) -> Result<Vec<Contact>, Error> {
        let mut contacts = Vec::new();
        if self.system_contacts && cfg!(target_os = "macos") {
            contacts = hushgate_vault::system_contacts()?;
        }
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
