//! The API's bearer token. It opens the model routes and nothing else.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use hushgate_audit::{private, random};
use ring::digest::{Digest, SHA256, digest};
use zeroize::Zeroizing;

const OWNER_ONLY: u32 = 0o600;
const SHORTEST: usize = 16;
const LONGEST: usize = 1024;

/// Only the hash is kept, and comparing hashes tells a timer nothing about the token.
pub(crate) struct Token(Digest);

impl Token {
    /// Reads the file, which is made first if it is missing.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let opened = (|| {
            if !path.try_exists()? {
                create(path)?;
            }
            read(path)
        })();
        opened.map_err(|error| {
            io::Error::other(format!(
                "{}: {error}; delete it to get a new token",
                path.display()
            ))
        })
    }

    pub(super) fn is_in(&self, headers: &HeaderMap) -> bool {
        presented(headers)
            .is_some_and(|token| digest(&SHA256, token.as_bytes()).as_ref() == self.0.as_ref())
    }
}

/// boto3 sends no bearer token over plain HTTP, so the token may stand as a signed request's access
/// key id too. Holding the token is the proof, as for a bearer; the signature adds nothing.
fn presented(headers: &HeaderMap) -> Option<&str> {
    if let Some(key) = headers.get("x-api-key").filter(|key| !key.is_empty()) {
        return key.to_str().ok();
    }
    match headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')? {
        (scheme, token) if scheme.eq_ignore_ascii_case("bearer") => Some(token.trim()),
        ("AWS4-HMAC-SHA256", fields) => {
            let credential = fields
                .split(',')
                .find_map(|field| field.trim().strip_prefix("Credential="))?;
            // The id is followed by a date, a region, a service and a terminator.
            credential.rsplitn(5, '/').nth(4)
        }
        _ => None,
    }
}

fn read(path: &Path) -> io::Result<Token> {
    let wrong = || {
        io::Error::other(format!(
            "it must hold one line of {SHORTEST} to {LONGEST} ASCII characters, with no spaces"
        ))
    };
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() > 2 * LONGEST as u64 {
        return Err(wrong());
    }
    // An editor may have saved it anew, for anyone to read.
    if metadata.permissions().mode() & 0o077 != 0 {
        fs::set_permissions(path, Permissions::from_mode(OWNER_ONLY))?;
    }
    let text = Zeroizing::new(fs::read_to_string(path)?);
    let token = text.trim_start_matches('\u{feff}').trim();
    if !(SHORTEST..=LONGEST).contains(&token.len())
        || !token.bytes().all(|byte| byte.is_ascii_graphic())
    {
        return Err(wrong());
    }
    Ok(Token(digest(&SHA256, token.as_bytes())))
}

/// The file appears whole, and of two servers that start together, both get the first one's.
fn create(path: &Path) -> io::Result<()> {
    let random = Zeroizing::new(random::<32>().map_err(io::Error::other)?);
    let draft = path.with_extension(std::process::id().to_string());
    let mut file = private::create(&draft)?;
    let linked = (file.write_all(Zeroizing::new(hex::encode(*random)).as_bytes()))
        .and_then(|()| file.sync_all())
        .and_then(|()| fs::hard_link(&draft, path));
    fs::remove_file(&draft)?;
    linked.or_else(|error| {
        if error.kind() == ErrorKind::AlreadyExists {
            Ok(())
        } else {
            Err(error)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opens(token: &Token, authorization: &str) -> bool {
        token.is_in(&HeaderMap::from_iter([(
            AUTHORIZATION,
            authorization.parse().unwrap(),
        )]))
    }

    #[test]
    fn a_token_is_made_once_for_its_owner_alone() {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("api-token");
        Token::open(&path).unwrap();
        let text = fs::read_to_string(&path).unwrap();
        let token = Token::open(&path).unwrap();
        assert!(opens(&token, &format!("Bearer {text}")));
        assert!(
            !opens(&token, &format!("Bearer {text}0")) && !opens(&token, &format!("Basic {text}"))
        );
        let signed = |id: &str| {
            format!(
                "AWS4-HMAC-SHA256 Credential={id}/20260101/us-east-1/bedrock/aws4_request, Signature=0"
            )
        };
        assert!(opens(&token, &signed(&text)) && !opens(&token, &signed("OTHER")));
        assert!(!opens(&token, "Bearer ") && !token.is_in(&HeaderMap::new()));
        assert_eq!(
            path.metadata().unwrap().permissions().mode() & 0o777,
            OWNER_ONLY
        );
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 1);
    }

    #[test]
    fn an_edited_file_works_or_says_what_is_wrong() {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("api-token");
        fs::write(&path, "\u{feff}a-token-of-my-own-choosing \r\n\r\n").unwrap();
        assert!(opens(
            &Token::open(&path).unwrap(),
            "bearer a-token-of-my-own-choosing"
        ));
        assert_eq!(
            path.metadata().unwrap().permissions().mode() & 0o777,
            OWNER_ONLY
        );
        for text in ["", "\n", "short", "two lines of text\nthat are long enough"] {
            fs::write(&path, text).unwrap();
            assert!(
                Token::open(&path)
                    .err()
                    .unwrap()
                    .to_string()
                    .contains("one line of 16")
            );
        }
    }
}
