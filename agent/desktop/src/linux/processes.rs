//! The process table, from `/proc`.

use std::{fs, io};

use crate::platform::Process;

pub(super) fn list() -> io::Result<Vec<Process>> {
    let processes = fs::read_dir("/proc")?.filter_map(|entry| {
        let entry = entry.ok()?;
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        parse(pid, &String::from_utf8_lossy(&stat))
    });
    Ok(processes.collect())
}

/// Reads `pid (name) state parent group session terminal ...`, where a name may hold anything.
fn parse(pid: u32, stat: &str) -> Option<Process> {
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
    let mut fields = rest.split_whitespace();
    Some(Process {
        pid,
        name: name.to_owned(),
        parent: fields.nth(1)?.parse().ok()?,
        has_terminal: fields.nth(2)? != "0",
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_may_hold_spaces_and_brackets() {
        let process = super::parse(7, "7 (a) 1 (b) S 3 7 7 34816 7 0").unwrap();
        assert_eq!((&*process.name, process.parent), ("a) 1 (b", 3));
        assert!(process.has_terminal);
    }
}
