//! Which speech model to use, and getting it ready.

use std::path::PathBuf;

use anyhow::Context;
use hushgate_gateway::Home;
use hushgate_voice::{Ear, Whisper, convert_weights};

use super::Settings;
use crate::download::{self, Model};
use crate::exit::misuse;

const PREPROCESSOR: (&str, &str) = (
    "preprocessor_config.json",
    "9b5cd03a36fbb8a627c64d98a5b5b126ead95a77720723944487311f0110b666",
);
const VOCABULARY: (&str, &str) = (
    "vocab.json",
    "3ba3c3109ff33976c4bd966589c11ee14fcaa1f4c9e5e154c2ed7f99d80709e7",
);

const BASE: Model = Model {
    repo: "openai/whisper-base.en",
    files: &[
        (
            "config.json",
            "160c1df40a60d4ef5a6014d536fd845c33aabfd1f318458ac7f87cfe91ebbe76",
        ),
        (
            "model.safetensors",
            "d4dd5542fd6a1d35639e21384238f3bfe6c557c849d392b5905d33ee29e71db5",
        ),
        PREPROCESSOR,
        VOCABULARY,
    ],
};

const TINY: Model = Model {
    repo: "openai/whisper-tiny.en",
    files: &[
        (
            "config.json",
            "b5366317df280f79e6cc366f259f379674f81a8721d458acf2e00680ccb10b1d",
        ),
        (
            "model.safetensors",
            "db59695928ded6043adaef491a53ef4e12da9611184d77c53baa691a60b958ad",
        ),
        PREPROCESSOR,
        VOCABULARY,
    ],
};

impl Settings {
    /// The model to download, or `None` where the user names their own.
    fn published_model(&self) -> Option<&'static Model> {
        match self.model.to_str()? {
            "base.en" => Some(&BASE),
            "tiny.en" => Some(&TINY),
            _ => None,
        }
    }

    pub(crate) fn needs_download(&self) -> bool {
        self.published_model()
            .is_some_and(|model| download::present(model).is_none())
    }

    /// Downloads and converts the speech model, if that is not done yet. Blocks.
    pub(crate) fn prepare_model(&self) -> anyhow::Result<PathBuf> {
        let path = match self.published_model() {
            Some(model) => download::ensure(model).context("cannot get the speech model")?,
            None => self.own_model()?,
        };
        Ok(if path.is_dir() {
            convert_weights(&path)?
        } else {
            path
        })
    }

    /// The recogniser, loaded and ready.
    pub(crate) fn ear(&self) -> anyhow::Result<Ear> {
        let threads = self.threads.map(|threads| threads as usize);
        let whisper = Whisper::load(&self.prepare_model()?, threads)?;
        Ok(Ear::new(whisper, self.name.clone())?)
    }

    fn own_model(&self) -> anyhow::Result<PathBuf> {
        let path = crate::paths::resolve(&self.model, &Home::locate()?);
        if path.exists() {
            return Ok(path);
        }
        Err(misuse(format!(
            "voice.model is {}, which is not base.en, tiny.en, or a folder or file that exists",
            path.display()
        )))
    }
}
