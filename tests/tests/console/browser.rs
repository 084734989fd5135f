//! Headless Chromium, driven through the DevTools protocol.

use std::fs;
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use base64::prelude::*;
use hushgate_tests::{DEADLINE, build_cache, eventually};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::WebSocket;

pub(crate) struct Browser {
    process: Child,
    page: WebSocket<TcpStream>,
    /// What the browser complained of, such as a script's error or a breach of the content policy.
    pub(crate) complaints: Vec<String>,
    _profile: TempDir,
}

impl Browser {
    pub(crate) fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let flags = "--headless --no-sandbox --disable-gpu --no-first-run --disable-dev-shm-usage \
            --disable-background-networking --disable-component-update --disable-extensions \
            --no-proxy-server --hide-scrollbars --remote-debugging-port=0";
        let process = Command::new("chromium")
            .args(flags.split_whitespace())
            .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .arg("about:blank")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .expect("chromium is installed");
        let (port, path) = eventually("Chromium to start", || {
            let active = fs::read_to_string(profile.path().join("DevToolsActivePort")).ok()?;
            let (port, path) = active.split_once('\n')?;
            Some((port.parse().unwrap(), path.to_owned()))
        });
        let mut browser = Self {
            process,
            page: connect(port, &path),
            complaints: Vec::new(),
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        browser.page = connect(
            port,
            &format!("/devtools/page/{}", tab["targetId"].as_str().unwrap()),
        );
        browser.call("Log.enable", json!({}));
        browser.call("Runtime.enable", json!({}));
        browser.resize(1200, 800);
        browser
    }

    pub(crate) fn go(&mut self, url: &str) {
        self.call("Page.navigate", json!({ "url": url }));
    }

    /// The value of a JavaScript expression, or null if it threw or the page was leaving.
    pub(crate) fn eval(&mut self, script: &str) -> Value {
        let parameters = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        self.call("Runtime.evaluate", parameters)["result"]["value"].take()
    }

    #[track_caller]
    pub(crate) fn wait_until(&mut self, script: &str) {
        let script = format!("document.readyState === 'complete' && Boolean({script})");
        eventually(&script, || (self.eval(&script) == true).then_some(()));
    }

    #[track_caller]
    pub(crate) fn wait_for_text(&mut self, text: &str) {
        self.wait_until(&format!(
            "document.body.innerText.includes({})",
            json!(text)
        ));
    }

    pub(crate) fn text(&mut self) -> String {
        self.eval("document.body.innerText")
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// Presses Tab until the control with this text, label or name has the focus.
    #[track_caller]
    pub(crate) fn tab_to(&mut self, name: &str) {
        let names = "(e => [e.innerText, e.name])(document.activeElement)";
        let is_there = format!("{names}.includes({})", json!(name));
        for _ in 0..200 {
            if self.eval(&is_there) == true {
                return;
            }
            self.press("Tab", 9, "");
        }
        panic!("the keyboard can't reach {name:?} in:\n{}", self.text());
    }

    /// Activates a link or a button, by keyboard alone.
    #[track_caller]
    pub(crate) fn choose(&mut self, name: &str) {
        self.tab_to(name);
        self.enter();
    }

    #[track_caller]
    pub(crate) fn fill(&mut self, name: &str, text: &str) {
        self.tab_to(name);
        self.eval("document.activeElement.select()");
        self.call("Input.insertText", json!({ "text": text }));
    }

    pub(crate) fn enter(&mut self) {
        self.press("Enter", 13, "\r");
    }

    fn press(&mut self, key: &str, code: u32, text: &str) {
        for (kind, text) in [("keyDown", text), ("keyUp", "")] {
            let event =
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Checks the page as it stands, in both colour schemes, at a phone's width and at 200%. With
    /// `HUSHGATE_SCREENSHOTS` set to a folder, it leaves a picture of each there.
    #[track_caller]
    pub(crate) fn inspect(&mut self, name: &str) {
        assert!(
            self.eval("document.title")
                .as_str()
                .unwrap()
                .contains("Hushgate console")
        );
        let axe = build_cache().join("node/node_modules/axe-core/axe.min.js");
        self.eval(&fs::read_to_string(axe).expect("axe-core is installed"));
        for (scheme, width) in [
            ("dark", 1200),
            ("light", 400),
            ("light", 600),
            ("light", 1200),
        ] {
            let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
            self.call(
                "Emulation.setEmulatedMedia",
                json!({ "features": features }),
            );
            self.resize(width, 800);
            if let Some(folder) = std::env::var_os("HUSHGATE_SCREENSHOTS") {
                let shot = self.call(
                    "Page.captureScreenshot",
                    json!({"captureBeyondViewport": true}),
                );
                let png = BASE64_STANDARD
                    .decode(shot["data"].as_str().unwrap())
                    .unwrap();
                let file = format!("{name}-{scheme}-{width}.png");
                fs::write(std::path::Path::new(&folder).join(file), png).unwrap();
            }
            let faults = self.eval(
                "axe.run({preload: false}).then(found => found.violations.map(fault =>
                    `${fault.id}: ${fault.nodes[0].html} ${fault.nodes[0].failureSummary}`))",
            );
            assert_eq!(faults, json!([]), "{name}, {scheme}, {width} wide");
            let overflows = self.eval("document.documentElement.scrollWidth > innerWidth");
            assert_eq!(overflows, false, "{name} is wider than {width}");
        }
    }

    fn resize(&mut self, width: u32, height: u32) {
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": if width == 600 { 2 } else { 1 }, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        let call = json!({"id": 1, "method": method, "params": parameters});
        self.page.send(call.to_string().into()).unwrap();
        loop {
            let mut message: Value =
                serde_json::from_slice(&self.page.read().unwrap().into_data()).unwrap();
            let is_error = message["params"]["entry"]["level"] == "error"
                && message["params"]["entry"]["source"] != "network";
            if is_error || message["method"] == "Runtime.exceptionThrown" {
                self.complaints.push(message["params"].to_string());
            }
            if message["id"] == 1 {
                return message["result"].take();
            }
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        if std::thread::panicking() && matches!(self.process.try_wait(), Ok(None)) {
            eprintln!("the page showed:\n{}", self.eval("document.body.innerText"));
        }
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        let _ = self.process.wait();
    }
}

fn connect(port: u16, path: &str) -> WebSocket<TcpStream> {
    let socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
    socket.set_read_timeout(Some(DEADLINE)).unwrap();
    tungstenite::client(format!("ws://127.0.0.1:{port}{path}"), socket)
        .unwrap()
        .0
}
