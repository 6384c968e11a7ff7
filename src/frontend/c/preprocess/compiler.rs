//! Runs the compiler's preprocessor. A header that it cannot find is replaced by an empty one.

use std::io::{self, Read};
use std::path::{Component, Path};
use std::process::{self, Command, Stdio};

use crate::frontend::c::SourceFile;
use crate::frontend::c::build::split;
use crate::support::limits::SOURCE_BYTES;

/// The most headers that may be missing. Each costs one more run of the compiler.
const MOST_MISSING: usize = 64;

/// How much is read of the compiler's messages. Only the first errors are of use.
const MESSAGE_BYTES: usize = 1 << 20;

pub(super) struct Output {
    /// The preprocessed file, with line markers and with the definitions of the macros.
    pub bytes: Vec<u8>,
    pub missing: Vec<String>,
    /// The source, with the flags that the compiler has added from its specs, configuration and defaults.
    pub source: SourceFile,
}

/// Preprocesses the file, or fails with a clause that says why.
pub(super) fn run(source: &SourceFile) -> Result<Output, String> {
    let is_like_a_flag = source.file.to_string_lossy().starts_with(['-', '@']);
    run_on(source, &Path::new(if is_like_a_flag { "." } else { "" }).join(&source.file))
}

/// Preprocesses an empty file, which gives only the predefined macros.
pub(super) fn run_on_nothing(source: &SourceFile) -> Result<Output, String> {
    run_on(source, Path::new("-"))
}

fn run_on(source: &SourceFile, input: &Path) -> Result<Output, String> {
    let name = match (&source.compiler, &source.strange_compiler) {
        (Some(compiler), _) => compiler.program.display(),
        (None, Some(program)) => return Err(format!("`{program}` is not named like gcc or clang, and is not run")),
        (None, None) => return Err("no compiler is to be run".to_owned()),
    };
    if let Some(directory) = source.directory.as_ref().filter(|it| !it.join(".").is_dir()) {
        return Err(format!("`{name}` cannot be run: its folder {} does not exist", directory.display()));
    }
    let mut missing = Vec::new();
    // A folder of empty headers, which is searched last. The compiler names one missing header in each run.
    let mut stand_ins: Option<tempfile::TempDir> = None;
    let [with_macros, last_folder] = if source.is_cl() { ["/clang:-dD", "-imsvc"] } else { ["-dD", "-idirafter"] };
    loop {
        let mut command = source.command().expect("the source has a compiler");
        command.args(["-E", with_macros, "-v", "-x", "c"]);
        if let Some(folder) = &stand_ins {
            command.arg(last_folder).arg(folder.path());
        }
        command.args(source.is_cl().then_some("--")).arg(input);
        let output = bounded_output(&mut command).map_err(|error| format!("`{name}` cannot be run: {error}"))?;
        if output.stdout.len() > SOURCE_BYTES {
            return Err(format!("`{name} -E` writes more than {} MiB", SOURCE_BYTES >> 20));
        }
        let messages = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            let mut source = source.clone();
            source.flags.extend(effective_flags(&messages));
            return Ok(Output { bytes: output.stdout, missing, source });
        }
        let failure = || {
            let message = messages.lines().find(|line| line.contains("error:")).or(messages.lines().last());
            let flags: String = source.flags.iter().map(|flag| format!(" {flag}")).collect();
            format!("`{name}{flags} -E` failed: {}", message.unwrap_or("it gave no message"))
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

/// The `-f`, `-m` and `-O` flags with which, as `-v` shows, the driver has run the compiler proper.
fn effective_flags(messages: &str) -> Vec<String> {
    let is_compiler_proper = |word: &String| word == "-cc1" || word.trim_end_matches(".exe").ends_with("/cc1");
    let mut lines = messages.lines().filter(|line| line.starts_with(' ') && line.contains("cc1")).filter_map(split);
    let words = lines.find(|words| words.iter().take(2).any(is_compiler_proper)).unwrap_or_default();
    words.into_iter().filter(|word| matches!(word.get(..2), Some("-f" | "-m" | "-O"))).collect()
}

/// Runs the command, and reads a limited amount of its output. Macros that double can make a compiler write for ever,
/// and closing its pipe stops it.
fn bounded_output(command: &mut Command) -> io::Result<process::Output> {
    fn read(pipe: Option<impl Read>, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        pipe.map_or(Ok(0), |pipe| pipe.take(most as u64 + 1).read_to_end(&mut bytes)).map(|_| bytes)
    }
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdout, stderr) = std::thread::scope(|scope| {
        let messages = scope.spawn(|| read(child.stderr.take(), MESSAGE_BYTES));
        (read(child.stdout.take(), SOURCE_BYTES), messages.join().expect("reading does not panic"))
    });
    Ok(process::Output { status: child.wait()?, stdout: stdout?, stderr: stderr? })
}

/// The header that a message of gcc or clang says is not found.
fn missing_header(message: &str) -> Option<&str> {
    let (_, complaint) = message.split_once("fatal error: ")?;
    let by_clang = || complaint.strip_prefix('\'')?.strip_suffix("' file not found");
    complaint.strip_suffix(": No such file or directory").or_else(by_clang)
}
