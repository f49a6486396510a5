//! Asks Linux for huge pages. With small ones, nearly every look-up in a large table also misses the TLB.

/// A smaller vector would waste most of a huge page.
const MIN_BYTES: usize = 2 << 20;

/// The factor by which a large vector grows. Moving a vector breaks up its huge pages, and on Linux capacity that is
/// not used takes no memory. Windows charges it to the limit on committed memory, which all programs share.
const GROWTH_WHEN_LARGE: usize = if cfg!(target_os = "linux") { 512 } else { 2 };

/// Makes room for `more` items, in a vector that never passes `most_bytes`. Returns `false` if the system refuses.
pub fn reserve<T>(items: &mut Vec<T>, more: usize, most_bytes: u64) -> bool {
    if items.capacity() - items.len() >= more {
        return true;
    }
    let is_large = size_of_val(&items[..]) >= MIN_BYTES / 4;
    let ample = (items.len() * if is_large { GROWTH_WHEN_LARGE } else { 2 }).min(most_bytes as usize / size_of::<T>());
    let reserved =
        items.try_reserve_exact(ample.saturating_sub(items.len()).max(more)).or_else(|_| items.try_reserve(more));
    reserved.inspect(|()| advise(items)).is_ok()
}

/// Covers all of the vector's capacity.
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
