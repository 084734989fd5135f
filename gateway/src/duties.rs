//! What the rules ask of the audit log.

use hushgate_audit::{Collector, Duties, Retention, Text};
use hushgate_policy::Policy;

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
