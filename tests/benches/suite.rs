//! Runs the task suite on a desktop of its own, and prints the scores and the time by stage.
//!
//! `cargo bench --bench suite -- [--real] [--config FILE] [--retina] [--keep FOLDER] [NAME...]`
//!
//! With `--real` a real model chooses the actions, and is paid for. It is found as the product
//! finds it: by the AWS variables, or by the `[model]` table of the file given with `--config`.
//! Names pick the tasks that start with them. `--keep` saves the text and image of each request.

use std::process::ExitCode;
use std::{env, fs, io};

use hushgate_tests::desktop::Screen;
use hushgate_tests::suite::{Model, Suite};

fn main() -> io::Result<ExitCode> {
    let (mut real, mut config, mut screen) = (false, String::new(), Screen::default());
    let (mut names, mut keep) = (Vec::new(), None);
    let mut arguments = env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--bench" => {}
            "--real" => real = true,
            "--retina" => screen = Screen::RETINA,
            "--config" => config = fs::read_to_string(arguments.next().unwrap_or_default())?,
            "--keep" => keep = arguments.next().map(Into::into),
            _ => names.push(argument),
        }
    }
    keep.iter().try_for_each(fs::create_dir_all)?;
    let model = match real {
        true => Model::Real {
            variables: credentials(&config),
            config,
        },
        false => Model::Double,
    };

    let wanted = |name: &str| names.is_empty() || names.iter().any(|start| name.starts_with(start));
    let report = Suite {
        model,
        screen,
        keep,
    }
    .run(wanted);
    if report.0.is_empty() {
        return Err(io::Error::other(format!(
            "{} is no option and no task",
            names.join(" ")
        )));
    }
    let faults = report.faults();
    for fault in &faults {
        eprintln!("\n{fault}");
    }
    println!("{report}");
    Ok(ExitCode::from(u8::from(!faults.is_empty())))
}

/// The AWS variables, and any that the config names. Each task runs with a temporary home, so the
/// AWS files are pointed out too.
fn credentials(config: &str) -> Vec<(String, String)> {
    let files = [
        ("AWS_CONFIG_FILE", "config"),
        ("AWS_SHARED_CREDENTIALS_FILE", "credentials"),
    ];
    let folder = env::home_dir().unwrap_or_default().join(".aws");
    let files =
        files.map(|(name, file)| (name.to_owned(), folder.join(file).display().to_string()));
    let passed = env::vars().filter(|(name, _)| {
        name.starts_with("AWS_")
            || name.ends_with("_API_KEY")
            || config.contains(&format!("\"{name}\""))
    });
    files.into_iter().chain(passed).collect()
}
