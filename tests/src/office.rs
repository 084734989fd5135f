//! Documents as LibreOffice writes and reads them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use crate::build_cache;
use crate::desktop::TestDesktop;

/// Saves a copy in `folder`. `format` is an ending, and may go on with `:FILTER:OPTIONS`.
pub fn convert(file: &Path, format: &str, folder: &Path) -> PathBuf {
    // A second LibreOffice with the same profile would hand its work to the first, and end.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let profile = build_cache()
        .join("office")
        .join(std::env::current_exe().unwrap().file_name().unwrap());
    let mut office = Command::new("soffice");
    office.arg(format!(
        "-env:UserInstallation=file://{}",
        profile.display()
    ));
    office
        .args(["--headless", "--convert-to", format, "--outdir"])
        .args([folder, file]);
    let said = office
        .env_remove("DISPLAY")
        .output()
        .expect("LibreOffice is installed");
    let ending = format.split(':').next().unwrap();
    let copy = folder
        .join(file.file_name().unwrap())
        .with_extension(ending);
    assert!(copy.exists(), "{said:?}");
    copy
}

/// Starts LibreOffice with a file or an option, and waits for a window with this title.
pub fn open(desktop: &TestDesktop, argument: &Path, title: &str) {
    let [settings, documents] =
        [".config/libreoffice/4/user", "Documents"].map(|it| desktop.home().join(it));
    for folder in [&settings, &documents] {
        std::fs::create_dir_all(folder).unwrap();
    }
    std::fs::copy(
        sample("libreoffice.xcu"),
        settings.join("registrymodifications.xcu"),
    )
    .unwrap();
    let mut command = desktop.command("soffice");
    command
        .arg(argument)
        .env("SAL_USE_VCLPLUGIN", "gtk3")
        .current_dir(documents);
    desktop.launch(&mut command, title);
}

/// A file of `tests/apps`.
pub fn sample(name: &str) -> PathBuf {
    Path::new(concat!(env!("HUSHGATE_CHECKOUT"), "tests"))
        .join("apps")
        .join(name)
}
