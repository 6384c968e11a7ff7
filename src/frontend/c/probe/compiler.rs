//! Runs the compiler on a program of probes, and reads its errors.
//!
//! A probe is a declaration that compiles only if a claim about a type or a constant holds. Line markers give each
//! probe and each function a made-up file name and line, so the place of an error says what it is about.

use std::io::{self, Seek, Write};
use std::process::Output;

use super::program::{FIELD, FUNCTION, OTHER, PROBE, SENTINEL, Subject};
use crate::frontend::c::SourceFile;
use crate::frontend::c::target::Target;

/// With optimisation gcc folds `const` objects, and without traps any operation on floats. The macros that these would
/// change have been expanded, and none that the compiler defines may be expanded again.
const FLAGS: [&str; 5] = ["-fsyntax-only", "-O1", "-fno-trapping-math", "-undef", "-Wno-fatal-errors"];

/// What the compiler has said about one function.
#[derive(Clone, Default)]
pub(super) struct Reply {
    /// The positions of the claims that it refutes.
    pub refuted: Vec<usize>,
    /// It finds errors in the function's own code, or outside all functions.
    pub has_own_errors: bool,
    /// The position of each claim whose probe it cannot compile, with its message.
    pub undecided: Vec<(usize, String)>,
    /// What it said, if it did not get to the end of the function.
    pub failure: Option<String>,
}

/// Gives the reply for each function, or a clause that says why there is none.
pub(super) fn run(
    source: &SourceFile,
    target: Target,
    program: &str,
    functions: &[Subject<'_>],
) -> Result<Vec<Reply>, String> {
    let output = compile(source, target, program).map_err(|error| format!("it cannot be run: {error}"))?;
    let messages = String::from_utf8_lossy(&output.stderr);
    // Each function ends with a probe that must fail, so any other status means that the compiler did not get there.
    let crashed = messages.contains("internal compiler error") || messages.contains("frontend command failed");
    if output.status.code() != Some(1) || crashed {
        return Err(complaint(&output, &messages));
    }
    let mut all = vec![Reply::default(); functions.len()];
    // For each probe, the index of its function and that of its claim there.
    let mut owners = Vec::new();
    for (number, function) in functions.iter().enumerate() {
        owners.extend((0..function.claims.len()).map(|position| (number, position)));
    }
    let mut is_reached: Vec<bool> = functions.iter().map(|it| it.claims.is_empty() || it.end.is_none()).collect();
    let mut is_file_done = false;
    for error in messages.lines().filter_map(LocatedError::read) {
        let is_refutation = error.message.contains(FIELD) && error.message.contains("negative");
        match (error.file, owners.get(error.index)) {
            (PROBE, Some(&(number, position))) if is_refutation => all[number].refuted.push(position),
            (PROBE, Some(&(number, position))) => {
                all[number].undecided.push((position, error.message.to_owned()));
            }
            (SENTINEL, _) if error.index < all.len() => is_reached[error.index] |= is_refutation,
            (SENTINEL, _) => is_file_done |= is_refutation,
            (FUNCTION, _) if error.index < all.len() => all[error.index].has_own_errors = true,
            _ => all.iter_mut().for_each(|it| it.has_own_errors = true),
        }
    }
    for (reply, _) in all.iter_mut().zip(is_reached).filter(|(_, is_reached)| !is_reached || !is_file_done) {
        reply.failure = Some(complaint(&output, &messages));
    }
    Ok(all)
}

fn compile(source: &SourceFile, target: Target, program: &str) -> io::Result<Output> {
    let mut input = tempfile::tempfile()?;
    input.write_all(program.as_bytes())?;
    input.rewind()?;
    let mut command = source.command().ok_or_else(|| io::Error::other("none is named"))?;
    // The program includes nothing, so it can be checked after the build's folder has gone.
    if command.get_current_dir().is_some_and(|folder| !folder.is_dir()) {
        command.current_dir(".");
    }
    command.args(FLAGS);
    if target.is_clang {
        command.args(["-ferror-limit=0", "-fno-caret-diagnostics"]);
    } else {
        command.arg("-fmax-errors=0");
    }
    command.args(["-x", "cpp-output", "-"]).stdin(input).output()
}

/// The first thing that it says which is not about a probe.
fn complaint(output: &Output, messages: &str) -> String {
    let mut others = messages.lines().filter(|line| !line.contains(FIELD) && !line.contains(": In function"));
    let line = others.clone().find(|line| line.contains("error")).or(others.next());
    line.map_or_else(|| format!("it did not answer the probes ({})", output.status), str::to_owned)
}

struct LocatedError<'m> {
    /// One of the made-up file names.
    file: &'static str,
    /// The line, from 0.
    index: usize,
    message: &'m str,
}

impl<'m> LocatedError<'m> {
    /// Reads a line such as `mcdc-probe:7:40: error: negative width`.
    fn read(line: &'m str) -> Option<Self> {
        let (place, message) = line.split_once("error: ")?;
        let file = [PROBE, FUNCTION, SENTINEL, OTHER].into_iter().find(|file| place.starts_with(file))?;
        let number = place.get(file.len() + 1..)?.split(|c: char| !c.is_ascii_digit()).next()?;
        Some(Self { file, index: number.parse::<usize>().ok()?.checked_sub(1)?, message })
    }
}
