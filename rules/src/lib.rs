//! The shipped rule files and vocabulary, embedded. Each file explains its own keys.

#![forbid(unsafe_code)]

/// The shipped layer of rules.
pub const DEFAULT: &str = include_str!("../default.toml");

/// Kinds of app and site, their shortcuts, file types and URL schemes.
pub const APPS: &str = include_str!("../apps.toml");

/// What known programs do.
pub const SHELL: &str = include_str!("../shell.toml");

/// The words of controls, dialogs and replies, a file for each language.
pub const VOCABULARIES: &[&str] = &[
    include_str!("../vocabulary/en.toml"),
    include_str!("../vocabulary/de.toml"),
    include_str!("../vocabulary/es.toml"),
    include_str!("../vocabulary/fr.toml"),
    include_str!("../vocabulary/ja.toml"),
    include_str!("../vocabulary/other.toml"),
];

/// Commented files to start from, by name.
pub const EXAMPLES: &[(&str, &str)] = &[
    ("personal", include_str!("../examples/personal.toml")),
    ("workplace", include_str!("../examples/workplace.toml")),
    ("read-only", include_str!("../examples/read-only.toml")),
];
