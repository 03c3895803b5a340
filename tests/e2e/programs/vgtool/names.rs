// SPDX-License-Identifier: MIT
// Functions whose printed names are awkward. Each turn of burn() is two instructions.

// Debian's Rust is too old for the standard library's.
fn black_box<T>(value: T) -> T {
    unsafe { std::arch::asm!("/* {0} */", in(reg) &value) }
    value
}

#[inline(always)]
fn burn(turns: u64) {
    unsafe { std::arch::asm!("2: dec {0}", "jnz 2b", inout(reg) turns => _) }
}

trait Stage {
    fn fit(&self);
    fn store(&self) {}
}

impl<A, B> Stage for (A, B) {
    #[inline(never)]
    fn fit(&self) {
        burn(1000)
    }
    #[inline(never)]
    fn store(&self) {
        burn(3000)
    }
}

impl Stage for [u8; 4] {
    #[inline(never)]
    fn fit(&self) {
        burn(5000)
    }
}

fn main() {
    let pair = black_box((1u8, 2u16));
    pair.fit();
    pair.store();
    black_box([0u8; 4]).fit();
    let mut words: Vec<String> = (0..30).map(|i| format!("{:?}", (i, [i; 2]))).collect();
    words.sort_by_key(|word| word.len());
    black_box(words);
}
