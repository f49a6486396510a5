//! Asks Linux for huge pages. With small ones, nearly every look-up in a large table also misses the TLB.

/// The minimum capacity for which huge pages are requested. A smaller vector would waste most of a huge page.
const MIN_BYTES: usize = 2 << 20;

/// The factor by which a large vector grows. Moving a vector breaks up its huge pages, and on Linux capacity that is
/// not used takes no memory. Windows charges it to the limit on committed memory, which all programs share.
const GROWTH_WHEN_LARGE: usize = if cfg!(target_os = "linux") { 512 } else { 2 };

/// Reserves capacity for at least `more` further items, and returns `false` if the system refuses. The vector will
/// never exceed `max_bytes`, so no spare capacity is reserved beyond that.
pub fn reserve<T>(items: &mut Vec<T>, more: usize, max_bytes: u64) -> bool {
    if items.capacity() - items.len() >= more {
        return true;
    }
    let is_large = size_of_val(&items[..]) >= MIN_BYTES / 4;
    let growth = if is_large { GROWTH_WHEN_LARGE } else { 2 };
    let ample_capacity = (items.len() * growth).min(max_bytes as usize / size_of::<T>());
    let ample_more = ample_capacity.saturating_sub(items.len()).max(more);
    if items.try_reserve_exact(ample_more).is_err() && items.try_reserve(more).is_err() {
        return false;
    }
    advise(items);
    true
}

/// Asks the kernel to use huge pages for all of the vector's capacity, if that is large enough.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "madvise has no safe wrapper for memory that a Vec owns")]
pub fn advise<T>(items: &Vec<T>) {
    let bytes = items.capacity() * size_of::<T>();
    if bytes >= MIN_BYTES {
        let before = items.as_ptr().addr() % rustix::param::page_size();
        let first_page = items.as_ptr().wrapping_byte_sub(before).cast_mut().cast();
        // SAFETY: The pages are mapped, since they hold the vector, and this advice changes none of their contents.
        // If the kernel refuses it, the program is only slower.
        let _ = unsafe { rustix::mm::madvise(first_page, before + bytes, rustix::mm::Advice::LinuxHugepage) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn advise<T>(_: &[T]) {}
