//! Wall-clock times of whole processes.

use std::{
    process::{Command, Stdio},
    sync::Mutex,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use crate::shell;

/// The median times of two commands that take turns, after one run of each to warm up.
pub fn medians(runs: usize, mut commands: [&mut Command; 2]) -> Result<[Duration; 2]> {
    for command in &mut commands {
        shell::output(command)?;
        command.stdout(Stdio::null()).stderr(Stdio::null());
    }
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..runs {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            let start = Instant::now();
            ensure!(command.status()?.success(), "{command:?} failed");
            times.push(start.elapsed());
        }
    }
    Ok(times.map(|mut times| *times.select_nth_unstable(runs / 2).1))
}

/// The time for all `commands`, with one running on each core.
pub fn all(commands: impl Iterator<Item = Command> + Send) -> Result<Duration> {
    let (start, queue) = (Instant::now(), Mutex::new(commands));
    let next = || queue.lock().ok()?.next();
    thread::scope(|scope| {
        let drain = || std::iter::from_fn(next).try_for_each(|mut command| shell::output(&mut command).map(drop));
        let workers: Vec<_> = (0..thread::available_parallelism()?.get()).map(|_| scope.spawn(drain)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
    })?;
    Ok(start.elapsed())
}

/// Prints one line, and returns how many times faster we are.
pub fn report(work: &str, peer: &str, [ours, theirs]: [Duration; 2]) -> f64 {
    let ratio = theirs.div_duration_f64(ours);
    println!("  {work:<46} {ours:>9.2?}   {peer:<12} {theirs:>9.2?}   {ratio:>6.2}x");
    ratio
}
