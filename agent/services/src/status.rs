//! The time, and how the computer is doing.

use chrono::Utc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Attempt, Result, blocking};
use crate::output::Written;
use crate::tool::{Call, Deed, Tool};
use crate::{Output, Services};

const GIGABYTE: f64 = 1e9;

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Topic {
    Time,
    Date,
    Battery,
    Disk,
    All,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Status {
    topic: Topic,
}

impl Tool for Status {
    const NAME: &'static str = "system_status";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Get the time, or this computer's battery, disk, memory and load.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("look at the computer's status", self))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let (now, home) = (
            services.zone().wall(Utc::now()),
            services.places.user.clone(),
        );
        let disk = move || {
            let disk = rustix::fs::statvfs(&home).could_not("look at the disk")?;
            let [free, all] = [disk.f_bavail, disk.f_blocks]
                .map(|blocks| blocks as f64 * disk.f_frsize as f64 / GIGABYTE);
            Ok(format!(
                "The disk has {free:.0} of {all:.0} gigabytes free."
            ))
        };
        let told = move || match plan.topic {
            Topic::Time => Ok(now.format("It is %-I:%M %P.").to_string()),
            Topic::Date => Ok(now.format("It is %A, %-d %B %Y.").to_string()),
            Topic::Battery => Ok(battery()),
            Topic::Disk => disk(),
            Topic::All => Ok([battery(), disk()?, load()].join(" ")),
        };
        Ok(Output::by_anyone(blocking(told).await?))
    }
}

fn battery() -> String {
    use starship_battery::{Manager, State};
    let first = Manager::new()
        .and_then(|manager| manager.batteries())
        .ok()
        .and_then(|mut all| all.next());
    match first {
        None => "I find no battery.".into(),
        Some(Err(error)) => format!("The battery can't be read: {error}."),
        Some(Ok(it)) => format!(
            "The battery is at {:.0} percent{}.",
            it.state_of_charge().value * 100.0,
            if it.state() == State::Charging {
                ", and charging"
            } else {
                ""
            }
        ),
    }
}

fn load() -> String {
    let mut system = sysinfo::System::new();
    system.refresh_cpu_usage();
    std::thread::sleep(sysinfo::MINIMUM_CPU_UPDATE_INTERVAL);
    system.refresh_cpu_usage();
    system.refresh_memory();
    let [used, all] =
        [system.used_memory(), system.total_memory()].map(|bytes| bytes as f64 / GIGABYTE);
    format!(
        "Memory has {used:.1} of {all:.0} gigabytes in use. The processor is {:.0} percent busy.",
        system.global_cpu_usage()
    )
}
