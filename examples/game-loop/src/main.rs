//! A game loop with no engine: 500 agents of three sizes cross a terrain map while buildings are
//! placed on it, and each frame has a budget of 2 ms.
//!
//! ```sh
//! cargo run --release -p pathlab-game-loop
//! ```

mod game;
mod terrain;

use std::error::Error;
use std::time::{Duration, Instant};

use pathlab_core::SliceLimit;

use crate::game::Game;

const AGENT_COUNT: usize = 500;
/// One minute at 60 frames per second.
const FRAME_COUNT: usize = 3600;
const FRAME_BUDGET: Duration = Duration::from_millis(2);
/// A slice overruns its limit by the time of a few expansions, and of writing the path.
const SLICE_MARGIN: Duration = Duration::from_micros(250);

fn main() -> Result<(), Box<dyn Error>> {
    let mut game = Game::new(AGENT_COUNT)?;
    let mut frame_times = Vec::with_capacity(FRAME_COUNT);
    for frame_index in 0..FRAME_COUNT {
        let start_time = Instant::now();
        game.update_world(frame_index)?;
        let deadline = start_time + FRAME_BUDGET.saturating_sub(SLICE_MARGIN);
        while let Some(remaining_time) = deadline.checked_duration_since(Instant::now())
            && game.resume_oldest_search(SliceLimit::Time(remaining_time))
        {}
        frame_times.push(start_time.elapsed());
    }

    frame_times.sort();
    let late_frame_count = frame_times.iter().filter(|&&time| time > FRAME_BUDGET).count();
    println!("{AGENT_COUNT} agents, {FRAME_COUNT} frames: {}", game.statistics);
    println!(
        "frame time: median {:.2?}, 99th percentile {:.2?}, worst {:.2?}; {late_frame_count} over {FRAME_BUDGET:?}",
        frame_times[FRAME_COUNT / 2],
        frame_times[FRAME_COUNT * 99 / 100],
        frame_times[FRAME_COUNT - 1],
    );
    Ok(())
}
