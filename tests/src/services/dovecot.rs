//! A real IMAP server with one account.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use tempfile::TempDir;

use super::{Daemon, PASSWORD, USER, certify, free_ports, texts_in};

/// Dovecot. Its special folders have German names, so only their flags tell what they are.
pub struct Dovecot {
    _daemon: Daemon,
    folder: TempDir,
    /// For plain text and STARTTLS.
    pub port: u16,
    /// For TLS from the start.
    pub tls_port: u16,
    /// The certificate that a client must trust.
    pub certificate: PathBuf,
    delivered: AtomicU32,
}

impl Dovecot {
    /// The folder that is flagged `\Sent`.
    pub const SENT: &str = "Gesendet";
    /// The folder that is flagged `\Drafts`.
    pub const DRAFTS: &str = "Vorlagen";

    /// Starts it, with an empty inbox.
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let certificate = certify(folder.path());
        let [port, tls_port] = free_ports();
        // Dovecot refuses to read mail as root.
        let is_root = rustix::process::geteuid().is_root();
        let id = |flag: &str| {
            let printed = Command::new("id")
                .arg(flag)
                .args(is_root.then_some("nobody"))
                .output();
            String::from_utf8(printed.unwrap().stdout)
                .unwrap()
                .trim()
                .to_owned()
        };
        let (user, group, root) = (id("-un"), id("-gn"), folder.path().display());
        let (sent, drafts) = (Self::SENT, Self::DRAFTS);
        let config = format!(
            r#"base_dir = {root}/run
state_dir = {root}/state
log_path = /dev/stderr
protocols = imap
listen = 127.0.0.1
ssl_cert = <{root}/certificate.pem
ssl_key = <{root}/key.pem
auth_failure_delay = 0
mail_fsync = never
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_location = maildir:{root}/mail
passdb {{
  driver = passwd-file
  args = {root}/users
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}
}}
namespace inbox {{
  inbox = yes
  mailbox {sent} {{
    special_use = \Sent
    auto = create
  }}
  mailbox {drafts} {{
    special_use = \Drafts
    auto = create
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"#
        );
        let file = |name| folder.path().join(name);
        fs::write(file("dovecot.conf"), config).unwrap();
        fs::write(file("users"), format!("{USER}:{{PLAIN}}{PASSWORD}\n")).unwrap();
        for part in ["mail/new", "mail/cur", "mail/tmp"] {
            fs::create_dir_all(file(part)).unwrap();
        }
        let mut dovecot = Command::new("/usr/sbin/dovecot");
        dovecot
            .arg("-F")
            .arg("-c")
            .arg(file("dovecot.conf"))
            .current_dir(folder.path());
        fs::write(file("log"), "").unwrap();
        if is_root {
            let mut chown = Command::new("chown");
            chown
                .args(["-R", &format!("{user}:{group}")])
                .arg(folder.path());
            assert!(chown.status().unwrap().success());
            dovecot
                .uid(id("-u").parse().unwrap())
                .gid(id("-g").parse().unwrap());
        }
        Self {
            _daemon: Daemon::start(&mut dovecot, &file("log"), port),
            folder,
            port,
            tls_port,
            certificate,
            delivered: AtomicU32::new(0),
        }
    }

    /// The server as `hushgate connect mail` takes it, without TLS.
    pub fn url(&self) -> String {
        format!("imap+plain://127.0.0.1:{}", self.port)
    }

    /// Puts a mail in the inbox, unread and newer than all before it.
    pub fn deliver(&self, raw: impl AsRef<[u8]>) {
        let name = format!(
            "{}.test",
            1_700_000_000 + self.delivered.fetch_add(1, Ordering::SeqCst)
        );
        let path = |part: &str| self.folder.path().join("mail").join(part).join(&name);
        fs::write(path("tmp"), raw).unwrap();
        fs::rename(path("tmp"), path("new")).unwrap();
    }

    /// The mails in [`Self::SENT`] or [`Self::DRAFTS`].
    pub fn mails_in(&self, folder: &str) -> Vec<String> {
        let folder = self.folder.path().join(format!("mail/.{folder}"));
        [texts_in(&folder.join("new")), texts_in(&folder.join("cur"))].concat()
    }
}
