//! A file in a mail, on its way in or out.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use lettre::message::SinglePart;
use lettre::message::header::ContentType;
use serde::{Deserialize, Serialize};

use crate::error::{Attempt, Result, failed, invalid};
use crate::files::{self, paths};
use crate::text::one_line;
use crate::{Services, documents};

const LONGEST_NAME: usize = 200;

pub(super) struct Attachment {
    pub(super) name: String,
    pub(super) bytes: Vec<u8>,
}

/// A file of the user's, as it was when they were asked.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Enclosure {
    pub(super) path: String,
    size: u64,
    changed: Option<SystemTime>,
}

impl Enclosure {
    pub(super) fn all(services: &Services, written: &[String]) -> Result<Vec<Self>> {
        let files = written
            .iter()
            .map(|path| Self::at(paths::resolve(services, path)?));
        let files = files.collect::<Result<Vec<_>>>()?;
        if files.iter().map(|file| file.size).sum::<u64>() > documents::LARGEST_MB << 20 {
            let limit = documents::LARGEST_MB;
            return Err(invalid(format!(
                "the attachments are over the limit of {limit} MB"
            )));
        }
        Ok(files)
    }

    fn at(path: String) -> Result<Self> {
        Ok(Self {
            size: files::size_of(path.as_ref())?,
            changed: fs::metadata(&path).and_then(|file| file.modified()).ok(),
            path,
        })
    }

    pub(super) async fn load(&self, services: &Services) -> Result<Attachment> {
        let bytes = files::contents(services, &self.path).await?;
        if Self::at(self.path.clone())? != *self {
            return Err(failed("an attachment has changed, so nothing was done"));
        }
        Ok(Attachment::new(&self.path, bytes))
    }
}

impl Attachment {
    /// A stranger may have chosen the name, so it loses any folder and can't be a hidden file's.
    pub(super) fn new(name: &str, bytes: Vec<u8>) -> Self {
        let is_direction_mark = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = one_line(&name.replace(is_direction_mark, ""));
        let end = name.get(name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME))..);
        let name = match end.unwrap_or_default().trim_start_matches(['.', ' ']) {
            "" => "attachment".to_owned(),
            name => name.to_owned(),
        };
        Self { name, bytes }
    }

    pub(super) fn into_part(self) -> Result<SinglePart> {
        let kind = mime_guess::from_path(&self.name).first_or_octet_stream();
        // A mail within a mail may not be in base64, which every attachment here is.
        let kind = match kind.type_().as_str() {
            "message" => "application/octet-stream",
            _ => kind.essence_str(),
        };
        let kind = ContentType::parse(kind).could_not("attach the file")?;
        // Any other encoding would change the ends of a text file's lines.
        let base64 = lettre::message::header::ContentTransferEncoding::Base64;
        let body = lettre::message::Body::new_with_encoding(self.bytes, base64);
        let body = body.map_err(|_| failed("could not attach the file"))?;
        Ok(lettre::message::Attachment::new(self.name).body(body, kind))
    }

    /// Writes it under a name that is free, so that nothing is replaced.
    pub(super) fn save_in(&self, folder: &Path) -> std::io::Result<PathBuf> {
        fs::create_dir_all(folder)?;
        let dot = self.name.rfind('.').unwrap_or(self.name.len());
        let (stem, ending) = self.name.split_at(dot);
        let mut path = folder.join(&self.name);
        for copy in 2.. {
            match hushgate_audit::private::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    path = folder.join(format!("{stem} ({copy}){ending}"));
                }
                file => {
                    let mut file = file?;
                    quarantine(&file)?;
                    file.write_all(&self.bytes)?;
                    break;
                }
            }
        }
        Ok(path)
    }
}

/// Has Gatekeeper check the file before it is first opened, as for any download.
fn quarantine(file: &File) -> std::io::Result<()> {
    if cfg!(target_os = "macos") {
        let mark = format!("0081;{:x};Hushgate;", chrono::Utc::now().timestamp());
        let flags = rustix::fs::XattrFlags::empty();
        rustix::fs::fsetxattr(file, "com.apple.quarantine", mark.as_bytes(), flags)?;
    }
    Ok(())
}
