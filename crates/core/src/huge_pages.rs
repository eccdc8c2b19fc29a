//! Allocates per-cell tables on transparent huge pages, if the system provides them.
//!
//! On a large map, each row lies on a different base page, and a search frontier touches thousands
//! of rows. Without huge pages, TLB misses take a third of the search time, and page faults take
//! most of the time of filling a table.

/// Returns `len` copies of `value`, in a vector from [`reserve_huge_page_vec`].
pub fn allocate_huge_page_vec<T: Clone>(value: T, len: usize) -> Vec<T> {
    let mut table = reserve_huge_page_vec(len);
    table.resize(len, value);
    table
}

/// Returns a copy of `table`, in a vector from [`reserve_huge_page_vec`].
pub fn copy_to_huge_page_vec<T: Copy>(table: &[T]) -> Vec<T> {
    let mut copy = reserve_huge_page_vec(table.len());
    copy.extend_from_slice(table);
    copy
}

/// Returns an empty vector with `capacity`.
pub fn reserve_huge_page_vec<T>(capacity: usize) -> Vec<T> {
    let mut table = Vec::with_capacity(capacity);
    advise_huge_pages(table.spare_capacity_mut());
    table
}

/// Returns `len` default values. If those are zero, the first write to each page allocates it, so
/// threads that fill the table share that work.
pub fn allocate_lazy_huge_page_vec<T: Clone + Default>(len: usize) -> Vec<T> {
    let mut table = vec![T::default(); len];
    advise_huge_pages(&mut table);
    table
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn advise_huge_pages<T>(table: &mut [T]) {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    let start = table.as_mut_ptr().cast::<u8>();
    let padding_bytes = start.align_offset(HUGE_PAGE_BYTES);
    let page_count = size_of_val(table).saturating_sub(padding_bytes) / HUGE_PAGE_BYTES;
    if page_count > 0 {
        // SAFETY: the range lies within `table`, and `MADV_HUGEPAGE` does not change its contents.
        unsafe {
            libc::madvise(
                start.add(padding_bytes).cast(),
                page_count * HUGE_PAGE_BYTES,
                libc::MADV_HUGEPAGE,
            )
        };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages<T>(_table: &mut [T]) {}
