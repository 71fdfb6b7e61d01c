// Calls, threads and a panic that is caught, in known numbers.
use std::sync::atomic::{AtomicU64, Ordering};

static SINK: AtomicU64 = AtomicU64::new(0);

#[no_mangle]
#[inline(never)]
pub fn leaf(number: u64) {
    SINK.fetch_add(number * 3, Ordering::Relaxed);
}

#[no_mangle]
#[inline(never)]
pub fn panics(number: u64) {
    if number % 2 == 1 {
        panic!("odd");
    }
    leaf(number);
}

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    let worker = std::thread::spawn(|| (0..5000).for_each(leaf));
    let caught = (0..100).filter(|i| std::panic::catch_unwind(|| panics(*i)).is_err()).count();
    worker.join().unwrap();
    println!("{} {}", caught, SINK.load(Ordering::Relaxed));
}
