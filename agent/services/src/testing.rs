//! A user's tools in a temporary home, for tests that need no gate.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hushgate_audit::{KeyStore, Keys};
use hushgate_gateway::hub::Card;
use hushgate_gateway::masking::Detector;
use hushgate_policy::ToolCall;
use hushgate_tests::services::{Dovecot, PASSWORD, Radicale, SmtpSink, USER};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::connect::{Accounts, CalDavLogin, MailLogin};
use crate::programs::{Platform, Programs};
use crate::{Host, Output, Page, Places, Services, Settings};

pub(crate) fn keys(folder: &Path) -> Keys {
    Keys::open(folder, KeyStore::File).unwrap()
}

#[derive(Default)]
pub(crate) struct FakeHost {
    pub(crate) page: Mutex<Page>,
    pub(crate) cards: Mutex<Vec<Card>>,
}

impl Host for FakeHost {
    fn switched_off_by(&self, _: &str) -> Option<hushgate_policy::Layer> {
        None
    }

    fn embedding_model(&self) -> Result<PathBuf, String> {
        let models = std::env::var_os("HUSHGATE_MODELS").map(PathBuf::from);
        let models = models.unwrap_or_else(|| hushgate_tests::build_cache().join("models"));
        Ok(models.join("sentence-transformers--all-MiniLM-L6-v2"))
    }

    fn has_desktop(&self) -> bool {
        true
    }

    fn front_page(&self) -> Result<Page, String> {
        Ok(self.page.lock().unwrap().clone())
    }

    fn matches(&self, text: &str, query: &str) -> Result<bool, String> {
        Ok(Detector::new(Default::default())
            .unwrap()
            .matches(text, query)
            .unwrap())
    }

    fn focused_field(&self, _: u64) -> Option<hushgate_policy::Focused> {
        None
    }

    fn is_own_app(&self, name: &str) -> bool {
        name == "Terminal"
    }

    fn switch_model(&self, name: &str) -> Result<String, String> {
        Ok(name.to_owned())
    }

    fn switch_voice(&self, _name: &str) {}

    fn show(&self, card: Card) {
        self.cards.lock().unwrap().push(card);
    }
}

pub(crate) struct Bench {
    pub(crate) services: Services,
    pub(crate) host: Arc<FakeHost>,
    root: TempDir,
}

impl Bench {
    pub(crate) fn new() -> Self {
        Self::with(json!({}))
    }

    pub(crate) fn with_event_kit(store: Arc<dyn hushgate_eventkit::Store>) -> Self {
        let mut bench = Self::mac();
        Arc::get_mut(&mut bench.services.shared).unwrap().event_kit = Some(store);
        bench
    }

    pub(crate) fn mac() -> Self {
        let mut bench = Self::new();
        Arc::get_mut(&mut bench.services.shared)
            .unwrap()
            .programs
            .platform = Platform::Mac;
        bench
    }

    /// In Berlin. No endpoint keeps its default, and no real program can be found.
    pub(crate) fn with(mut settings: Value) -> Self {
        settings["time_zone"] = "Europe/Berlin".into();
        for service in [
            "tavily",
            "forecast",
            "geocoding",
            "google_sign_in",
            "google_token",
            "google_calendar",
        ] {
            if settings["endpoints"][service].is_null() {
                settings["endpoints"][service] = "http://127.0.0.1:0".into();
            }
        }
        Self::open(
            serde_json::from_value(settings).unwrap(),
            tempfile::tempdir().unwrap(),
        )
    }

    pub(crate) fn at(endpoints: Vec<(&str, String)>, mut settings: Value) -> Self {
        settings["endpoints"] = endpoints.into_iter().collect();
        Self::with(settings)
    }

    fn open(settings: Settings, root: TempDir) -> Self {
        let user = root.path().canonicalize().unwrap();
        let (state, programs) = (user.join("state"), user.join(".bin"));
        fs::create_dir_all(&programs).unwrap();
        let (keys, host) = (keys(&state), Arc::<FakeHost>::default());
        let program = hushgate_tests::product::Product::binary();
        let places = Places {
            state,
            user,
            program,
        };
        let mut services = Services::open(settings, places, keys, host.clone()).unwrap();
        services.reach = hushgate_policy::AREAS
            .into_iter()
            .chain(["contacts"])
            .collect();
        services.is_users_own = true;
        Arc::get_mut(&mut services.shared).unwrap().event_kit = None;
        services.step = ("task".into(), 1);
        Arc::get_mut(&mut services.shared).unwrap().programs = Programs {
            platform: Platform::Linux,
            folders: vec![programs],
        };
        #[expect(deprecated, reason = "ring is the one TLS library that is linked")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Self {
            services,
            host,
            root,
        }
    }

    pub(crate) fn restarted(self) -> Self {
        Self::open(self.services.settings.clone(), self.root)
    }

    pub(crate) fn accounts(&self) -> Accounts {
        let state = &self.services.places.state;
        Accounts::open(state, keys(state), self.services.settings.clone()).unwrap()
    }

    pub(crate) async fn connect_mail(&self) -> (Dovecot, SmtpSink) {
        let (imap, smtp) = (Dovecot::start(), SmtpSink::start());
        let login = MailLogin {
            address: USER.into(),
            name: Some("Robin Weiß".into()),
            user: None,
            password: PASSWORD.to_owned().into(),
            imap: imap.url(),
            smtp: smtp.url(),
        };
        self.accounts().mail(login).await.unwrap();
        (imap, smtp)
    }

    /// New events go to `Work`.
    pub(crate) async fn connect_calendar(&self) -> Radicale {
        let radicale = Radicale::start();
        let login = CalDavLogin {
            server: radicale.url(),
            user: USER.into(),
            password: PASSWORD.to_owned().into(),
            calendar: Some("work".into()),
        };
        assert_eq!(
            self.accounts().caldav(login).await.unwrap(),
            ["Work", "Home"]
        );
        radicale
    }

    /// Writes a file under the user's home, and returns its real path.
    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.services.places.user.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    /// Installs a program that records its arguments and input, and prints `answer`.
    pub(crate) fn fake_program(&self, name: &str, answer: &str) {
        self.write(&format!(".bin/{name}.answer"), answer);
        let path = self.services.programs.folders[0].join(name);
        // A link, since a file that was just written cannot be run while another test forks.
        let recorder = concat!(env!("HUSHGATE_CHECKOUT"), "agent/services/src/testing.sh");
        assert_ne!(
            fs::metadata(recorder).unwrap().permissions().mode() & 0o100,
            0
        );
        let _ = std::os::unix::fs::symlink(recorder, path);
    }

    /// The arguments of a fake program's latest run, and last its input.
    pub(crate) fn given_to(&self, name: &str) -> Vec<String> {
        let record = self.services.programs.folders[0].join(format!("{name}.given"));
        let given = hushgate_tests::eventually(name, || fs::read_to_string(&record).ok());
        fs::remove_file(record).unwrap();
        given.split('\0').map(str::to_owned).collect()
    }

    /// The values of the latest script, which must be in neither its source nor any argument.
    pub(crate) fn script_values(&self) -> Vec<String> {
        let mut given = self.given_to("osascript");
        let input: Value = serde_json::from_str(&given.pop().unwrap()).unwrap();
        assert_eq!(given, ["-l", "JavaScript", "-e", include_str!("osa.js")]);
        assert!(
            !input["script"]
                .as_str()
                .unwrap()
                .contains("do shell script")
        );
        serde_json::from_value(input["values"].clone()).unwrap()
    }

    /// Has Node run the Mac's scripts, against stand-ins for its apps that hold this state.
    pub(crate) fn scripted_apps(&self, state: &Value) {
        self.write(".bin/apps.json", state.to_string());
        let mut folders = std::env::split_paths(&std::env::var_os("PATH").unwrap())
            .collect::<Vec<_>>()
            .into_iter();
        let node = folders.find_map(|folder| Some(folder.join("node")).filter(|it| it.exists()));
        assert!(node.is_some(), "these tests need Node");
        let stand_in = concat!(env!("HUSHGATE_CHECKOUT"), "agent/services/src/testing.js");
        let _ = std::os::unix::fs::symlink(
            stand_in,
            self.services.programs.folders[0].join("osascript"),
        );
    }

    pub(crate) fn apps_state(&self) -> Value {
        serde_json::from_slice(
            &fs::read(self.services.programs.folders[0].join("apps.json")).unwrap(),
        )
        .unwrap()
    }

    /// Waits until some run of a fake program has had these arguments in a row. The last may be its input.
    pub(crate) fn assert_given(&self, name: &str, words: &[&str]) {
        let record = self.services.programs.folders[0].join(format!("{name}.all"));
        let wanted = words.join("\0");
        hushgate_tests::eventually(&wanted, || {
            fs::read_to_string(&record)
                .ok()
                .filter(|all| all.contains(&wanted))
        });
    }

    /// Prepares twice, as the gate does after a yes, and requires the same call.
    pub(crate) async fn prepare(&self, tool: &str, arguments: Value) -> ToolCall {
        let (call, _) = self.services.prepare(tool, &arguments).await.unwrap();
        assert_eq!(
            self.services.prepare(tool, &arguments).await.unwrap().0,
            call
        );
        call
    }

    pub(crate) async fn perform(&self, call: &ToolCall) -> Output {
        self.services.clone().perform(call).await.unwrap()
    }

    pub(crate) async fn run(&self, tool: &str, arguments: Value) -> String {
        self.perform(&self.prepare(tool, arguments).await)
            .await
            .text()
    }

    pub(crate) async fn background(&self, request: &str) -> Vec<String> {
        let memories = crate::memory::background(&self.services, request)
            .await
            .unwrap();
        crate::output::texts([crate::skills::background(&self.services), memories].concat())
    }

    pub(crate) async fn card(&self, tool: &str) -> Option<Vec<String>> {
        let lines = self.services.card_of(tool).await?.lines;
        Some(lines.iter().map(|line| line.expose().to_owned()).collect())
    }

    /// The error of a call that the gate has let through.
    pub(crate) async fn failure(&self, call: &ToolCall) -> crate::Error {
        self.services.clone().perform(call).await.err().unwrap()
    }

    /// The error of a call that must fail at either step.
    pub(crate) async fn error(&self, tool: &str, arguments: Value) -> String {
        let outcome = async {
            self.services
                .clone()
                .perform(&self.services.prepare(tool, &arguments).await?.0)
                .await
        };
        outcome.await.err().unwrap().to_string()
    }
}

pub(crate) trait Text {
    fn text(&self) -> String;
}

impl Text for Output {
    fn text(&self) -> String {
        crate::output::texts(self.pieces.clone()).join("\n")
    }
}

pub(crate) fn details(call: &ToolCall) -> Vec<String> {
    let details = call.details.iter();
    details
        .map(|field| format!("{}: {}", field.label, field.value))
        .collect()
}

/// A PDF whose pages draw these, with Helvetica as `/F1`. Each page has these annotations.
pub(crate) fn pdf(drawings: &[&str], annotations: &str) -> String {
    let kids = String::from_iter((0..drawings.len()).map(|at| format!("{} 0 R ", 4 + 2 * at)));
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!(
            "<< /Type /Pages /Kids [{kids}] /Count {} >>",
            drawings.len()
        ),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
    ];
    for drawing in drawings {
        let (contents, length) = (objects.len() + 2, drawing.len());
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {contents} 0 R \
             /Resources << /Font << /F1 3 0 R >> >> /Annots [{annotations}] >>"
        ));
        objects.push(format!(
            "<< /Length {length} >>\nstream\n{drawing}\nendstream"
        ));
    }
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (at, size) = (file.len(), objects.len() + 1);
    format!(
        "{file}xref\n0 {size}\n0000000000 65535 f \n{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{at}\n%%EOF\n"
    )
}
