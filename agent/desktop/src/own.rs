//! Which windows are Hushgate's own: those in which a question could be answered.

use std::collections::{HashMap, HashSet};

use crate::Window;
use crate::platform::Process;

const PROGRAM: &str = "hushgate";
const CONSOLE_TITLE: &str = "hushgate console";

/// Servers that keep a terminal alive apart from any window, each with the clients that show it.
/// Which client shows which session is not asked: all of them count.
const MULTIPLEXERS: &[(&str, &str)] = &[
    ("tmux", "tmux"),
    ("screen", "screen"),
    ("zellij", "zellij"),
    ("itermserver", "iterm2"),
    ("wezterm-mux", "wezterm"),
];

/// Sets `own` on every console, and on every window of a terminal app that shows a Hushgate.
/// Any of that app's windows could be switched to the tab in question.
pub(crate) fn mark(windows: &mut [Window], processes: &[Process]) {
    let with_window = windows.iter().filter_map(|window| window.pid).collect();
    let terminals = terminals(processes, &with_window);
    for window in windows.iter_mut() {
        window.own |= window.title.to_lowercase().contains(CONSOLE_TITLE)
            || window.pid.is_some_and(|pid| terminals.contains(&pid));
    }
    // A menu belongs to the frontmost ordinary window of its app.
    let ordinary: Vec<Window> = windows.iter().filter(|w| !w.is_popup()).cloned().collect();
    for popup in windows.iter_mut().filter(|window| window.is_popup()) {
        let owner = ordinary.iter().find(|window| window.same_app(popup));
        popup.own |= owner.is_some_and(|owner| owner.own);
    }
}

/// For each Hushgate that has a terminal, its nearest ancestor with a window.
fn terminals(processes: &[Process], with_window: &HashSet<u32>) -> HashSet<u32> {
    let by_pid: HashMap<u32, &Process> = processes.iter().map(|p| (p.pid, p)).collect();
    let named = |process: &Process, prefix| process.name.to_lowercase().starts_with(prefix);
    let mut pending: Vec<&Process> = processes
        .iter()
        .filter(|p| p.has_terminal && (p.pid == std::process::id() || named(p, PROGRAM)))
        .collect();
    let mut seen = HashSet::new();
    let mut terminals = HashSet::new();
    while let Some(process) = pending.pop() {
        if !seen.insert(process.pid) {
            continue;
        }
        // The listener has a window of its own, the border, and is no terminal.
        if with_window.contains(&process.pid) && !named(process, PROGRAM) {
            terminals.insert(process.pid);
            continue;
        }
        pending.extend(by_pid.get(&process.parent));
        for (_, client) in MULTIPLEXERS.iter().filter(|(s, _)| named(process, s)) {
            pending.extend(processes.iter().filter(|other| named(other, client)));
        }
    }
    terminals
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fake::window;

    /// The pids of the own windows, given processes as (pid, parent, name, has a terminal).
    fn own(windows: &[u32], processes: &[(u32, u32, &str, bool)]) -> Vec<u32> {
        let mut windows: Vec<_> = windows.iter().map(|pid| window(*pid, "")).collect();
        let processes: Vec<_> = processes
            .iter()
            .map(|&(pid, parent, name, has_terminal)| Process {
                pid,
                parent,
                name: name.into(),
                has_terminal,
            })
            .collect();
        mark(&mut windows, &processes);
        let own = windows.iter().filter(|window| window.own);
        own.filter_map(|window| window.pid).collect()
    }

    #[test]
    fn only_the_nearest_window_above_a_hushgate_is_its_terminal() {
        let processes = [
            (2, 0, "launcher", false),
            (3, 2, "xterm", false),
            (4, 3, "bash", true),
            (5, 4, "hushgate", true),
            (6, 2, "xterm", false),
        ];
        assert_eq!(own(&[2, 3, 6], &processes), [3]);
    }

    #[test]
    fn a_hushgate_in_tmux_owns_the_terminals_of_its_clients() {
        let processes = [
            (2, 0, "tmux: server", false),
            (3, 2, "hushgate", true),
            (4, 0, "xterm", false),
            (5, 4, "tmux: client", true),
            (6, 0, "xterm", false),
        ];
        assert_eq!(own(&[4, 6], &processes), [4]);
    }

    #[test]
    fn a_hushgate_with_no_terminal_owns_nothing() {
        let processes = [(2, 0, "launcher", false), (3, 2, "hushgate", false)];
        assert!(own(&[2], &processes).is_empty());
    }

    #[test]
    fn a_console_and_its_menu_are_own_but_not_the_rest_of_the_browser() {
        let mut windows = [
            window(2, ""),
            window(2, "Tasks - Hushgate console - Chromium"),
            window(2, "Inbox - Chromium"),
        ];
        windows[0].level = crate::Level::Popup;
        mark(&mut windows, &[]);
        assert_eq!(windows.map(|window| window.own), [true, true, false]);
    }
}
