//! Detects that the whole process was suspended, and repeats the affected measurement.
//!
//! SIGSTOP, Ctrl-Z and a cgroup freezer all stop every thread. So a background thread records a
//! heartbeat, and a long gap between two heartbeats is a suspension.

use std::sync::{LazyLock, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::sync::lock_mutex;

const HEARTBEAT_PERIOD: Duration = Duration::from_millis(50);
/// Longer than the 100 ms for which a container's CPU quota throttles a process.
const MIN_SUSPENSION: Duration = Duration::from_millis(200);
/// Bounds the repeated work on a system that suspends jobs periodically.
const MAX_ATTEMPTS: usize = 4;

static HEARTBEAT: LazyLock<Mutex<Heartbeat>> = LazyLock::new(|| {
    thread::spawn(|| {
        loop {
            thread::sleep(HEARTBEAT_PERIOD);
            record_heartbeat();
        }
    });
    Mutex::new(Heartbeat { recorded_at: Instant::now(), resumed_at: None })
});

struct Heartbeat {
    recorded_at: Instant,
    resumed_at: Option<Instant>,
}

/// Returns the end of the latest suspension. Readers record a heartbeat too, since after a
/// suspension they may run before the background thread does.
fn record_heartbeat() -> Option<Instant> {
    let mut heartbeat = lock_mutex(&HEARTBEAT);
    let now = Instant::now();
    if now - heartbeat.recorded_at > MIN_SUSPENSION {
        heartbeat.resumed_at = Some(now);
    }
    heartbeat.recorded_at = now;
    heartbeat.resumed_at
}

/// Calls `run_measurement`, and also returns whether the process was suspended during the call.
pub fn detect_suspension<T>(run_measurement: impl FnOnce() -> T) -> (T, bool) {
    LazyLock::force(&HEARTBEAT);
    let start_time = Instant::now();
    let result = run_measurement();
    // The first condition lets short queries skip the shared mutex.
    (result, start_time.elapsed() > HEARTBEAT_PERIOD && record_heartbeat() > Some(start_time))
}

/// Calls `run_measurement` again if the process was suspended during the call.
pub fn repeat_if_suspended<T>(mut run_measurement: impl FnMut() -> T) -> T {
    for _ in 1..MAX_ATTEMPTS {
        if let (result, false) = detect_suspension(&mut run_measurement) {
            return result;
        }
    }
    run_measurement()
}
