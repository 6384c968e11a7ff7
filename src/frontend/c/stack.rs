//! A stack that is large enough for the passes that recurse over C code.

/// Enough for [`C_NESTING`](crate::support::limits::C_NESTING) levels without optimisation. Only what is used is ever
/// mapped.
const LARGE_STACK: usize = 128 << 20;

/// Does the work on a thread with a large stack. Parsing, lowering and symbolic execution recurse as deeply as the code
/// is nested, which the caller's stack may not allow.
pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(LARGE_STACK).spawn_scoped(scope, work);
        thread.expect("a thread can be started").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Code that is nested no deeper than this can be lowered and executed on the caller's stack.
const SHALLOW: usize = 48;

/// Does the work on a stack that is large enough for code that is nested this deeply.
pub(crate) fn on_stack_for<T: Send>(depth: usize, work: impl FnOnce() -> T + Send) -> T {
    if depth <= SHALLOW { work() } else { on_large_stack(work) }
}
