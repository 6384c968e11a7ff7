//! C files: what is read of them, what is proved, and what the compiled code really does.
#![cfg(feature = "c")]

#[cfg(feature = "cli")]
mod command;
mod differential;
mod floats;
mod generate;
mod reading;
mod soundness;
#[path = "../support/tools.rs"]
mod tools;
mod verdicts;

use mcdc::c::{FunctionAnalysis, SourceFile, TranslationUnit};
use mcdc::{Options, Status};
use tempfile::TempDir;

/// The file `code.c`, which lasts as long as its folder.
fn source(code: impl AsRef<[u8]>) -> (TempDir, SourceFile) {
    let folder = tools::scratch();
    let file = folder.path().join("code.c");
    std::fs::write(&file, code).unwrap();
    (folder, SourceFile::new(file))
}

fn read(code: &str) -> TranslationUnit {
    let (_folder, source) = source(code);
    source.parse().unwrap()
}

fn analyze(code: &str, options: &Options) -> FunctionAnalysis {
    read(code).functions()[0].analyze(options).unwrap()
}

/// Each infeasible obligation's condition and goal. None may be unknown.
fn impossible(analysis: &FunctionAnalysis) -> Vec<String> {
    assert!(analysis.obligations().all(|it| it.status() != Status::Unknown));
    let mut found = Vec::new();
    for decision in analysis.decisions() {
        for it in decision.obligations().iter().filter(|it| it.status() == Status::Infeasible) {
            found.push(format!("{} {}", decision.conditions().nth(it.condition().unwrap()).unwrap().text(), it.goal()));
        }
    }
    found
}
