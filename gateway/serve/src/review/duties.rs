//! What the rules ask of the audit log.

use hushgate_audit::{Retention, Text};
use hushgate_policy::Policy;

use super::Collector;

/// What the rules in force ask of the log.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Duties {
    /// How long to keep things.
    pub retention: Retention,
    /// Where to forward records.
    pub collector: Option<Collector>,
}

/// The retention periods and the syslog collector that these rules set.
pub fn duties(policy: &Policy) -> hushgate_audit::Result<Duties> {
    let settings = policy.settings();
    let collector = settings.collector.as_ref().map(|named| {
        let text = if named.include_text {
            Text::Included
        } else {
            Text::LeftOut
        };
        let ca_file = named.ca_file.as_ref().map(Into::into);
        Collector::new(&named.address, named.tls, ca_file, text)
    });
    Ok(Duties {
        retention: Retention::new(settings.retention.days, settings.retention.sealed_days),
        collector: collector.transpose()?,
    })
}
