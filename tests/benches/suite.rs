//! Runs the task suite on a desktop of its own, and prints the scores and the time by stage.
//!
//! `cargo bench --bench suite -- [--real] [--config FILE] [--retina] [NAME...]`
//!
//! With `--real` a real model chooses the actions, and is paid for. It is found as the product
//! finds it: by the AWS variables, or by the `[model]` table of the file given with `--config`.
//! Names pick the tasks that start with them.

use std::process::ExitCode;
use std::{env, fs, io};

use hushgate_tests::desktop::{Screen, TestDesktop};
use hushgate_tests::suite::{Model, Report, TASKS, run};

fn main() -> io::Result<ExitCode> {
    let (mut real, mut config, mut screen) = (false, String::new(), Screen::default());
    let mut names = Vec::new();
    let mut arguments = env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--bench" => {}
            "--real" => real = true,
            "--retina" => screen = Screen::RETINA,
            "--config" => config = fs::read_to_string(arguments.next().unwrap_or_default())?,
            name if TASKS.iter().any(|task| task.name.starts_with(name)) => names.push(argument),
            other => {
                return Err(io::Error::other(format!(
                    "{other} is no option and no task"
                )));
            }
        }
    }
    let model = match real {
        true => Model::Real {
            variables: credentials(&config),
            config,
        },
        false => Model::Double,
    };

    let desktop = TestDesktop::with(screen);
    let wanted = |name: &str| names.is_empty() || names.iter().any(|start| name.starts_with(start));
    let tasks = TASKS.iter().filter(|task| wanted(task.name));
    let tasks = tasks.inspect(|task| eprintln!("{}", task.name));
    let report = Report(tasks.map(|task| run(&desktop, task, &model)).collect());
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
