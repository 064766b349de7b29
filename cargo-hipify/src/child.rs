//! Runs the user's command so that signals and its exit status pass through us, and we can still tidy up after it.

use std::{
    io,
    os::unix::process::{CommandExt, ExitStatusExt},
    process::{Command, ExitCode, ExitStatus},
    sync::atomic::{AtomicI32, Ordering},
};

use hipify_toolkit::{Error, Result};

const FORWARDED_SIGNALS: [i32; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT];

static CHILD: AtomicI32 = AtomicI32::new(0);

pub fn run(command: &mut Command) -> Result<ExitStatus> {
    // SAFETY: `prctl` is safe between fork and exec. It keeps the child from outliving us if we are killed.
    unsafe { command.pre_exec(|| Ok(_ = libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL))) };
    let mut child = command.spawn().map_err(|error| cannot_run(command, &error))?;
    CHILD.store(child.id() as i32, Ordering::Relaxed);
    for signal in FORWARDED_SIGNALS {
        // SAFETY: all zeros is a valid `sigaction`, and the handler only calls `kill`.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = forward as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
    Ok(child.wait()?)
}

extern "C" fn forward(signal: i32, info: &libc::siginfo_t, _context: *mut libc::c_void) {
    // The terminal's Ctrl-C has reached the child already.
    if info.si_code != libc::SI_KERNEL {
        // SAFETY: it takes two numbers.
        unsafe { libc::kill(CHILD.load(Ordering::Relaxed), signal) };
    }
}

/// Ends as the child did: with its code, or by its signal.
pub fn exit_like(status: ExitStatus) -> ExitCode {
    if let Some(signal) = status.signal() {
        // SAFETY: they take numbers. Our own core dump would only hide the child's.
        unsafe {
            libc::prctl(libc::PR_SET_DUMPABLE, 0);
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    ExitCode::from(status.code().unwrap_or(1) as u8)
}

pub fn cannot_run(command: &Command, error: &io::Error) -> Error {
    let cause = format!("cannot run `{}`: {error}", command.get_program().display());
    Error::new(cause, "check that it is on PATH, or give its path")
}
