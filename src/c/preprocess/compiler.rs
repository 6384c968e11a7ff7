//! Runs the compiler's preprocessor. A header that it cannot find is replaced by an empty one.

use std::path::{Component, Path};
use std::process::{Command, Stdio};

use crate::c::SourceFile;

/// Each costs one more run.
const MOST_MISSING: usize = 64;

pub(super) struct Output {
    pub bytes: Vec<u8>,
    pub missing: Vec<String>,
}

/// Fails with a clause that says why.
pub(super) fn run(source: &SourceFile) -> Result<Output, String> {
    let compiler = source.compiler.as_ref().ok_or("no compiler is to be run")?;
    let name = compiler.display();
    let (mut missing, mut stand_ins) = (Vec::new(), None::<tempfile::TempDir>);
    loop {
        let mut command = Command::new(compiler);
        command.args(["-E", "-dD", "-w"]).args(&source.flags).env("LC_ALL", "C").stdin(Stdio::null());
        if let Some(directory) = &source.directory {
            command.current_dir(directory);
        }
        if let Some(folder) = &stand_ins {
            command.arg("-idirafter").arg(folder.path());
        }
        let is_like_a_flag = source.file.to_string_lossy().starts_with(['-', '@']);
        command.args(["-x", "c"]).arg(Path::new(if is_like_a_flag { "." } else { "" }).join(&source.file));
        let output = command.output().map_err(|error| format!("`{name}` cannot be run: {error}"))?;
        if output.status.success() {
            return Ok(Output { bytes: output.stdout, missing });
        }
        let messages = String::from_utf8_lossy(&output.stderr);
        let failure = || {
            let message = messages.lines().find(|line| line.contains("error")).or(messages.lines().next());
            format!("`{name} -E` failed: {}", message.unwrap_or("it gave no message"))
        };
        let header = messages.lines().find_map(missing_header).filter(|header| {
            let stays_inside = Path::new(header).components().all(|part| matches!(part, Component::Normal(_)));
            stays_inside && missing.len() < MOST_MISSING && !missing.iter().any(|known| known == header)
        });
        let header = header.ok_or_else(failure)?;
        let folder = stand_ins.take().map_or_else(tempfile::tempdir, Ok).map_err(|_| failure())?;
        let path = stand_ins.insert(folder).path().join(header);
        let made = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(&path, ""));
        made.map_err(|_| failure())?;
        missing.push(header.to_owned());
    }
}

fn missing_header(message: &str) -> Option<&str> {
    let (_, complaint) = message.split_once("fatal error: ")?;
    let by_clang = || complaint.strip_prefix('\'')?.strip_suffix("' file not found");
    complaint.strip_suffix(": No such file or directory").or_else(by_clang)
}
