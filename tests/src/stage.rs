//! The everyday tools with a model that a test steers.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};

use regex::Regex;
use serde_json::Value;

use crate::bedrock::{Double, Seen, Turn};
use crate::leaks::assert_not_stored;
use crate::product::{Product, Ran};
use crate::services::{Web, endpoints_table};

type Step = Box<dyn FnOnce(&Seen) -> Turn + Send>;

/// A user, a model whose next steps a test lines up, and a double in place of the web.
pub struct Stage {
    /// The installation.
    pub product: Product,
    /// The model.
    pub model: Double,
    /// Tavily and Open-Meteo.
    pub web: Web,
    steps: Sender<Step>,
}

impl Stage {
    /// Without the name model.
    #[expect(clippy::new_without_default, reason = "it starts servers")]
    pub fn new() -> Self {
        Self::with(Product::new().patterns_only())
    }

    /// For this installation.
    pub fn with(product: Product) -> Self {
        let (steps, next) = mpsc::channel::<Step>();
        // With no step lined up, it repeats the last result, which the user then sees restored.
        let model = Double::start(move |seen| match next.try_recv() {
            Ok(step) => step(seen),
            Err(_) => Turn::say(seen.last_text()),
        });
        let web = Web::start();
        let product = product.envs(model.env()).env("TZ", "Australia/Sydney");
        let product = product.config(&endpoints_table(&web.endpoints()));
        Self {
            product,
            model,
            web,
            steps,
        }
    }

    /// The model will call a tool, which must be on offer. In the arguments, `<EMAIL>` stands for
    /// the last placeholder of that kind that it has been shown.
    pub fn will_call(&self, tool: &'static str, arguments: Value) -> &Self {
        let step = move |seen: &Seen| {
            assert!(
                seen.offers(tool),
                "{tool} is not among {:?}",
                seen.tool_names()
            );
            let (arguments, shown) = (arguments.to_string(), seen.text());
            let filled = Regex::new("<([A-Z]+)>").unwrap().replace_all(
                &arguments,
                |kind: &regex::Captures| {
                    let placeholder = Regex::new(&format!(r"\[{}_\d+\]", &kind[1])).unwrap();
                    placeholder
                        .find_iter(&shown)
                        .last()
                        .expect("a placeholder")
                        .as_str()
                        .to_owned()
                },
            );
            Turn::call(tool, serde_json::from_str(&filled).unwrap())
        };
        self.will(step)
    }

    /// The model will take this turn.
    pub fn will(&self, step: impl FnOnce(&Seen) -> Turn + Send + 'static) -> &Self {
        self.steps.send(Box::new(step)).unwrap();
        self
    }

    /// The model will run this command.
    pub fn will_run(&self, command: &str) -> &Self {
        self.will_call("shell", serde_json::json!({ "command": command }))
    }

    /// Writes a file in the user's home.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.product.user_home().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Each path in the user's home, with its mode and, but for a folder, its time and content.
    pub fn files(&self) -> BTreeMap<PathBuf, String> {
        let (mut files, mut waiting) = (BTreeMap::new(), vec![self.product.user_home()]);
        while let Some(path) = waiting.pop() {
            let found = path.symlink_metadata().unwrap();
            let content = match fs::read_link(&path) {
                Ok(target) => format!("{target:?}"),
                Err(_) if found.is_dir() => {
                    waiting.extend(fs::read_dir(&path).unwrap().map(|it| it.unwrap().path()));
                    String::new()
                }
                Err(_) => format!(
                    "{:?} {:?}",
                    found.modified(),
                    String::from_utf8_lossy(&fs::read(&path).unwrap())
                ),
            };
            files.insert(path, format!("{:o} {content}", found.permissions().mode()));
        }
        files
    }

    /// All the words of the latest request to the model.
    pub fn last_sent(&self) -> String {
        self.model.requests().pop().unwrap().text()
    }

    /// With no terminal, so any question ends the task with code 3.
    pub fn ask(&self, request: &str) -> Ran {
        self.product.run(&["do", request])
    }

    /// Answers the one question, which must hold each of `stated`.
    pub fn ask_and_answer(&self, request: &str, stated: &[&str], answer: &str) -> Ran {
        let mut terminal = self.product.at_terminal(&["do", request]);
        let question = terminal.question();
        for fact in stated {
            assert!(question.contains(fact), "no {fact:?} in:\n{question}");
        }
        terminal.type_line(answer);
        terminal.finish()
    }

    /// Neither the model nor any file in Hushgate's folder has these in the clear.
    pub fn assert_kept_private(&self, values: &[&str]) {
        self.model.assert_never_saw(values);
        assert_not_stored(&self.product, values);
    }
}
