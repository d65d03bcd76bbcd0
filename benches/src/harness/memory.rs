//! Keeps the allocator out of the timings.

/// Stops glibc handing freed memory back to the kernel. Otherwise the spawn workloads mostly time
/// page faults, in a number that depends on what ran before.
pub fn keep_heap_warm() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (setting, value) in [(libc::M_TRIM_THRESHOLD, libc::c_int::MAX), (libc::M_MMAP_THRESHOLD, 32 << 20)] {
        // SAFETY: these settings change only when memory goes back to the kernel.
        assert_eq!(unsafe { libc::mallopt(setting, value) }, 1);
    }
}
