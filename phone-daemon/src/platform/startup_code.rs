//! Unmaps the code that only the start needed: the command line, migrations, routes and keys.
#![allow(unsafe_code)]

/// Drops all of the program's code from this process's resident memory. The pages that run later
/// come back from the page cache.
pub(crate) fn release() {
    let here = release as fn() as usize;
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let code = maps.lines().find_map(|line| {
        let (addresses, _) = line.split_once(" r-xp ").filter(|(_, file)| file.contains('/'))?;
        let (start, end) = addresses.split_once('-')?;
        let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
        range.contains(&here).then_some(range)
    });
    if let Some(code) = code {
        // SAFETY: this mapping is of the program's own file and was never writable, so the kernel
        // reads the same bytes from that file again.
        unsafe { libc::madvise(code.start as *mut _, code.len(), libc::MADV_DONTNEED) };
    }
}
