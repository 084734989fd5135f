//! The system calls that a contained command may make. Any other fails with "not permitted".
//!
//! None opens a socket, reaches another process, leaves the process group, or changes a file's
//! owner, mode, times or attributes, which Landlock does not guard.

use std::collections::BTreeMap;

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

#[rustfmt::skip]
const HARMLESS: &[c_long] = &[
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_close,
    SYS_close_range, SYS_lseek, SYS_splice, SYS_tee, SYS_copy_file_range, SYS_readahead, SYS_fstat, SYS_newfstatat,
    SYS_statx, SYS_statfs, SYS_fstatfs, SYS_getdents64, SYS_readlinkat, SYS_faccessat, SYS_faccessat2, SYS_getxattr,
    SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr, SYS_flistxattr, SYS_getcwd, SYS_chdir, SYS_fchdir,
    SYS_umask, SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_symlinkat, SYS_mknodat, SYS_ftruncate, SYS_fallocate,
    SYS_fsync, SYS_fdatasync, SYS_dup, SYS_dup3, SYS_pipe2, SYS_memfd_create, SYS_eventfd2, SYS_mmap, SYS_munmap,
    SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_msync, SYS_brk, SYS_membarrier, SYS_get_mempolicy,
    SYS_clone, SYS_clone3, SYS_execve, SYS_execveat, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid,
    SYS_set_tid_address, SYS_set_robust_list, SYS_rseq, SYS_futex, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_sched_getparam, SYS_sched_getscheduler, SYS_getcpu, SYS_prctl, SYS_rt_sigaction, SYS_rt_sigprocmask,
    SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending, SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_signalfd4,
    SYS_restart_syscall, SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
    SYS_inotify_init1, SYS_inotify_add_watch, SYS_inotify_rm_watch, SYS_socketpair, SYS_recvfrom, SYS_recvmsg,
    SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_times,
    SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_delete, SYS_timerfd_create,
    SYS_timerfd_settime, SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid,
    SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getpriority, SYS_getrusage, SYS_capget,
    SYS_uname, SYS_sysinfo, SYS_getrandom,
];

/// The older forms of the same, which newer processors never had.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER: &[c_long] = &[
    SYS_access, SYS_alarm, SYS_arch_prctl, SYS_dup2, SYS_epoll_wait, SYS_fadvise64, SYS_fork, SYS_getpgrp,
    SYS_getrlimit, SYS_inotify_init, SYS_lstat, SYS_mkdir, SYS_pause, SYS_pipe, SYS_poll, SYS_readlink, SYS_rename,
    SYS_renameat, SYS_rmdir, SYS_select, SYS_sendfile, SYS_stat, SYS_symlink, SYS_time, SYS_unlink, SYS_vfork,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[c_long] = &[];

type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

/// `may_signal` is whether Landlock keeps signals inside the sandbox.
pub(super) fn allowed(may_signal: bool) -> Result<BpfProgram, BackendError> {
    let signals = [SYS_kill, SYS_tgkill].into_iter().filter(|_| may_signal);
    let mut rules: Rules = HARMLESS
        .iter()
        .chain(OLDER)
        .copied()
        .chain(signals)
        .map(|call| (call, Vec::new()))
        .collect();
    let one_of = |argument, mask: u32, values: &[u64]| {
        let rule = |value: &u64| {
            SeccompRule::new(vec![SeccompCondition::new(
                argument,
                SeccompCmpArgLen::Dword,
                SeccompCmpOp::MaskedEq(mask.into()),
                *value,
            )?])
        };
        values.iter().map(rule).collect::<Result<Vec<_>, _>>()
    };
    let numbers =
        |values: &[c_int]| Vec::from_iter(values.iter().map(|value| value.unsigned_abs().into()));
    // Before Linux 6.2, Landlock lets a file that is opened only for reading be emptied.
    let openings = numbers(&[
        O_RDONLY,
        O_WRONLY,
        O_RDWR,
        O_WRONLY | O_TRUNC,
        O_RDWR | O_TRUNC,
    ]);
    rules.insert(
        SYS_openat,
        one_of(2, (O_ACCMODE | O_TRUNC).unsigned_abs(), &openings)?,
    );
    #[cfg(target_arch = "x86_64")]
    rules.insert(
        SYS_open,
        one_of(1, (O_ACCMODE | O_TRUNC).unsigned_abs(), &openings)?,
    );
    let commands = [
        F_DUPFD,
        F_DUPFD_CLOEXEC,
        F_GETFD,
        F_SETFD,
        F_GETFL,
        F_SETFL,
        F_GETLK,
        F_SETLK,
        F_SETLKW,
        F_GETPIPE_SZ,
    ];
    rules.insert(SYS_fcntl, one_of(1, u32::MAX, &numbers(&commands))?);
    rules.insert(
        SYS_ioctl,
        one_of(
            1,
            u32::MAX,
            &[TCGETS, TIOCGPGRP, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX],
        )?,
    );
    // 0 is the caller itself.
    rules.insert(SYS_prlimit64, one_of(0, u32::MAX, &[0])?);
    build(
        rules,
        SeccompAction::Errno(EPERM.unsigned_abs()),
        SeccompAction::Allow,
    )
}

/// A filter that stops nothing, to learn whether the kernel takes one.
pub(super) fn everything() -> Result<BpfProgram, BackendError> {
    build(Rules::new(), SeccompAction::Allow, SeccompAction::Log)
}

fn build(
    rules: Rules,
    otherwise: SeccompAction,
    listed: SeccompAction,
) -> Result<BpfProgram, BackendError> {
    SeccompFilter::new(rules, otherwise, listed, std::env::consts::ARCH.try_into()?)?.try_into()
}
