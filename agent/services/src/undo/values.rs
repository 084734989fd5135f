//! How each kind of thing is named, read and written.

use crate::computer::{clipboard, media, notes, reminders};
use crate::error::{Attempt, Result, failed};
use crate::files::paths::in_words;
use crate::kept::Thing;
use crate::kept::files::State;
use crate::{Services, calendar, mail};

impl Thing {
    pub(super) fn in_words(&self, services: &Services) -> String {
        match self {
            Self::File(path) => in_words(&services.places.user, path.as_ref()),
            Self::Row { shelf, number } => format!("{shelf} {number}"),
            Self::Event(_) => "the event".into(),
            Self::Draft(_) => "the draft".into(),
            Self::Note(_) => "the note".into(),
            Self::Reminder(_) => "the reminder".into(),
            Self::Clipboard => "the clipboard".into(),
            Self::Volume | Self::Muting => "the volume".into(),
            Self::Typing { app, .. } => format!("the text in {app}"),
        }
    }

    /// The tool whose reading [`Thing::read`] amounts to.
    pub(super) fn reader(&self) -> Option<&'static str> {
        match self {
            Self::Event(_) => Some("calendar_list"),
            Self::Draft(_) => Some("mail_search"),
            Self::Note(_) => Some("note_read"),
            Self::Reminder(_) => Some("reminders_list"),
            Self::Clipboard => Some("clipboard_read"),
            Self::Typing { .. } => Some("screen_read"),
            Self::File(_) | Self::Row { .. } | Self::Volume | Self::Muting => None,
        }
    }

    pub(super) async fn read(&self, services: &Services) -> Result<Option<String>> {
        match self {
            Self::File(path) => State::value_at(path.as_ref()),
            Self::Row { shelf, number } => services
                .store
                .change(|shelves| shelves.json(shelf, *number)),
            Self::Event(id) => calendar::content(services, id).await,
            Self::Draft(id) => mail::draft_content(services, id).await,
            Self::Note(id) => notes::body(services, id).await,
            Self::Reminder(id) => reminders::content(services, id).await,
            Self::Clipboard => clipboard::value(services).await,
            Self::Volume => media::level_value(&services.programs).await,
            Self::Muting => media::muting_value(&services.programs).await,
            Self::Typing { window, label, .. } => {
                let (host, window) = (&services.host, *window);
                let field = hushgate_gateway::blocking(|| host.focused_field(window))
                    .filter(|field| field.label == *label);
                field
                    .map(|field| Some(field.value))
                    .ok_or_else(|| failed("its field no longer has the focus"))
            }
        }
    }

    /// For all but files and typing.
    pub(super) async fn write(&self, services: &Services, value: Option<&str>) -> Result<()> {
        let number = || {
            value
                .unwrap_or_default()
                .parse()
                .could_not("read what was kept")
        };
        match self {
            Self::Row { shelf, number } => services
                .store
                .change(|shelves| shelves.set_json(shelf, *number, value)),
            Self::Event(id) => calendar::set_content(services, id, value).await,
            Self::Draft(id) => mail::remove_draft(services, id).await,
            Self::Note(id) => notes::set_body(services, id, value).await,
            Self::Reminder(id) => reminders::set_content(services, id, value).await,
            Self::Clipboard => {
                clipboard::set_text(
                    services,
                    value.ok_or_else(|| failed("it held no text before"))?,
                )
                .await
            }
            Self::Volume => media::set_level(&services.programs, number()?).await,
            Self::Muting => media::set_muted(&services.programs, number()? == 1).await,
            Self::File(_) | Self::Typing { .. } => Ok(()),
        }
    }
}
