//! What stops a kernel, and how the user is told.

use std::{
    io::{self, Write},
    sync::Mutex,
};

use crate::os;

/// The exit status of a run that the emulator ends: `EX_SOFTWARE`.
const EXIT_STATUS: i32 = 70;

#[derive(Debug)]
pub struct Fault {
    pub message: String,
    pub help: Option<&'static str>,
    /// The lane at fault, if not the whole wave.
    pub lane: Option<usize>,
    /// The kernel gave up by itself. As on hardware, HIP decides what becomes of the process.
    pub is_trap: bool,
}

pub type Outcome<T = ()> = Result<T, Box<Fault>>;

impl Fault {
    #[cold]
    pub fn new(message: impl Into<String>) -> Box<Self> {
        Box::new(Self { message: message.into(), help: None, lane: None, is_trap: false })
    }

    pub fn in_lane(mut self: Box<Self>, lane: usize) -> Box<Self> {
        self.lane = Some(lane);
        self
    }

    pub fn with_help(mut self: Box<Self>, help: &'static str) -> Box<Self> {
        self.help = Some(help);
        self
    }
}

/// Writes a line to the real standard error, past any capturing by a test harness.
pub fn tell(message: &str) {
    // With standard error closed there is nobody to tell.
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}

/// Prints `message` and ends the process. Of several threads that fail at once, only the first is heard.
pub fn end_run(message: &str) -> ! {
    static FIRST: Mutex<()> = Mutex::new(());
    let _first = FIRST.lock();
    tell(message);
    os::exit_now(EXIT_STATUS)
}
