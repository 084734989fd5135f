//! The process table, from libproc.

use std::{io, mem};

use crate::platform::Process;

/// `PROC_FLAG_CONTROLT` in `sys/proc_info.h`.
const HAS_TERMINAL: u32 = 0x80;
/// Room for processes that start between counting and listing.
const SPARE: usize = 256;

pub(super) fn list() -> io::Result<Vec<Process>> {
    // libproc reports a failure as a count of zero, and an empty table would hide our own terminal.
    let count = |result: libc::c_int| match result {
        1.. => Ok(result as usize),
        _ => Err(io::Error::last_os_error()),
    };
    // SAFETY: with no buffer, the call only counts.
    let expected = count(unsafe { libc::proc_listallpids(std::ptr::null_mut(), 0) })?;
    let mut pids: Vec<libc::pid_t> = vec![0; expected + SPARE];
    let bytes = mem::size_of_val(pids.as_slice()) as libc::c_int;
    // SAFETY: the buffer is `bytes` long, and the call writes no more than that.
    let listed = count(unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), bytes) })?;
    Ok(pids.into_iter().take(listed).filter_map(describe).collect())
}

/// Only the short form can be had for another user's process, and Terminal's `login` is root's.
fn describe(pid: libc::pid_t) -> Option<Process> {
    let size = mem::size_of::<libc::proc_bsdshortinfo>() as libc::c_int;
    // SAFETY: the struct is all integers, so zeroes are a value of it, and `size` is its size.
    let info = unsafe {
        let mut info: libc::proc_bsdshortinfo = mem::zeroed();
        let buffer = (&raw mut info).cast();
        let written = libc::proc_pidinfo(pid, libc::PROC_PIDT_SHORTBSDINFO, 0, buffer, size);
        (written == size).then_some(info)?
    };
    let name = info.pbsi_comm.iter().take_while(|byte| **byte != 0);
    let name: Vec<u8> = name.map(|byte| *byte as u8).collect();
    Some(Process {
        pid: info.pbsi_pid,
        parent: info.pbsi_ppid,
        name: String::from_utf8_lossy(&name).into_owned(),
        has_terminal: info.pbsi_flags & HAS_TERMINAL != 0,
    })
}
