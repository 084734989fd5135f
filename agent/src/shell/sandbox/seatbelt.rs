//! A profile for macOS's `sandbox-exec`. Paths go in as parameters, so none is read as source.

use std::ffi::OsString;
use std::path::Path;

use super::reach::Reach;

const PROGRAM: &str = "/usr/bin/sandbox-exec";
/// Past this, the command line would be too long, so none of the named folders is granted.
const MOST_PATHS: usize = 1000;

/// All else is denied: writing, the network, the window server and every other service.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-fork process-exec file-map-executable file-read-metadata sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (vnode-type DIRECTORY) (subpath "/System/Volumes/Preboot/Cryptexes") (subpath "/dev/fd"))
(allow file-read* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-write-data (literal "/dev/null") (subpath "/dev/fd"))
"#;

/// What contains commands here, or why nothing does.
#[cfg(target_os = "macos")]
pub(crate) fn status() -> Result<&'static str, &'static str> {
    Path::new(PROGRAM)
        .exists()
        .then_some("Seatbelt")
        .ok_or("this macOS has no sandbox-exec")
}

pub(super) fn launcher(reach: &Reach, scratch: &Path) -> Vec<OsString> {
    let is_short = reach.barred.len() <= MOST_PATHS;
    let roots = reach
        .roots
        .iter()
        .filter(|root| is_short || !reach.barred.iter().any(|it| it.starts_with(root)));
    // A later rule outranks an earlier one.
    let rules = (roots
        .take(MOST_PATHS)
        .map(|root| ("allow file-read*", root.as_path())))
    .chain(
        reach
            .barred
            .iter()
            .filter(|_| is_short)
            .map(|it| ("deny file-read-data", it.as_path())),
    )
    .chain([("allow file-read* file-write*", scratch)]);
    let (mut profile, mut words) = (BASE.to_owned(), vec![OsString::from(PROGRAM)]);
    for (number, (rule, path)) in rules.enumerate() {
        profile += &format!("({rule} (subpath (param \"P{number}\")))\n");
        let mut parameter = OsString::from(format!("-DP{number}="));
        parameter.push(path);
        words.push(parameter);
    }
    words.extend(["-p", &profile, "--"].map(Into::into));
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(reach: &Reach) -> Vec<String> {
        let words = launcher(reach, Path::new("/t")).into_iter();
        words.map(|word| word.into_string().unwrap()).collect()
    }

    #[test]
    fn a_bar_follows_its_grant_and_no_path_is_in_the_profile() {
        let odd = r#"/u/a") (allow default"#;
        let reach = Reach {
            roots: vec![odd.into()],
            barred: vec!["/u/.env".into()],
            ..Reach::default()
        };
        let words = words(&reach);
        assert_eq!(
            words[1..5],
            [&format!("-DP0={odd}"), "-DP1=/u/.env", "-DP2=/t", "-p"]
        );
        let rules = "(allow file-read* (subpath (param \"P0\")))\n(deny file-read-data (subpath (param \"P1\")))\n\
                     (allow file-read* file-write* (subpath (param \"P2\")))\n";
        assert_eq!(words[5], format!("{BASE}{rules}"));
    }

    #[test]
    fn a_folder_with_too_many_bars_is_not_granted() {
        let barred = (0..=MOST_PATHS)
            .map(|number| format!("/u/{number}.pem").into())
            .collect();
        let reach = Reach {
            roots: vec!["/usr".into(), "/u".into()],
            barred,
            ..Reach::default()
        };
        assert_eq!(words(&reach)[1..4], ["-DP0=/usr", "-DP1=/t", "-p"]);
    }
}
