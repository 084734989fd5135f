//! Whose records a command reads: this machine's, or those of many.

use std::path::PathBuf;

use hushgate_audit::{Filter, Log, Office};
use hushgate_gateway::Home;
use hushgate_serve::review::{Records, Sources};

use super::filter::FilterArgs;
use crate::exit::misuse;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Many machines")]
pub(super) struct SourceArgs {
    /// A folder of exports or a collector's file, in place of this machine's log
    #[arg(long, value_name = "PATH")]
    from: Option<PathBuf>,
    /// A file or a folder of the machines' public keys, besides any in that folder
    #[arg(long, value_name = "PATH", requires = "from")]
    keys: Vec<PathBuf>,
}

pub(super) enum Source {
    Own(Log),
    Many(Office),
}

impl SourceArgs {
    pub(super) fn sources(&self) -> Option<Sources> {
        self.from.clone().map(|from| Sources {
            from,
            keys: self.keys.clone(),
        })
    }

    /// `None` if Hushgate has never run here.
    pub(super) fn open(&self, home: &Home) -> anyhow::Result<Option<Source>> {
        let Some(sources) = self.sources() else {
            return Ok(super::find_log(home)?.map(Source::Own));
        };
        let office = sources.read()?;
        if !office.is_whole() {
            office
                .standing()
                .iter()
                .for_each(|line| eprintln!("{}", hushgate_policy::printable(line)));
        }
        Ok(Some(Source::Many(office)))
    }
}

impl Source {
    pub(super) fn records(&self) -> &dyn Records {
        match self {
            Self::Own(log) => &**log,
            Self::Many(office) => office,
        }
    }

    pub(super) fn filter(&self, args: &FilterArgs) -> anyhow::Result<Filter> {
        let tasks = match (self, &args.value) {
            (_, None) => None,
            (Self::Own(log), Some(value)) => Some(log.tasks_with(value)?),
            (Self::Many(_), Some(_)) => {
                return Err(misuse(
                    "a value's tags never leave their machine; run --value there",
                ));
            }
        };
        Ok(Filter {
            tasks,
            ..args.to_filter(self.records())?
        })
    }
}
