//! Setup's last step: which model service to use, its key, and one test call.

use hushgate_gateway::Home;
use hushgate_providers::Provider;

use crate::commands::doctor::{Check, parts};
use crate::config::Config;
use crate::startup;
use crate::terminal::{prompt, say};

struct Offer {
    provider: Provider,
    title: &'static str,
    /// Keys of `[model]`, each with its prompt. An empty answer leaves the key as it is.
    settings: &'static [(&'static str, &'static str)],
    key: Option<&'static str>,
}

const MODEL: (&str, &str) = ("large", "The id of a model that can call tools");
const VISION: (&str, &str) = (
    "vision",
    "The id of a model that can read images, or Return for the same one",
);

const OFFERS: [Offer; 6] = [
    Offer {
        provider: Provider::Bedrock,
        title: "Nova on Amazon Bedrock",
        settings: &[("region", "The AWS region, or Return to leave it as it is")],
        key: Some("Your Bedrock API key, or Return to use your AWS profile"),
    },
    Offer {
        provider: Provider::Nova,
        title: "Amazon's Nova API, which needs no AWS account",
        settings: &[],
        key: Some("Your Nova API key"),
    },
    Offer {
        provider: Provider::Nebius,
        title: "Nemotron on Nebius Token Factory",
        settings: &[],
        key: Some("Your Nebius API key"),
    },
    Offer {
        provider: Provider::Ollama,
        title: "Ollama on this machine",
        settings: &[MODEL, VISION],
        key: None,
    },
    Offer {
        provider: Provider::LlamaCpp,
        title: "llama.cpp on this machine",
        settings: &[],
        key: None,
    },
    Offer {
        provider: Provider::Openai,
        title: "Another service with OpenAI's chat completions",
        settings: &[
            ("endpoint", "Its base URL, which often ends in /v1"),
            MODEL,
            VISION,
        ],
        key: Some("Its API key, or Return if it needs none"),
    },
];

/// Keys of `[model]` that mean nothing at another provider.
const OF_ONE_PROVIDER: [&str; 5] = ["endpoint", "key_variable", "small", "large", "vision"];

pub(super) fn choose(home: &Home) -> anyhow::Result<Vec<Check>> {
    let what = "Type a provider's number, or Return to leave it as it is";
    if let Some(index) = prompt::choice(what, OFFERS.iter().map(|offer| offer.title))? {
        let offer = &OFFERS[index];
        offer.save_settings(home)?;
        if let Some(what) = offer.key {
            let key = prompt::secret(&format!("{what} (it won't be shown)"))?;
            let core = startup::Core::as_it_is(&Config::load(home)?)?;
            if !key.trim().is_empty()
                && let Err(fault) = core.providers.store_key(Some(&key))
            {
                return Ok(vec![Check::of("Key", Err(fault), "Paste the key alone.")]);
            }
        }
    }
    Ok(vec![parts::provider(&Config::load(home)?, true)])
}

impl Offer {
    fn save_settings(&self, home: &Home) -> anyhow::Result<()> {
        let mut answers = vec![("provider", self.provider.name().to_owned())];
        for (key, what) in self.settings {
            answers.push((key, prompt::optional(what)?));
        }
        let switching = Config::load(home)?.model.provider != self.provider;
        let mut dropped = Vec::new();
        Config::edit(home, "model", |model| {
            for key in OF_ONE_PROVIDER.into_iter().filter(|_| switching) {
                let old = model.remove(key);
                dropped.extend(old.and_then(|old| Some(format!("{key} = {}", old.as_str()?))));
            }
            for (key, answer) in answers.iter().filter(|(_, answer)| !answer.is_empty()) {
                model.insert(key, toml_edit::value(answer));
            }
        })?;
        if !dropped.is_empty() {
            say(&format!(
                "The earlier provider's settings were taken out: {}",
                dropped.join(", ")
            ))?;
        }
        Ok(())
    }
}
