//! Huge and hostile input gets a refusal or a right answer, on a thread with a small stack.

#[cfg(feature = "c")]
mod c;
mod decisions;
mod documented;
#[cfg(feature = "lustre")]
mod lustre;
#[cfg(feature = "table")]
mod tables;

use mcdc::{Error, ErrorKind};

const MILLION: usize = 1_000_000;

/// A walk that recursed this deeply would overflow the stack with frames of 32 bytes, and this is quicker than a million.
const DEEP: usize = 70_000;

fn on_small_stack(work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(2 << 20).spawn_scoped(scope, work).unwrap();
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    });
}

/// `before` and `after` so many times around `core`.
fn nest(before: &str, core: &str, after: &str, times: usize) -> String {
    [before.repeat(times), core.to_owned(), after.repeat(times)].concat()
}

/// Sixty definitions, each made of a number and the one before it.
fn sixty(definition: impl Fn(usize, usize) -> String) -> String {
    (0..60).map(|before| definition(before + 1, before)).collect()
}

/// Every byte, in no order.
fn binary() -> Vec<u8> {
    (0..200_000_u32).map(|at| at.wrapping_mul(at ^ 0x9e37_79b9).to_le_bytes()[2]).collect()
}

/// The message is short, whatever the input's size.
#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, kind: ErrorKind, words: &str) {
    let Err(error) = result else { panic!("it was accepted, but should say: {words}") };
    let (text, first) = (error.to_string(), &error.diagnostics()[0]);
    assert!(text.len() + format!("{error:?}").len() < 100_000, "{}", text.len());
    assert!(first.kind() == kind && first.message().contains(words), "{:?}: {text}", first.kind());
}
