// SPDX-License-Identifier: MIT
// Blocks of 100, 300, 50 and 8 bytes. With --cfg arena they come from an allocator of its own.

// Debian's Rust is too old for the standard library's.
fn black_box<T>(value: T) -> T {
    unsafe { std::arch::asm!("/* {0} */", in(reg) &value) }
    value
}

#[cfg(arena)]
mod arena {
    use std::alloc::{GlobalAlloc, Layout};
    use std::sync::atomic::{AtomicUsize, Ordering};

    #[repr(align(64))]
    struct Bytes([u8; 1 << 20]);
    static mut BYTES: Bytes = Bytes([0; 1 << 20]);
    struct Arena(AtomicUsize);

    unsafe impl GlobalAlloc for Arena {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            let used = self.0.fetch_add((layout.size() + 63) & !63, Ordering::Relaxed);
            (std::ptr::addr_of_mut!(BYTES.0) as *mut u8).add(used)
        }
        unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
    }

    #[global_allocator]
    static ARENA: Arena = Arena(AtomicUsize::new(0));
}

#[no_mangle]
#[inline(never)]
pub fn work() {
    let mut grown = black_box(Vec::<u8>::with_capacity(100));
    grown.reserve_exact(300);
    drop(black_box(grown));
    drop(black_box(vec![0u8; 50]));
    black_box(Box::leak(Box::new(1u64)));
}

fn main() {
    work();
}
