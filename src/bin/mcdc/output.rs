//! Where results go, and in which format. A file is written whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use mcdc::report::{Format, Report};
use mcdc::{Decision, Options, Source};

use crate::c::CFiles;
use crate::failure::{self, Failure};
use crate::files::is_standard_stream;
use crate::flags::one_of;
use crate::overwrite;

const BUFFER: usize = 64 << 10;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Destination {
    /// Write to this file, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// The flags of commands that print a report.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Presentation {
    /// The report's format [default: by the output file's extension, else text]
    #[arg(long, value_parser = one_of([
        ("text", Format::Text),
        ("json", Format::Json),
        ("csv", Format::Csv),
        ("markdown", Format::Markdown),
        ("html", Format::Html),
    ]))]
    format: Option<Format>,
    #[command(flatten)]
    destination: Destination,
}

impl Presentation {
    pub fn decision_report(&self, source: &Source, decisions: &[Decision], options: &Options) -> Report {
        if self.format() == Format::Csv {
            failure::print_notes(decisions);
        }
        Report::new(self.format(), decisions, options).source(source).color(self.destination.has_color())
    }

    pub fn function_report(&self, files: &CFiles, options: &Options) -> Report {
        files.annotate(Report::of_c(self.format(), &files.units, options).color(self.destination.has_color()))
    }

    pub fn model_report(&self, options: &Options) -> Report {
        Report::of_program(self.format(), options).color(self.destination.has_color())
    }

    pub fn format(&self) -> Format {
        self.format.or(self.destination.format()).unwrap_or(Format::Text)
    }

    /// Fails if the extension of `-o` stands for a format that only another command writes.
    pub fn open(&self) -> Result<Output, Failure> {
        let help = match self.format() {
            Format::C | Format::Rust => "`mcdc export` writes test code; to write a report there, give --format",
            Format::Sarif => "`mcdc gaps` writes SARIF; to write another format there, give --format",
            _ => return self.destination.open(),
        };
        Err(Failure::new("this command does not write the format that the extension of -o stands for".to_owned())
            .help(help))
    }
}

impl Destination {
    /// A file gets colours only with `--color always`.
    pub fn has_color(&self) -> bool {
        match self.file() {
            Some(_) => anstream::ColorChoice::global() == anstream::ColorChoice::Always,
            None => anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
        }
    }

    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !is_standard_stream(path))
    }

    /// The format that the file's extension stands for.
    pub fn format(&self) -> Option<Format> {
        match self.file()?.extension()?.to_string_lossy().to_lowercase().as_str() {
            "json" => Some(Format::Json),
            "csv" => Some(Format::Csv),
            "md" | "markdown" => Some(Format::Markdown),
            "html" | "htm" => Some(Format::Html),
            "sarif" => Some(Format::Sarif),
            "c" => Some(Format::C),
            "rs" => Some(Format::Rust),
            _ => None,
        }
    }

    pub fn open(&self) -> Result<Output, Failure> {
        let Some(path) = self.file() else {
            let stdout = io::stdout();
            return Ok(if stdout.is_terminal() {
                Output::new(0, anstream::stdout(), None)
            } else {
                Output::new(BUFFER, stdout, None)
            });
        };
        Output::to_file(path)
    }
}

pub fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::new(format!("cannot write {}: {error}", path.display()))
}

/// The output so far. Its file has no name, so nothing is left behind when a signal ends the process.
struct Draft {
    file: File,
    target: PathBuf,
}

impl Draft {
    fn new(path: &Path) -> io::Result<Self> {
        // Replacing a symbolic link would leave the file that it names as it was.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        Ok(Self { file: tempfile::tempfile_in(target.with_file_name(""))?, target })
    }

    /// Replaces the target in one step.
    fn publish(&mut self) -> io::Result<()> {
        let folder = self.target.with_file_name("");
        let mut named = tempfile::Builder::new().prefix(".mcdc").make_in(folder, |path| File::create_new(path))?;
        if let Ok(existing) = fs::metadata(&self.target) {
            named.as_file().set_permissions(existing.permissions())?;
        }
        self.file.rewind()?;
        io::copy(&mut self.file, named.as_file_mut())?;
        named.persist(&self.target)?;
        Ok(())
    }
}

/// A stream of results. A file appears only when it is committed.
pub struct Output {
    stream: BufWriter<Box<dyn Write>>,
    draft: Option<Draft>,
    outlives_reader: bool,
}

impl Output {
    fn new(buffer: usize, stream: impl Write + 'static, draft: Option<Draft>) -> Self {
        Self { stream: BufWriter::with_capacity(buffer, Box::new(stream)), draft, outlives_reader: false }
    }

    pub fn to_file(path: &Path) -> Result<Self, Failure> {
        overwrite::check(path)?;
        Self::create(path).map_err(|error| unwritable(path, &error))
    }

    fn create(path: &Path) -> io::Result<Self> {
        if fs::metadata(path).is_ok_and(|it| !it.is_file()) {
            // A device or a pipe cannot be replaced.
            return Ok(Self::new(BUFFER, File::create(path)?, None));
        }
        let draft = Draft::new(path)?;
        Ok(Self::new(BUFFER, draft.file.try_clone()?, Some(draft)))
    }

    /// Carries on after the pipe is closed, so that `| head` cannot make a check pass.
    pub fn outlive_reader(self, outlives_reader: bool) -> Self {
        Self { outlives_reader, ..self }
    }

    /// Writes the whole output.
    pub fn print(mut self, text: &str) -> Result<(), Failure> {
        self.write_all(text.as_bytes())?;
        self.commit()
    }

    /// Flushes the stream, and makes any file appear under its name.
    pub fn commit(mut self) -> Result<(), Failure> {
        self.flush()?;
        drop(self.stream);
        let Some(mut draft) = self.draft else { return Ok(()) };
        // Some inputs are read only after the output is opened.
        overwrite::check(&draft.target)?;
        draft.publish().map_err(|error| unwritable(&draft.target, &error))
    }

    /// If the output is to outlive its reader, this turns a closed pipe into `success`, and discards all later writes.
    fn forgive<T>(&mut self, result: io::Result<T>, success: T) -> io::Result<T> {
        match result {
            Err(error) if self.outlives_reader && error.kind() == io::ErrorKind::BrokenPipe => {
                self.stream = BufWriter::new(Box::new(io::sink()));
                Ok(success)
            }
            result => result,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.stream.write(bytes);
        self.forgive(result, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.stream.flush();
        self.forgive(result, ())
    }
}
