//! Fetches local models once.
//!
//! A file gets its real name only after its checksum is right, so one that is there is whole.
#![expect(clippy::disallowed_methods, reason = "models are downloaded here")]

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use hushgate_gateway::Home;
use hushgate_gateway::masking::pixels::{Ocr, TEXT_MODEL, TEXT_MODEL_FILES};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::StatusCode;
use reqwest::blocking::Client;
use reqwest::header::RANGE;
use ring::digest;

const HUB: &str = "https://huggingface.co";
const TEXT_HUB: &str = "https://www.modelscope.cn/models";
/// How long the hub may send nothing.
const PATIENCE: Duration = Duration::from_secs(120);
/// How often to carry on after the connection drops.
const ATTEMPTS: usize = 4;

/// A model on the hub.
pub(crate) struct Model {
    pub(crate) repo: &'static str,
    /// Each file's name and SHA-256.
    pub(crate) files: &'static [(&'static str, &'static str)],
}

/// Finds names for the vault.
pub(crate) const NAMES: Model = Model {
    repo: hushgate_gateway::masking::NAME_MODEL,
    files: &[
        (
            "config.json",
            "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
        ),
        (
            "tokenizer.json",
            "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        ),
        (
            "model.safetensors",
            "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        ),
    ],
};

/// Searches the memory by meaning.
pub(crate) const EMBEDDINGS: Model = Model {
    repo: "sentence-transformers/all-MiniLM-L6-v2",
    files: &[
        (
            "config.json",
            "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
        ),
        (
            "vocab.txt",
            "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
        ),
        (
            "model.safetensors",
            "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        ),
    ],
};

/// Reads screens and images where there is no Vision.
const TEXT: Model = Model {
    repo: TEXT_MODEL,
    files: &[
        (
            TEXT_MODEL_FILES[0],
            "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f",
        ),
        (
            TEXT_MODEL_FILES[1],
            "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
        ),
    ],
};

/// The model's folder, if nothing is left to download.
pub(crate) fn present(model: &Model) -> Option<PathBuf> {
    let folder = model.folder(&Home::models_folder().ok()?);
    model.is_in(&folder).then_some(folder)
}

/// The model's folder, after downloading what it lacks from `HF_ENDPOINT` or the public hub. Blocks.
pub(crate) fn ensure(model: &Model) -> anyhow::Result<PathBuf> {
    let hub = std::env::var("HF_ENDPOINT")
        .ok()
        .filter(|hub| !hub.is_empty());
    let hub = hub.as_deref().unwrap_or(HUB).trim_end_matches('/');
    model.ensure(&|name| format!("{hub}/{}/resolve/main/{name}", model.repo))
}

/// Downloads PP-OCR from the hub on which RapidAI keeps it. Blocks.
pub(crate) fn ensure_text_model() -> anyhow::Result<PathBuf> {
    TEXT.ensure(&|name| {
        let part = if name == TEXT_MODEL_FILES[0] {
            "det"
        } else {
            "rec"
        };
        format!("{TEXT_HUB}/{TEXT_MODEL}/resolve/v3.10.0/onnx/PP-OCRv6/{part}/{name}")
    })
}

/// The best OCR engine that this machine has.
pub(crate) fn ocr() -> Ocr {
    Ocr::new(Home::models_folder().ok().as_deref())
}

/// Gives the address of a file, by its name.
type Source<'a> = &'a (dyn Fn(&str) -> String + Sync);

impl Model {
    fn ensure(&self, source: Source) -> anyhow::Result<PathBuf> {
        let folder = self.folder(&Home::models_folder()?);
        if !self.is_in(&folder) {
            // The blocking client refuses to run on a thread of an async runtime.
            let fetched =
                std::thread::scope(|scope| scope.spawn(|| self.fetch(source, &folder)).join());
            fetched.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        Ok(folder)
    }

    fn folder(&self, models: &Path) -> PathBuf {
        models.join(self.repo.replace('/', "--"))
    }

    fn is_in(&self, folder: &Path) -> bool {
        self.files
            .iter()
            .all(|(name, _)| folder.join(name).is_file())
    }

    fn fetch(&self, source: Source, folder: &Path) -> anyhow::Result<()> {
        let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join(".lock")));
        let lock = lock.with_context(|| format!("cannot write to {}", folder.display()))?;
        if lock.try_lock().is_err() {
            eprintln!("Waiting for another download of {}", self.repo);
            lock.lock()?;
        }
        let client = Client::builder()
            .connect_timeout(PATIENCE / 8)
            .timeout(PATIENCE)
            .build()?;
        for (name, sha256) in self
            .files
            .iter()
            .filter(|(name, _)| !folder.join(name).is_file())
        {
            eprintln!("Downloading {name} of {}", self.repo);
            let url = source(name);
            fetch_file(&client, &url, &folder.join(name), sha256).with_context(|| {
                format!(
                    "cannot download {url} (run this again to carry on, or put the file in {})",
                    folder.display()
                )
            })?;
        }
        Ok(())
    }
}

fn fetch_file(client: &Client, url: &str, path: &Path, sha256: &str) -> anyhow::Result<()> {
    let partial = path.with_added_extension("part");
    let mut file = File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(&partial)?;
    for attempt in 1.. {
        let had = file.metadata()?.len();
        match append_rest(client, url, &file, had) {
            Ok(()) if checksum(&mut file)? == sha256 => break,
            Ok(()) => {
                file.set_len(0)?;
                // What an earlier run left may be of another version, so that gets one fresh start.
                if had == 0 || attempt >= ATTEMPTS {
                    bail!("its checksum is wrong, so it was thrown away");
                }
            }
            Err(error) if attempt >= ATTEMPTS || file.metadata()?.len() == had => {
                return Err(error);
            }
            Err(_) => {}
        }
    }
    file.sync_all()?;
    Ok(fs::rename(partial, path)?)
}

fn append_rest(client: &Client, url: &str, file: &File, mut had: u64) -> anyhow::Result<()> {
    let request = client.get(url);
    let request = if had > 0 {
        request.header(RANGE, format!("bytes={had}-"))
    } else {
        request
    };
    let mut response = request.send().map_err(reqwest::Error::without_url)?;
    match response.status() {
        StatusCode::PARTIAL_CONTENT => {}
        StatusCode::RANGE_NOT_SATISFIABLE => return Ok(()),
        StatusCode::OK => {
            file.set_len(0)?;
            had = 0;
        }
        other => bail!("the hub answered {other}"),
    }
    let bar = response
        .content_length()
        .map_or_else(ProgressBar::no_length, |rest| ProgressBar::new(had + rest));
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let bar = bar.with_style(style).with_position(had);
    let copied = io::copy(&mut response, &mut bar.wrap_write(file));
    bar.finish_and_clear();
    Ok(copied.map(drop)?)
}

fn checksum(file: &mut File) -> io::Result<String> {
    let mut context = digest::Context::new(&digest::SHA256);
    let mut buffer = vec![0; 1 << 20];
    file.rewind()?;
    while let length @ 1.. = file.read(&mut buffer)? {
        context.update(&buffer[..length]);
    }
    Ok(hex::encode(context.finish()))
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    const ABC: Model = Model {
        repo: "owner/abc",
        files: &[(
            "weights",
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        )],
    };

    /// Fetches [`ABC`] over `partial` from a hub that gives these answers, each a status, a stated
    /// length and a body. Returns the file or the error, and the range that each request asked for.
    fn fetch(
        partial: &str,
        answers: &[(u16, usize, &str)],
    ) -> (Result<String, String>, Vec<String>) {
        #[expect(deprecated, reason = "it is the provider that `main` installs")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("weights.part"), partial).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = format!("http://{}", listener.local_addr().unwrap());
        let answers: Vec<_> = answers
            .iter()
            .map(|(status, length, body)| format!("HTTP/1.1 {status} X\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n{body}"))
            .collect();
        let (asked, ranges) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            for (answer, stream) in answers.iter().zip(listener.incoming()) {
                let mut stream = stream.unwrap();
                let head: Vec<_> = BufReader::new(&stream)
                    .lines()
                    .map(Result::unwrap)
                    .take_while(|line| !line.is_empty())
                    .collect();
                assert_eq!(head[0], "GET /owner/abc/resolve/main/weights HTTP/1.1");
                asked
                    .send(
                        head.iter()
                            .find_map(|line| line.strip_prefix("range: "))
                            .unwrap_or("all")
                            .to_owned(),
                    )
                    .unwrap();
                stream.write_all(answer.as_bytes()).unwrap();
            }
        });
        let outcome = ABC
            .fetch(
                &|name| format!("{hub}/owner/abc/resolve/main/{name}"),
                folder.path(),
            )
            .map_err(|error| format!("{error:#}"));
        assert_eq!(ABC.is_in(folder.path()), outcome.is_ok());
        (
            outcome.map(|()| fs::read_to_string(folder.path().join("weights")).unwrap()),
            ranges.try_iter().collect(),
        )
    }

    #[test]
    fn a_dropped_connection_carries_on_where_it_stopped() {
        let (file, ranges) = fetch("", &[(200, 3, "a"), (206, 2, "bc")]);
        assert_eq!(file.unwrap(), "abc");
        assert_eq!(ranges, ["all", "bytes=1-"]);
    }

    #[test]
    fn what_an_earlier_run_left_is_used_if_it_is_right() {
        assert_eq!(fetch("ab", &[(206, 1, "c")]).0.unwrap(), "abc");
        assert_eq!(fetch("abc", &[(416, 0, "")]).0.unwrap(), "abc");
        assert_eq!(fetch("ab", &[(200, 3, "abc")]).0.unwrap(), "abc");
        assert_eq!(
            fetch("xy", &[(206, 1, "c"), (200, 3, "abc")]).0.unwrap(),
            "abc"
        );
    }

    #[test]
    fn a_wrong_file_or_a_refusal_is_an_error_that_says_so() {
        assert!(
            fetch("", &[(200, 3, "abd")])
                .0
                .unwrap_err()
                .contains("checksum is wrong")
        );
        assert!(fetch("", &[(404, 0, "")]).0.unwrap_err().contains("404"));
    }
}
