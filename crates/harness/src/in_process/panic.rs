//! Converts a panic of an algorithm into a failure.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use pathlab_core::Verdict;
use pathlab_verify::Failure;

/// Calls `function`, and converts a panic into a crash. The panic message becomes the failure's
/// detail, and is not printed.
pub fn catch_panic<T>(function: impl FnOnce() -> T) -> Result<T, Failure> {
    thread_local! {
        /// `Some` while this thread is inside `catch_panic`.
        static PANIC_MESSAGE: RefCell<Option<String>> = const { RefCell::new(None) };
    }
    static HOOK_INSTALLATION: Once = Once::new();
    HOOK_INSTALLATION.call_once(|| {
        let previous_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            PANIC_MESSAGE.with_borrow_mut(|message| match message {
                Some(message) => *message = info.to_string().replace('\n', " "),
                None => previous_hook(info),
            });
        }));
    });
    PANIC_MESSAGE.set(Some(String::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(function));
    let message = PANIC_MESSAGE.take().filter(|message| !message.is_empty());
    result.map_err(|_| Failure::new(Verdict::Crash, message.as_deref().unwrap_or("panicked")))
}
