//! `audit prune`, `audit forward` and `audit restart`.

use anyhow::bail;
use hushgate_audit::{Error, Keys, Log, Now, verify};
use hushgate_gateway::Home;
use hushgate_serve::review::{Collector, Duties, words};

use super::open_log;
use crate::exit::{Exit, misuse};
use crate::startup;

fn duties(home: &Home) -> anyhow::Result<Duties> {
    Ok(hushgate_serve::review::duties(&*startup::policy(home)?)?)
}

pub(super) fn prune(home: &Home) -> anyhow::Result<Exit> {
    let Duties {
        retention,
        collector,
    } = duties(home)?;
    let pruned = open_log(home)?.prune(
        retention,
        collector.as_ref().map(Collector::url),
        &Now::read(),
    )?;
    for (what, days, through) in [
        ("Records", retention.records_days, pruned.records),
        (
            "Screenshots and values",
            retention.screenshots_days,
            pruned.screenshots,
        ),
    ] {
        let days = words::count(days.into(), "day");
        match through {
            0 => println!("{what} are kept for {days}: nothing to remove."),
            _ => println!("{what} are kept for {days}: removed up to record {through}."),
        }
    }
    Ok(Exit::Done)
}

pub(super) fn forward(home: &Home) -> anyhow::Result<Exit> {
    let Some(collector) = duties(home)?.collector else {
        bail!(misuse("the admin's rules name no syslog collector"));
    };
    let sent = collector.forward(&*open_log(home)?)?;
    println!("Sent {} to {collector}.", words::count(sent, "record"));
    Ok(Exit::Done)
}

pub(super) fn restart(home: &Home) -> anyhow::Result<Exit> {
    let (folder, store) = (home.folder(), home.key_store());
    let checked = Keys::find(folder, store)
        .and_then(|keys| keys.map(|keys| verify(folder, &keys)).transpose());
    let reason = match checked {
        Ok(_) => bail!(misuse("the log is whole, so there is nothing to set aside")),
        Err(Error::Broken(fault)) => fault.to_string(),
        Err(Error::KeyLost(_)) => "the owner's key was lost".to_owned(),
        Err(error) => return Err(error.into()),
    };
    let aside = Log::restart(folder, store, &reason)?;
    println!("Began a new log. The old one is in {}.", aside.display());
    Ok(Exit::Done)
}
