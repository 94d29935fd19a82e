//! Ctrl-C and SIGTERM during a run: save what is finished, end the workers, then die of the signal.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// How long fits get to notice a stop. Finished rows are saved well within it.
const GRACE: Duration = Duration::from_secs(3);

static STOP: AtomicBool = AtomicBool::new(false);
static RECEIVED: AtomicI32 = AtomicI32::new(0);

/// A flag that the signals set from now on. The program then has [`GRACE`] to end by itself.
pub fn stop_flag() -> anyhow::Result<&'static AtomicBool> {
    static WATCHING: OnceLock<()> = OnceLock::new();
    if WATCHING.set(()).is_ok() {
        let mut signals = Signals::new([SIGINT, SIGTERM])?;
        std::thread::spawn(move || {
            if let Some(signal) = signals.forever().next() {
                RECEIVED.store(signal, SeqCst);
                STOP.store(true, SeqCst);
                std::thread::sleep(GRACE);
                tracing::warn!("{}", gaussnet_runner::Error::Stopped);
                die_if_signalled();
            }
        });
    }
    Ok(&STOP)
}

/// Ends as the signal would have, so that a shell's loop or a scheduler sees why.
pub fn die_if_signalled() {
    if STOP.load(SeqCst) {
        let _ = emulate_default_handler(RECEIVED.load(SeqCst));
    }
}
