//! The command, as users run it.
#![cfg(feature = "cli")]

mod code;
mod faults;
mod formats;
mod gaps;
mod input;
mod json;
mod limits;
mod measure;
mod models;
mod mumcut;
mod process;
#[cfg(unix)]
mod readme;
mod text;

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;

const BRAKE: &str = include_str!("../data/brake.mcdc");

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

fn run_on(stdin: impl Into<Vec<u8>>, arguments: &[&str]) -> Run {
    let mut command = cargo_bin_cmd!("mcdc");
    let output = command.args(arguments).env_remove("CLICOLOR_FORCE").write_stdin(stdin).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

fn run(arguments: &[&str]) -> Run {
    run_on("", arguments)
}

impl Run {
    /// The output of a run that had nothing to complain of, with the version left out so that snapshots last.
    #[track_caller]
    fn success(self) -> String {
        assert_eq!((self.status, self.stderr.as_str()), (0, ""));
        self.stdout.replace(concat!("mcdc ", env!("CARGO_PKG_VERSION")), "mcdc VERSION")
    }

    /// The message of a run that refused its input.
    #[track_caller]
    fn refusal(self) -> String {
        assert_eq!((self.status, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        self.stderr
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.stderr))
    }
}

fn json(arguments: &[&str]) -> Value {
    run(&[arguments, &["--format", "json"]].concat()).json()
}
