//! Measures an algorithm's memory by counting the allocations of its thread.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[derive(Clone, Copy, PartialEq)]
struct AllocationTotals {
    /// The bytes allocated minus the bytes freed. It is negative if the thread frees memory that
    /// another thread allocated.
    net_bytes: isize,
    /// The maximum of `net_bytes` since the start of the latest measurement.
    peak_bytes: isize,
}

impl AllocationTotals {
    const ZERO: Self = Self { net_bytes: 0, peak_bytes: 0 };
}

thread_local! {
    static THREAD_TOTALS: Cell<AllocationTotals> = const { Cell::new(AllocationTotals::ZERO) };
}

/// The system allocator, with a byte count per thread. A program must install it to get the
/// `memory_bytes` column for in-process solvers.
///
/// ```
/// use pathlab_harness::CountingAllocator;
///
/// #[global_allocator]
/// static ALLOCATOR: CountingAllocator = CountingAllocator;
/// ```
pub struct CountingAllocator;

#[inline]
fn record_allocation(delta_bytes: isize) {
    let totals = THREAD_TOTALS.get();
    let net_bytes = totals.net_bytes.wrapping_add(delta_bytes);
    THREAD_TOTALS.set(AllocationTotals { net_bytes, peak_bytes: totals.peak_bytes.max(net_bytes) });
}

#[allow(unsafe_code)]
// SAFETY: each method forwards its arguments to `System`, and `record_allocation` neither allocates
// nor panics.
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record_allocation(layout.size() as isize);
        // SAFETY: the caller upholds the contract of `GlobalAlloc::alloc`.
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record_allocation(layout.size() as isize);
        // SAFETY: the caller upholds the contract of `GlobalAlloc::alloc_zeroed`.
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        record_allocation(new_size as isize - layout.size() as isize);
        // SAFETY: the caller upholds the contract of `GlobalAlloc::realloc`.
        unsafe { System.realloc(pointer, layout, new_size) }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        record_allocation(-(layout.size() as isize));
        // SAFETY: the caller upholds the contract of `GlobalAlloc::dealloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Attributes allocations to one of the algorithms that share a thread.
#[derive(Clone, Copy, Default)]
pub struct AllocationTracker {
    /// The bytes that earlier measured calls allocated and did not free.
    retained_bytes: isize,
}

impl AllocationTracker {
    /// Calls `function`, and returns its result with the peak memory during the call, including the
    /// retained bytes. The peak is `None` if [`CountingAllocator`] is not installed.
    pub fn measure_peak_bytes<T>(&mut self, function: impl FnOnce() -> T) -> (T, Option<u64>) {
        let before = THREAD_TOTALS.get();
        let is_allocator_installed = before != AllocationTotals::ZERO;
        THREAD_TOTALS.set(AllocationTotals { peak_bytes: before.net_bytes, ..before });
        let result = function();
        let after = THREAD_TOTALS.get();
        let peak_bytes = self.retained_bytes + (after.peak_bytes - before.net_bytes);
        self.retained_bytes += after.net_bytes - before.net_bytes;
        (result, is_allocator_installed.then_some(peak_bytes.max(0) as u64))
    }
}
