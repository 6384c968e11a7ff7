//! The fixed C of a driver, cut down to what its tests use.
//!
//! A line `/// a b` starts a section that is kept only if one of those words is used, and a line that ends in `//? a`
//! is kept only if that one is. The C has no `&&` or `||`, so that it adds nothing to a compiler's MC/DC figures.

use hashbrown::HashSet;

use super::syntax::identifiers;

/// It comes before the source, so that none of the source's macros can change it.
const SUPPORT: &str = include_str!("support.c");
const RUNNER: &str = include_str!("runner.c");

/// The functions of the C library that the fixed code may call.
pub(super) const LIBRARY_CALLS: [&str; 12] =
    ["calloc", "dprintf", "exit", "fflush", "fork", "free", "malloc", "mmap", "munmap", "printf", "realloc", "waitpid"];

pub(super) struct Runtime {
    pub support: String,
    pub runner: String,
}

impl Runtime {
    /// `code` is the rest of the driver, `cases` the rows of the table of tests, and `traits` further words to count as
    /// used.
    pub(super) fn new(code: &str, cases: &str, traits: &[&str]) -> Self {
        let mut used: HashSet<String> = identifiers(code).into_iter().collect();
        used.extend(traits.iter().chain(&["mcdc_tests"]).map(|word| (*word).to_owned()));
        loop {
            let (support, runner) = (select(SUPPORT, &used), select(RUNNER, &used));
            let before = used.len();
            used.extend(identifiers(&support).into_iter().chain(identifiers(&runner)));
            if used.len() == before {
                return Self { support, runner: runner.replace("CASES\n", cases) };
            }
        }
    }
}

fn select(template: &str, used: &HashSet<String>) -> String {
    let mut text = String::new();
    let mut is_kept = true;
    for line in template.lines() {
        if let Some(words) = line.strip_prefix("/// ") {
            is_kept = words.split(' ').any(|word| used.contains(word));
            continue;
        }
        let (code, word) = line.split_once(" //? ").map_or((line, None), |(code, word)| (code, Some(word)));
        if is_kept && word.is_none_or(|word| used.contains(word)) {
            text.extend([code, "\n"]);
        }
    }
    text
}
