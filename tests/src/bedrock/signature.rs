//! Checks a bearer key, or a Signature Version 4 worked out here and not by the SDK under test.

use ring::{digest, hmac};

use super::seen::{Dialect, Seen};
use super::{ACCESS_KEY_ID, API_KEY, REGION, SECRET_ACCESS_KEY, require};

pub(super) fn check(seen: &Seen) -> Result<(), String> {
    let authorization = seen.header("authorization");
    if seen.dialect == Dialect::Messages {
        require!(
            seen.header("x-api-key") == API_KEY && seen.header("anthropic-version") == "2023-06-01",
            "the API key or the version is not valid"
        );
        return Ok(());
    }
    if seen.dialect == Dialect::Ollama {
        return Ok(());
    }
    if let Some(key) = authorization.strip_prefix("Bearer ") {
        require!(key == API_KEY, "the API key is not valid");
        return Ok(());
    }
    let signed = authorization.strip_prefix("AWS4-HMAC-SHA256 ");
    let signed = signed
        .filter(|_| seen.dialect == Dialect::Converse)
        .ok_or("no credentials")?;
    let field = |name| {
        signed
            .split(',')
            .find_map(|field| field.trim().strip_prefix(name))
    };
    let (Some(credential), Some(names), Some(signature)) = (
        field("Credential="),
        field("SignedHeaders="),
        field("Signature="),
    ) else {
        return Err("the signature is incomplete".into());
    };

    let time = seen.header("x-amz-date");
    let scope = format!(
        "{}/{REGION}/bedrock/aws4_request",
        time.get(..8).unwrap_or_default()
    );
    require!(
        credential == format!("{ACCESS_KEY_ID}/{scope}"),
        "wrong key or scope: {credential}"
    );
    require!(
        names.split(';').any(|name| name == "host"),
        "the host is not signed"
    );

    let hash = |bytes: &[u8]| hex::encode(digest::digest(&digest::SHA256, bytes));
    let headers: String = names
        .split(';')
        .map(|name| format!("{name}:{}\n", seen.header(name)))
        .collect();
    // Every service but S3 encodes the path a second time.
    let path = seen.path.replace('%', "%25").replace(':', "%3A");
    let canonical = format!("POST\n{path}\n\n{headers}\n{names}\n{}", hash(&seen.raw));
    let to_sign = format!(
        "AWS4-HMAC-SHA256\n{time}\n{scope}\n{}",
        hash(canonical.as_bytes())
    );
    let expected = (scope.split('/').chain([to_sign.as_str()])).fold(
        format!("AWS4{SECRET_ACCESS_KEY}").into_bytes(),
        |key, part| {
            hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), part.as_bytes())
                .as_ref()
                .to_vec()
        },
    );
    require!(
        signature == hex::encode(expected),
        "the signature does not match"
    );
    Ok(())
}
