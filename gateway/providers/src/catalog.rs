//! Which model does which work, what it is called, what stands in for it and what it costs.

use std::collections::BTreeMap;

use crate::config::{ModelConfig, Price, Provider, is_in_ollamas_cloud};
use crate::error::ModelError;
use hushgate_gateway::model::Usage;

/// The kind of work that a model is picked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Short requests, where speed matters most.
    Small,
    /// Planning and long requests.
    Large,
    /// Anything with a screenshot.
    Vision,
}

const MICRO: &str = "amazon.nova-micro-v1:0";
const LITE: &str = "amazon.nova-lite-v1:0";
const PRO: &str = "amazon.nova-pro-v1:0";
const LITE_2: &str = "amazon.nova-2-lite-v1:0";

/// Bedrock's list prices in US regions, from LiteLLM 1.114.2's table.
const PRICES: [(&str, Price); 4] = [
    (
        MICRO,
        Price {
            input: 0.035,
            output: 0.14,
        },
    ),
    (
        LITE,
        Price {
            input: 0.06,
            output: 0.24,
        },
    ),
    (
        PRO,
        Price {
            input: 0.80,
            output: 3.20,
        },
    ),
    (
        LITE_2,
        Price {
            input: 0.33,
            output: 2.75,
        },
    ),
];
const FREE: Price = Price {
    input: 0.0,
    output: 0.0,
};
/// Stands in for a price that nobody gave. Zero would switch the spend cap off.
pub(crate) const ASSUMED: Price = Price {
    input: 3.0,
    output: 15.0,
};

/// The models of one provider.
pub(crate) struct Catalog {
    small: String,
    large: String,
    vision: String,
    names: BTreeMap<String, String>,
    fallback: BTreeMap<String, String>,
    prices: BTreeMap<String, Price>,
    unlisted: Price,
}

/// A provider's models when the config names none.
#[derive(Default)]
struct Defaults {
    /// Small, large and vision.
    tiers: Option<[String; 3]>,
    /// Stands in for the large and vision models.
    reserve: Option<String>,
    names: Vec<(&'static str, String)>,
}

impl Defaults {
    fn of(provider: Provider, region: &str) -> Self {
        let names: Vec<(&str, String)> = match provider {
            Provider::Bedrock => return Self::of_bedrock(region),
            Provider::Nova => vec![
                ("micro", "nova-micro-v1".into()),
                ("lite", "nova-2-lite-v1".into()),
                ("pro", "nova-pro-v1".into()),
            ],
            Provider::Nebius => vec![
                ("lightning", "nvidia/Nemotron-3_5-Lightning".into()),
                ("super", "nvidia/nemotron-3-super-120b-a12b".into()),
                ("ultra", "nvidia/Nemotron-3-Ultra-550b-a55b".into()),
            ],
            // llama.cpp serves the model that it was started with, under any name.
            Provider::LlamaCpp => {
                let tiers = Some(["default"; 3].map(String::from));
                return Self {
                    tiers,
                    ..Self::default()
                };
            }
            Provider::Ollama | Provider::Openai => return Self::default(),
        };
        let id = |index: usize| names[index].1.clone();
        let (vision, reserve) = match provider {
            Provider::Nebius => ("nvidia/Nemotron-3.5-Super-VL".into(), None),
            _ => (id(1), Some(id(2))),
        };
        Self {
            tiers: Some([id(0), id(1), vision]),
            reserve,
            names,
        }
    }

    /// An id's prefix picks the geography that serves it. `global.` is never a default, since it
    /// may take a request anywhere.
    fn of_bedrock(region: &str) -> Self {
        let (first, second) = match region.split('-').next() {
            // London and GovCloud have Nova in the region, and no profile for it.
            _ if region == "eu-west-2" || region.starts_with("us-gov-") => ("", None),
            Some("us") => ("us.", Some("us.")),
            Some("eu") => ("eu.", Some("eu.")),
            Some("ap") if region == "ap-northeast-1" => ("apac.", Some("jp.")),
            Some("ap") => ("apac.", None),
            _ => ("", None),
        };
        let [micro, lite, pro] = [MICRO, LITE, PRO].map(|id| format!("{first}{id}"));
        let lite = second.map_or(lite, |prefix| format!("{prefix}{LITE_2}"));
        Self {
            tiers: Some([micro.clone(), lite.clone(), lite.clone()]),
            reserve: Some(pro.clone()),
            names: vec![("micro", micro), ("lite", lite), ("pro", pro)],
        }
    }
}

impl Catalog {
    /// `local` says that the provider runs on this machine, where a model costs nothing. With no
    /// `region`, Bedrock's defaults are the ids that never leave the region that is asked.
    pub(crate) fn new(config: &ModelConfig, region: &str, local: bool) -> Result<Self, ModelError> {
        let defaults = Defaults::of(config.provider, region);
        let given = [&config.small, &config.large, &config.vision];
        if given
            .iter()
            .any(|id| id.as_ref().is_some_and(|id| id.trim().is_empty()))
        {
            return Err(ModelError::Config(
                "a model id under [model] is empty".into(),
            ));
        }
        // With no defaults, one id is enough for every tier.
        let any = config.large.as_ref().or(given.into_iter().flatten().next());
        let [small, large, vision] = (defaults.tiers)
            .or(any.map(|id| [id; 3].map(String::clone)))
            .ok_or_else(|| ModelError::Config("name a model with `large` under [model]".into()))?;
        let small = config.small.clone().unwrap_or(small);
        let large = config.large.clone().unwrap_or(large);
        let vision = config.vision.clone().unwrap_or(vision);

        if let Some((id, _)) = config.prices.iter().find(|(_, price)| {
            ![price.input, price.output]
                .iter()
                .all(|usd| usd.is_finite() && *usd >= 0.0)
        }) {
            return Err(ModelError::Config(format!(
                "the price of {id:?} must be zero or more"
            )));
        }

        let mut fallback = BTreeMap::from([(small.clone(), large.clone())]);
        // Someone who picked their own model is not moved to one that they didn't pick.
        for (id, given) in [(&large, &config.large), (&vision, &config.vision)] {
            if let (Some(reserve), None) = (&defaults.reserve, given) {
                fallback.insert(id.clone(), reserve.clone());
            }
        }
        fallback.extend(config.fallback.clone());
        fallback.retain(|id, other| id != other && !other.is_empty());

        let tiers = [("small", &small), ("large", &large), ("vision", &vision)];
        let names = (defaults.names.into_iter())
            .chain(tiers.map(|(name, id)| (name, id.clone())))
            .map(|(name, id)| (name.to_owned(), id))
            .chain(
                config
                    .names
                    .iter()
                    .map(|(name, id)| (spoken(name), id.clone())),
            )
            .collect();
        let free =
            config.provider == Provider::Nova || (local && config.provider != Provider::Bedrock);
        Ok(Self {
            small,
            large,
            vision,
            names,
            fallback,
            prices: config.prices.clone(),
            unlisted: if free { FREE } else { ASSUMED },
        })
    }

    pub(crate) fn id(&self, tier: Tier) -> &str {
        match tier {
            Tier::Small => &self.small,
            Tier::Large => &self.large,
            Tier::Vision => &self.vision,
        }
    }

    pub(crate) fn fallback(&self, id: &str) -> Option<&str> {
        self.fallback.get(id).map(String::as_str)
    }

    /// The id that a name stands for, however it was said: "Nova Pro", "the pro model", or the id.
    pub(crate) fn named(&self, name: &str) -> Option<&str> {
        (self.names.get(&spoken(name)))
            .or_else(|| self.names.values().find(|id| *id == name.trim()))
            .map(String::as_str)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    /// In US dollars.
    pub(crate) fn cost(&self, id: &str, usage: Usage) -> f64 {
        let listed = || {
            PRICES
                .iter()
                .find(|(base, _)| id.ends_with(base))
                .map(|(_, price)| price)
        };
        let unlisted = if is_in_ollamas_cloud(id) {
            &ASSUMED
        } else {
            &self.unlisted
        };
        self.prices
            .get(id)
            .or_else(listed)
            .unwrap_or(unlisted)
            .of(usage)
    }

    /// Every id that the config or the defaults name.
    pub(crate) fn ids(&self) -> std::collections::BTreeSet<&str> {
        self.names.values().map(String::as_str).collect()
    }
}

impl Price {
    /// In US dollars.
    pub(crate) fn of(&self, usage: Usage) -> f64 {
        (usage.input as f64 * self.input + usage.output as f64 * self.output) / 1e6
    }
}

/// Whether a model is known to read only text.
pub(crate) fn is_text_only(id: &str) -> bool {
    id.contains("nova-micro")
}

/// A name without the case, punctuation and filler that speech adds.
pub(crate) fn spoken(name: &str) -> String {
    name.to_lowercase()
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !["", "the", "model", "amazon", "nova", "nemotron"].contains(word))
        .map(|word| if word == "light" { "lite" } else { word })
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn catalog(config: &str, region: &str) -> Result<Catalog, ModelError> {
        Catalog::new(&toml::from_str(config).unwrap(), region, false)
    }

    #[test]
    fn default_models_stay_in_the_region_s_geography() {
        for (region, vision) in [
            ("us-west-2", "us.amazon.nova-2-lite-v1:0"),
            ("eu-west-3", "eu.amazon.nova-2-lite-v1:0"),
            ("ap-northeast-1", "jp.amazon.nova-2-lite-v1:0"),
            ("ap-south-1", "apac.amazon.nova-lite-v1:0"),
            ("eu-west-2", "amazon.nova-lite-v1:0"),
            ("us-gov-west-1", "amazon.nova-lite-v1:0"),
            ("sa-east-1", "amazon.nova-lite-v1:0"),
        ] {
            assert_eq!(catalog("", region).unwrap().id(Tier::Vision), vision);
        }
    }

    #[test]
    fn fallbacks_follow_the_config() {
        let shipped = catalog("", "us-east-1").unwrap();
        let large = shipped.id(Tier::Large);
        assert_eq!(shipped.fallback(shipped.id(Tier::Small)), Some(large));
        assert_eq!(shipped.fallback(large), Some("us.amazon.nova-pro-v1:0"));

        let own = catalog(
            "small = 'a'\nlarge = 'b'\nfallback = { a = '' }",
            "us-east-1",
        )
        .unwrap();
        assert_eq!([own.fallback("a"), own.fallback("b")], [None, None]);
    }

    #[test]
    fn a_provider_with_no_defaults_needs_one_id() {
        assert!(catalog("provider = 'ollama'", "").is_err());
        let one = catalog("provider = 'ollama'\nsmall = 'qwen3'", "").unwrap();
        assert_eq!([one.id(Tier::Large), one.id(Tier::Vision)], ["qwen3"; 2]);
        assert_eq!(one.fallback("qwen3"), None);
    }

    #[test]
    fn an_unknown_price_still_counts_towards_the_spend_cap() {
        let usage = Usage {
            input: 2_000_000,
            output: 1_000_000,
        };
        let prices = catalog("prices.own = { input = 1, output = 0.5 }", "us-east-1").unwrap();
        assert_eq!(prices.cost("own", usage), 2.5);
        assert_eq!(prices.cost("eu.amazon.nova-pro-v1:0", usage), 4.8);
        assert_eq!(prices.cost("other", usage), 21.0);
        assert!(catalog("prices.own = { input = nan, output = 1 }", "us-east-1").is_err());
    }

    #[test]
    fn models_are_found_by_their_spoken_names() {
        let models = catalog("names = { 'Deep Thought' = 'dt-42' }", "eu-west-1").unwrap();
        assert_eq!(models.named("Nova Pro."), Some("eu.amazon.nova-pro-v1:0"));
        assert_eq!(
            models.named("nova light"),
            Some("eu.amazon.nova-2-lite-v1:0")
        );
        assert_eq!(models.named("the deep thought model"), Some("dt-42"));
        assert_eq!(models.named("dt-42"), Some("dt-42"));
        assert_eq!(models.named("premier"), None);
    }
}
