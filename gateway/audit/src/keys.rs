//! The owner's key, and the sealing, signing and tagging keys derived from it.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::{fmt, fs};

use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::rand::{SecureRandom, SystemRandom};
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use ring::{hkdf, hmac};
use zeroize::Zeroizing;

use crate::files::{self, Lock};
use crate::{Error, Result};

const KEY_PREFIX: &str = "hushgate-key-1:";
const SEAL_VERSION: u8 = 1;

/// Where the owner's key is kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeyStore {
    /// An owner-only file named `key` in the folder.
    File,
    /// The login keychain on macOS. Elsewhere it is the same as `File`.
    System,
}

/// The owner's keys. Clones share them.
#[derive(Clone)]
pub struct Keys(Arc<Derived>);

struct Derived {
    sealing: LessSafeKey,
    signing: Ed25519KeyPair,
    tagging: hmac::Key,
}

impl Keys {
    /// Reads the owner's key, or makes one if neither a key nor a log exists yet.
    pub fn open(folder: &Path, store: KeyStore) -> Result<Self> {
        files::create_folder(folder)?;
        let _one_maker = Lock::take(folder, files::WRITE_LOCK)?;
        if let Some(keys) = Self::find(folder, store)? {
            return Ok(keys);
        }
        let secret = Zeroizing::new(random::<32>()?);
        let digits = Zeroizing::new(hex::encode(secret.as_slice()));
        let text = Zeroizing::new([KEY_PREFIX, &digits, "\n"].concat());
        store.write(folder, text.as_bytes())?;
        Self::derive(&secret)
    }

    /// Reads the owner's key and makes nothing. `None` means that Hushgate has not run here.
    pub fn find(folder: &Path, store: KeyStore) -> Result<Option<Self>> {
        let Some(stored) = store.read(folder)?.map(Zeroizing::new) else {
            if folder.join(files::HEAD).exists() {
                return Err(Error::KeyLost(folder.to_owned()));
            }
            return Ok(None);
        };
        let mut secret = Zeroizing::new([0; 32]);
        stored
            .trim_ascii()
            .strip_prefix(KEY_PREFIX.as_bytes())
            .and_then(|digits| hex::decode_to_slice(digits, secret.as_mut_slice()).ok())
            .ok_or_else(|| Error::Key("it is damaged; restore it from a backup".into()))?;
        Self::derive(&secret).map(Some)
    }

    fn derive(secret: &[u8; 32]) -> Result<Self> {
        let root = hkdf::Salt::new(hkdf::HKDF_SHA256, b"hushgate keys 1").extract(secret);
        let derive = || -> Result<Derived, ring::error::Unspecified> {
            let mut seed = Zeroizing::new([0; 32]);
            root.expand(&[b"signing"], hkdf::HKDF_SHA256)?
                .fill(seed.as_mut_slice())?;
            Ok(Derived {
                sealing: LessSafeKey::new(UnboundKey::from(
                    root.expand(&[b"sealing"], &AES_256_GCM)?,
                )),
                signing: Ed25519KeyPair::from_seed_unchecked(seed.as_slice())?,
                tagging: root.expand(&[b"tagging"], hmac::HMAC_SHA256)?.into(),
            })
        };
        let derived = derive().map_err(|_| Error::Key("key derivation failed".into()))?;
        Ok(Self(Arc::new(derived)))
    }

    /// Encrypts `plain`. It opens only under the same key and `purpose`.
    pub fn seal(&self, purpose: &str, plain: &[u8]) -> Result<Vec<u8>> {
        let nonce = random::<NONCE_LEN>()?;
        let mut sealed = Vec::with_capacity(1 + NONCE_LEN + plain.len() + AES_256_GCM.tag_len());
        sealed.push(SEAL_VERSION);
        sealed.extend_from_slice(&nonce);
        sealed.extend_from_slice(plain);
        let tag = (self.0.sealing)
            .seal_in_place_separate_tag(
                Nonce::assume_unique_for_key(nonce),
                Aad::from(purpose),
                &mut sealed[1 + NONCE_LEN..],
            )
            .map_err(|_| Error::Invalid("the data is too large to seal".into()))?;
        sealed.extend_from_slice(tag.as_ref());
        Ok(sealed)
    }

    /// Decrypts what [`Keys::seal`] made.
    pub fn unseal(&self, purpose: &str, sealed: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        let (nonce, cipher) = sealed
            .strip_prefix(&[SEAL_VERSION])
            .and_then(<[u8]>::split_first_chunk)
            .ok_or(Error::Unseal)?;
        let mut plain = Zeroizing::new(cipher.to_vec());
        let nonce = Nonce::assume_unique_for_key(*nonce);
        let length = (self.0.sealing)
            .open_in_place(nonce, Aad::from(purpose), &mut plain)
            .map_err(|_| Error::Unseal)?
            .len();
        plain.truncate(length);
        Ok(plain)
    }

    /// The key that checks this owner's checkpoints and exports.
    pub fn public(&self) -> PublicKey {
        let mut bytes = [0; 32];
        bytes.copy_from_slice(self.0.signing.public_key().as_ref());
        PublicKey(bytes)
    }

    pub(crate) fn sign(&self, message: &str) -> String {
        hex::encode(self.0.signing.sign(message.as_bytes()))
    }

    /// A keyed stand-in for some bytes, by which they can be found again and not guessed.
    pub(crate) fn tag(&self, purpose: &str, bytes: &[u8]) -> [u8; 16] {
        let mut context = hmac::Context::with_key(&self.0.tagging);
        [purpose.as_bytes(), b" ", bytes]
            .into_iter()
            .for_each(|part| context.update(part));
        let signed = context.sign();
        std::array::from_fn(|at| signed.as_ref()[at])
    }

    /// A keyed stand-in for each word of an app's name, so that a sealed name can be looked up.
    pub(crate) fn tags(&self, name: &str) -> Vec<String> {
        name.to_lowercase()
            .split_whitespace()
            .take(8)
            .map(|word| hex::encode(&hmac::sign(&self.0.tagging, word.as_bytes()).as_ref()[..5]))
            .collect()
    }
}

impl KeyStore {
    fn read(self, folder: &Path) -> Result<Option<Vec<u8>>> {
        #[cfg(target_os = "macos")]
        if self == Self::System {
            return match keychain_item().and_then(|item| item.get_secret()) {
                Ok(secret) => Ok(Some(secret)),
                Err(keyring_core::Error::NoEntry) => Ok(None),
                Err(error) => Err(Error::Key(format!("the keychain refused ({error})"))),
            };
        }
        let path = folder.join(files::KEY);
        if fs::metadata(&path).is_ok_and(|file| file.permissions().mode() & 0o077 != 0) {
            let path = path.display();
            return Err(Error::Key(format!(
                "other users can get at it; run `chmod 600 {path}`"
            )));
        }
        files::read_if_present(&path)
    }

    fn write(self, folder: &Path, text: &[u8]) -> Result<()> {
        #[cfg(target_os = "macos")]
        if self == Self::System {
            return keychain_item()
                .and_then(|item| item.set_secret(text))
                .map_err(|error| Error::Key(format!("the keychain refused ({error})")));
        }
        files::replace(folder, files::KEY, text)
    }
}

#[cfg(target_os = "macos")]
fn keychain_item() -> keyring_core::Result<keyring_core::Entry> {
    use apple_native_keyring_store::keychain::{Cred, MacKeychainDomain};
    Cred::build(MacKeychainDomain::User, "Hushgate", "owner key")
}

/// An Ed25519 public key, written as 64 hexadecimal digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PublicKey([u8; 32]);

impl PublicKey {
    pub(crate) fn signed(&self, message: &str, signature: &str) -> bool {
        hex::decode(signature).is_ok_and(|signature| {
            UnparsedPublicKey::new(&ED25519, self.0)
                .verify(message.as_bytes(), &signature)
                .is_ok()
        })
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for PublicKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text.trim_start_matches('\u{feff}').trim(), &mut bytes).map_err(
            |_| {
                Error::Invalid(
                    "a public key is 64 hexadecimal digits, as `hushgate audit key` prints it"
                        .into(),
                )
            },
        )?;
        Ok(Self(bytes))
    }
}

/// Bytes from the system's source of secrets.
pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    SystemRandom::new()
        .fill(&mut bytes)
        .map_err(|_| Error::Key("the system has no random numbers to give".into()))?;
    Ok(bytes)
}
