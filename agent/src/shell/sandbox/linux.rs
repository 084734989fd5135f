//! Landlock limits the files, and seccomp everything else.

use std::io;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetStatus, Scope, path_beneath_rules,
};
use rustix::process::{Resource, Rlimit, setrlimit};
use tokio::process::Command;

use super::reach::Reach;
use super::syscalls;

/// The newest that this code knows. An older kernel enforces what it has, and seccomp covers the rest.
const KNOWN: ABI = ABI::V5;
/// The kernel keeps another process's memory, variables and files from a confined one.
const OPEN_TO_ALL: [&str; 5] = ["/proc", "/sys", "/dev/zero", "/dev/random", "/dev/urandom"];
const LARGEST_FILE: u64 = 1 << 30;
const CAPABILITY_VERSION: u32 = 0x2008_0522;

/// What contains commands here, or why nothing does.
pub(crate) fn status() -> Result<&'static str, &'static str> {
    static STATUS: LazyLock<Result<&str, &str>> = LazyLock::new(|| {
        let ruleset = required()
            .handle_access(AccessFs::from_all(ABI::V1))
            .and_then(Ruleset::create);
        ruleset.map_err(|_| "this kernel has no Landlock, or it is switched off")?;
        // Only this thread is filtered, and it ends here.
        let tried =
            std::thread::spawn(|| seccompiler::apply_filter(&syscalls::everything().ok()?).ok());
        tried
            .join()
            .ok()
            .flatten()
            .ok_or("this kernel has no seccomp filters")?;
        Ok("Landlock and seccomp")
    });
    *STATUS
}

fn required() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

#[expect(
    unsafe_code,
    reason = "a child is confined between its fork and its exec"
)]
pub(super) fn confine(command: &mut Command, reach: &Reach, scratch: &Path) -> Result<()> {
    let (read, all) = (
        AccessFs::ReadFile | AccessFs::Execute,
        AccessFs::from_all(KNOWN),
    );
    let devices = AccessFs::MakeBlock | AccessFs::MakeChar | AccessFs::IoctlDev;
    let ruleset = Ruleset::default()
        .handle_access(all)?
        .scope(Scope::Signal | Scope::AbstractUnixSocket)?
        .create()?
        .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(&reach.granted, read))?
        .add_rules(path_beneath_rules(OPEN_TO_ALL, AccessFs::ReadFile))?
        .add_rules(path_beneath_rules(
            ["/dev/null"],
            AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate,
        ))?
        .add_rules(path_beneath_rules([scratch], all & !devices))?;
    let scopes_signals = required().scope(Scope::Signal).is_ok();
    let filter =
        syscalls::allowed(scopes_signals).context("could not build the system call filter")?;
    let mut ruleset = Some(ruleset);
    let enter = move || {
        let refused = || io::Error::from_raw_os_error(libc::EPERM);
        for (resource, most) in [(Resource::Core, 0), (Resource::Fsize, LARGEST_FILE)] {
            // It fails only where the limit is lower already.
            let _ = setrlimit(
                resource,
                Rlimit {
                    current: Some(most),
                    maximum: Some(most),
                },
            );
        }
        // SAFETY: it only marks the files that Hushgate itself inherited, to be closed at the exec.
        let closed = unsafe {
            libc::syscall(
                libc::SYS_close_range,
                3,
                u32::MAX,
                libc::CLOSE_RANGE_CLOEXEC,
            )
        };
        // With root's capabilities, a command could read other processes' variables in spite of Landlock.
        let (header, none) = ([CAPABILITY_VERSION, 0], [0u32; 6]);
        // SAFETY: the arrays have the layout of the header and of the two sets that this version takes.
        let dropped = unsafe { libc::syscall(libc::SYS_capset, header.as_ptr(), none.as_ptr()) };
        if closed != 0 || dropped != 0 {
            return Err(refused());
        }
        let entered = ruleset
            .take()
            .and_then(|ruleset| ruleset.restrict_self().ok());
        entered
            .filter(|it| it.ruleset != RulesetStatus::NotEnforced)
            .ok_or_else(refused)?;
        seccompiler::apply_filter(&filter).map_err(|_| refused())
    };
    // SAFETY: the closure makes only system calls, with what was built before the fork.
    unsafe { command.pre_exec(enter) };
    Ok(())
}
