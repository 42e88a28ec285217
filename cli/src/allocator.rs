//! Makes running out of memory an error like any other, where Rust would abort.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

struct Explaining;

#[global_allocator]
static ALLOCATOR: Explaining = Explaining;

#[inline]
fn checked(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        let message = b"cyclade: the host has no memory left; see whether `ulimit -v` caps it\n";
        let _ = rustix::io::write(rustix::stdio::stderr(), message);
        signal_hook::low_level::exit(crate::OWN_ERROR.into());
    }
    memory
}

// SAFETY: every request goes to the system's allocator unchanged, and so does every answer.
unsafe impl GlobalAlloc for Explaining {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: passed on to the caller.
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: passed on to the caller.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: passed on to the caller.
        checked(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: passed on to the caller.
        unsafe { System.dealloc(memory, layout) }
    }
}
