// Four threads. no_mangle keeps the names in the report short.
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;

static ROUND: AtomicU32 = AtomicU32::new(0);

#[no_mangle]
#[inline(never)]
pub fn check(number: u32) {
    if number % 1000 == 0 {
        ROUND.fetch_add(1, Relaxed);
    }
}

#[no_mangle]
#[inline(never)]
pub fn work() {
    for number in 1..250_001 {
        check(number);
    }
}

fn main() {
    let workers: Vec<_> = (0..4).map(|_| thread::spawn(work)).collect();
    for worker in workers {
        worker.join().unwrap();
    }
    assert_eq!(ROUND.load(Relaxed), 1000);
}
