//! A check for each part. `setup` runs the same ones. None downloads anything.

use std::time::Instant;

use crate::startup::Core;
use anyhow::{Context as _, ensure};
use hushgate_audit::{Keys, Log, verify};
use hushgate_desktop::Desktop;
use hushgate_gateway::hub::Channel;
use hushgate_gateway::masking::pixels::Frame;
use hushgate_gateway::masking::{Detector, Scratch, Settings};
use hushgate_gateway::model::{Message, Part, Prompt};
use hushgate_gateway::{Content, Conversation, Halt, Home, Names, Opening, Route};
use hushgate_policy::{Layer, Policy};
use hushgate_providers::Tier;
use hushgate_serve::review::words::count;

use super::Check;
use crate::config::Config;
use crate::{download, startup};

const MAC: bool = cfg!(target_os = "macos");
pub(super) const PROVIDER: &str = "Model provider";
const DOWNLOAD: &str = "Run `hushgate setup --models`, or wait: it is downloaded on first use.";
const DOWNLOAD_AGAIN: &str =
    "Delete the model's folder and run `hushgate setup --models`, or mend its path in config.toml.";
const VOICE_OFF: &str = "`enabled` is false under [voice]";
pub(super) const MEND_OCR: &str = match MAC {
    true => "Report this output, with your version of macOS.",
    false => "Install tesseract-ocr and tesseract-ocr-eng.",
};

pub(super) fn config(home: &Home, fault: Option<&anyhow::Error>) -> Check {
    let path = home.config_file();
    let found = match fault {
        Some(fault) => Err(fault),
        None if path.exists() => Ok(path.display().to_string()),
        None => Ok(format!("the defaults, as there is no {}", path.display())),
    };
    Check::of(
        "Config",
        found,
        "Mend the file. docs/config.md lists every key.",
    )
}

pub(super) fn rules(home: &Home) -> Check {
    let found = startup::policy(home).map(|policy| {
        let files = policy
            .sources()
            .filter(|(layer, _)| *layer != Layer::Shipped);
        let files: String = files.map(|(_, name)| format!(", and {name}")).collect();
        let rules = count(policy.rules().count() as u64, "rule");
        format!("{rules}, from the shipped file{files}")
    });
    let fix = "Mend the file, and try it with `hushgate policy check`. Until then nothing is sent or done.";
    Check::of("Rules", found, fix)
}

/// `None` where there is no admin.
pub(super) fn locks(home: &Home, config: &Config) -> Option<Check> {
    let policy = startup::policy(home).ok()?;
    let locks: Vec<_> = policy
        .locks()
        .into_iter()
        .map(|(what, to)| format!("{what} ({to})"))
        .collect();
    let locked = format!(
        "by {}: {}. {}",
        policy.admin()?,
        if locks.is_empty() {
            "nothing".into()
        } else {
            locks.join(", ")
        },
        config.overruled.join(" ")
    );
    Some(Check::of(
        "Locked",
        Ok::<_, String>(locked.trim_end_matches([' ', '.']).to_owned()),
        "",
    ))
}

pub(super) fn log(home: &Home) -> Check {
    let inspect = || -> anyhow::Result<String> {
        let folder = home.folder();
        let Some(keys) = Keys::find(folder, home.key_store())? else {
            return Ok(format!("nothing is recorded yet in {}", folder.display()));
        };
        let records = count(verify(folder, &keys)?.records, "record");
        Log::open(folder, &keys)?;
        Ok(format!("whole, with {records} in {}", folder.display()))
    };
    let fix = "Make the folder writable and free some space. If the log is not whole, restore its files, \
               or run `hushgate audit restart` to set them aside.";
    Check::of("Log", inspect(), fix)
}

pub(crate) fn permissions() -> Vec<Check> {
    let needs = Desktop::permissions().into_iter();
    let checks = needs.map(|need| {
        let found = need.granted.then(|| "available".to_owned());
        Check::of(need.name, found.ok_or("not available"), need.fix)
    });
    checks.collect()
}

pub(crate) fn ocr() -> Check {
    let read = || -> anyhow::Result<String> {
        let frame = Frame::decode(include_bytes!("sample.png"))?;
        let mut ocr = crate::download::ocr();
        let lines = ocr.read(&frame)?;
        let text: String = lines.iter().map(|line| line.text.expose()).collect();
        ensure!(text.contains("2468"), "it read a sample as \"{text}\"");
        Ok(format!("{} read a sample", ocr.engine()))
    };
    Check::of("OCR", read(), MEND_OCR)
}

pub(crate) fn microphone(config: &Config) -> Check {
    const NAME: &str = "Microphone";
    if !config.voice.enabled {
        return Check::off(NAME, VOICE_OFF);
    }
    let heard = hushgate_voice::check_microphone(&config.voice.microphones());
    let fix = heard.as_ref().err().map_or("", |fault| fault.fix());
    Check::of(NAME, heard.map(|name| format!("{name} gives sound")), fix)
}

pub(crate) fn speech_output(config: &Config) -> Check {
    const NAME: &str = "Speech output";
    if !config.voice.enabled {
        return Check::off(NAME, VOICE_OFF);
    }
    let fix = match MAC {
        true => "Choose an output in System Settings, under Sound.",
        false => "Install espeak-ng, and connect a loudspeaker.",
    };
    Check::of(NAME, hushgate_voice::check_speech_output(), fix)
}

pub(crate) fn speech_model(config: &Config) -> Check {
    const NAME: &str = "Speech model";
    if !config.voice.enabled {
        return Check::off(NAME, VOICE_OFF);
    }
    if config.voice.needs_download() {
        return Check::off(NAME, "not downloaded").with_fix(DOWNLOAD);
    }
    let loaded = config.voice.prepare_model().and_then(|path| {
        config.voice.ear()?;
        Ok(path.display().to_string())
    });
    Check::of(NAME, loaded, DOWNLOAD_AGAIN)
}

pub(crate) fn contacts(config: &Config) -> Check {
    const NAME: &str = "Contacts";
    let masking = &config.masking;
    if masking.contacts.is_none() && !(MAC && masking.system_contacts != Some(false)) {
        return Check::off(NAME, "`contacts` under [masking] names no vCard file");
    }
    let refusal = std::cell::Cell::new(None);
    let read = masking.detector(&Policy::shipped(), None, &|news| refusal.set(Some(news)));
    if let (Ok(_), Some(news)) = (&read, refusal.take()) {
        return Check::off(NAME, &news);
    }
    let fix = "Mend `contacts` under [masking]. On a Mac, allow Contacts under Privacy and Security, \
               or set `system_contacts = false`.";
    Check::of(NAME, read.map(|_| "they can be read".into()), fix)
}

pub(crate) fn name_model(config: &Config) -> Check {
    const NAME: &str = "Name model";
    if !config.masking.names {
        return Check::off(
            NAME,
            "`names` is false under [masking], so most names are not masked",
        );
    }
    let Some(folder) = startup::name_model_present(config) else {
        return Check::off(NAME, "not downloaded").with_fix(DOWNLOAD);
    };
    let mask = || -> anyhow::Result<String> {
        let detector = Detector::new(Settings {
            name_model: Some(folder.clone()),
            ..Settings::default()
        })?;
        let sample = "i had lunch with temperance oyelaran yesterday";
        let (masked, _) = Scratch::new(detector.into()).mask(sample)?;
        ensure!(
            !masked.as_str().contains("oyelaran"),
            "it missed a sample name"
        );
        Ok(folder.display().to_string())
    };
    Check::of(NAME, mask(), DOWNLOAD_AGAIN)
}

pub(crate) fn memory_model() -> Check {
    const NAME: &str = "Memory model";
    match download::present(&download::EMBEDDINGS) {
        Some(folder) => Check::of(NAME, anyhow::Ok(folder.display().to_string()), ""),
        None => Check::off(NAME, "not downloaded").with_fix(DOWNLOAD),
    }
}

pub(crate) fn provider(config: &Config, call: bool) -> Check {
    let name = config.model.provider.name();
    let inspect = async {
        let core = Core::as_it_is(config)?;
        if !core.providers.has_model().await? {
            let why = "none is connected, so only direct commands work";
            return Ok(Check::off(PROVIDER, why).with_fix("Run `hushgate setup`."));
        }
        if config.masking.names && startup::name_model_present(config).is_none() {
            let why = format!("{name} is set up, but nothing is sent without the name model");
            return Ok(Check::off(PROVIDER, &why).with_fix(DOWNLOAD));
        }
        let detail = match call {
            true => format!(
                "{name} answered a test call in {:.1} s",
                test_call(&core).await?
            ),
            false => format!("{name} is set up, and was not called"),
        };
        anyhow::Ok(Check::of(PROVIDER, anyhow::Ok(detail), ""))
    };
    let checked = startup::runtime().and_then(|runtime| runtime.block_on(inspect));
    let fix =
        "Run `hushgate setup` to change the provider or its key. docs/models.md has the settings.";
    checked.unwrap_or_else(|fault| Check::of(PROVIDER, Err(fault), fix))
}

/// A few tokens, through the vault, the gate and the log like any others. Gives the seconds taken.
async fn test_call(core: &Core) -> anyhow::Result<f32> {
    let models = core.providers.models().await?.ok_or(Halt::NoModel)?;
    let request = core
        .channels
        .request("Answer with the one word ready".into(), Channel::Terminal);
    let (mut conversation, since) = (Conversation::new(&core.gateway)?, Instant::now());
    let task = core
        .gateway
        .begin(&mut conversation, Opening::Request(&request, Names::Masked))
        .await;
    let mut task = task
        .map_err(|refusal| refusal.halt)
        .context("the test call failed")?;
    task.route(Route::Router, "a test of the connection")?;
    let prompt = Prompt {
        system: "This is a test of the connection.",
        messages: vec![Message::User(vec![Part::Text(task.request().clone())])],
        tools: Vec::new(),
        must_call: false,
    };
    match task
        .consult(
            &mut models.choose(Tier::Small),
            "a test needs no more",
            Content::Prompt(prompt),
        )
        .await
    {
        Ok(turn) => drop(task.finish(&turn.text.unwrap_or_default())?),
        Err(halt) => {
            task.fail(Some(&halt), &halt.to_string())?;
            return Err(halt).context("the test call failed");
        }
    }
    Ok(since.elapsed().as_secs_f32())
}
