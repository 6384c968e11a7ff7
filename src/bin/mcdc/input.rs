//! Where decisions come from, and how their text is read.

use std::borrow::Cow;
use std::io::{self, Read};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::Args;
use encoding_rs::{UTF_8, WINDOWS_1252};
use mcdc::c::SourceFile;
use mcdc::program::Program;
use mcdc::{Arithmetic, Counting, DataModel, Decision, Floats, Options, Semantics, Source, Syntax};

use crate::batch::Batch;
use crate::c::{CFlags, Code, is_c_file};
use crate::failure::Failure;
use crate::flags::one_of;
use crate::limits::SOURCE_BYTES;
use crate::model::Selection;

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct Input {
    /// Decisions, such as 'a && (b || x > 3)'
    #[arg(value_name = "EXPRESSION", required_unless_present_any = ["files", "compile_commands"])]
    expressions: Vec<String>,
    /// Read declarations and decisions, or a Lustre model (.lus), from a file; `-` is standard input
    #[arg(short = 'f', long = "file", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Declare a variable, as in 'speed: u16 in 0..=400'
    #[arg(long = "var", value_name = "DECLARATION")]
    variables: Vec<String>,
    /// Allow only tests in which this holds
    #[arg(long = "assume", value_name = "EXPRESSION")]
    assumptions: Vec<String>,
    /// Give a constant its value
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE")]
    definitions: Vec<String>,
    /// Substitute each `let` instead of making it one condition; in a model, each local
    #[arg(long)]
    inline: bool,
    /// Give each operator of a model an equation of its own
    #[arg(long, conflicts_with = "inline")]
    outline: bool,
    /// The notation; in `algebra`, `A.B + !C` is a decision [default: lustre for a .lus file, else c]
    #[arg(long, value_parser = one_of([("c", Notation::C), ("algebra", Notation::Algebra), ("lustre", Notation::Lustre)]))]
    syntax: Option<Notation>,
    /// The rules of integer arithmetic: C's, mathematics', or Rust's two
    #[arg(long, value_name = "RULES", default_value = "c", value_parser = one_of([
        ("c", Arithmetic::C),
        ("exact", Arithmetic::Exact),
        ("checked", Arithmetic::Checked),
        ("wrapping", Arithmetic::Wrapping),
    ]))]
    #[arg(help_heading = "Numbers")]
    arithmetic: Arithmetic,
    #[command(flatten)]
    numbers: Numbers,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    c: CFlags,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Notation {
    C,
    Algebra,
    Lustre,
}

#[derive(Args)]
#[command(next_help_heading = "Numbers")]
pub struct Numbers {
    /// The widths of int, long and pointers
    #[arg(long, value_name = "MODEL", default_value = "lp64", value_parser = one_of([
        ("lp64", DataModel::Lp64),
        ("ilp32", DataModel::Ilp32),
        ("int16", DataModel::Int16),
    ]))]
    data_model: DataModel,
    /// Whether plain char has a sign
    #[arg(long = "char", value_name = "SIGN", default_value = "signed", action = clap::ArgAction::Set)]
    #[arg(value_parser = one_of([("signed", true), ("unsigned", false)]))]
    signed_char: bool,
    /// Whether a float without a range may be NaN or infinite [default: finite]
    #[arg(long, value_name = "VALUES")]
    #[arg(value_parser = one_of([("finite", Floats::Finite), ("all", Floats::All)]))]
    floats: Option<Floats>,
}

impl Numbers {
    /// The defaults give way to what the compiler says.
    pub fn adjust(&self, source: SourceFile, definitions: &[String]) -> SourceFile {
        let source = definitions.iter().fold(source, SourceFile::define).floats(self.floats.unwrap_or_default());
        let source = if self.signed_char { source } else { source.signed_char(false) };
        if self.data_model == DataModel::Lp64 { source } else { source.data_model(self.data_model) }
    }
}

impl Input {
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub fn is_model(&self) -> bool {
        let is_lustre = |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("lus"));
        self.syntax.map_or_else(|| self.files.iter().any(is_lustre), |syntax| syntax == Notation::Lustre)
    }

    pub fn is_c(&self) -> bool {
        self.c.database().is_some() || (self.syntax.is_none() && self.files.iter().any(|path| is_c_file(path)))
    }

    pub fn load_c(&self, batch: &Batch) -> Result<Code, Failure> {
        let flags = [
            ("an expression", !self.expressions.is_empty()),
            ("a file that is not C", !self.files.iter().all(|path| is_c_file(path))),
            ("--var", !self.variables.is_empty()),
            ("--assume", !self.assumptions.is_empty()),
            ("--arithmetic", self.arithmetic != Arithmetic::C),
            ("--inline or --outline", self.inline || self.outline),
            ("--main or --observe", self.selection.is_given()),
            ("--syntax", self.syntax.is_some()),
        ];
        if let Some((what, _)) = flags.into_iter().find(|(_, is_given)| *is_given) {
            let help = "C has its own declarations and arithmetic; state an assumption with `assert`";
            return Err(Failure::new(format!("{what} cannot be combined with C files")).help(help));
        }
        self.c.load(&self.files, |source| self.numbers.adjust(source, &self.definitions), batch)
    }

    /// The model in the structure that was asked for, and the options with what is to be observed.
    pub fn load_model(&self, options: Options) -> Result<(Program, Options), Failure> {
        let Numbers { data_model, signed_char, floats } = self.numbers;
        let flags = [
            ("a flag for C files", self.c.is_given() || self.c.database().is_some()),
            ("--var", !self.variables.is_empty()),
            ("--assume", !self.assumptions.is_empty()),
            ("--define", !self.definitions.is_empty()),
            ("--arithmetic", !matches!(self.arithmetic, Arithmetic::C | Arithmetic::Exact)),
            ("--data-model", data_model != DataModel::Lp64),
            ("--char", !signed_char),
            ("--floats", floats == Some(Floats::All)),
        ];
        if let Some((flag, _)) = flags.into_iter().find(|(_, is_given)| *is_given) {
            let help = "a model has its own types, constants and assertions, and exact arithmetic";
            return Err(Failure::new(format!("{flag} does not apply to a Lustre model")).help(help));
        }
        let ([path], []) = (&self.files[..], &self.expressions[..]) else {
            return Err(Failure::new("a Lustre model is read from one file, with no other input".to_owned()));
        };
        let program = match self.selection.load(path)? {
            program if self.inline => program.inline_except(self.selection.observed())?,
            program if self.outline => program.outline(),
            program => program,
        };
        Ok((program, self.selection.apply(options)))
    }

    /// The decisions are never freed: they are needed until the process ends.
    pub fn load(&self, counting: Counting) -> Result<(Source, ManuallyDrop<Vec<Decision>>), Failure> {
        let source = self.context(counting, Floats::Finite)?;
        let source = self.expressions()?.iter().fold(source, Source::expression);
        let decisions = source.parse()?;
        Ok((source, ManuallyDrop::new(decisions)))
    }

    pub fn expressions(&self) -> Result<&[String], Failure> {
        self.expressions.iter().try_for_each(|text| refuse_file_name(text))?;
        Ok(&self.expressions)
    }

    /// All but the expressions.
    pub fn context(&self, counting: Counting, default_floats: Floats) -> Result<Source, Failure> {
        if self.is_model() {
            let help = "analyze, measure, mutate, simulate, study and `export --to lustre` or `smv` take models";
            return Err(Failure::new("this takes single decisions, not a Lustre model".to_owned()).help(help));
        }
        if self.is_c() {
            return Err(Failure::new("this takes single decisions, not C files".to_owned())
                .help("analyze, mutate and `export --to c` take C files"));
        }
        if self.c.is_given() {
            return Err(Failure::new(
                "--function, -I, --closed-enums and --cc need C files, as in `-f brake.c`".to_owned(),
            ));
        }
        if self.outline || self.selection.is_given() {
            return Err(Failure::new(
                "--outline, --main and --observe need a Lustre model, as in `-f model.lus`".to_owned(),
            ));
        }
        let syntax = if self.syntax == Some(Notation::Algebra) { Syntax::Algebra } else { Syntax::C };
        let Numbers { data_model, signed_char, floats } = self.numbers;
        let semantics = Semantics::new()
            .with_arithmetic(self.arithmetic)
            .with_data_model(data_model)
            .with_signed_char(signed_char)
            .with_floats(floats.unwrap_or(default_floats));
        let mut source = Source::new().semantics(semantics).syntax(syntax).inline(self.inline).counting(counting);
        for path in &self.files {
            let name = name_of(path);
            source = source.file(&*name, read_text(path, &name)?);
        }
        source = self.definitions.iter().fold(source, |source, text| source.define(text.as_str()));
        source = self.variables.iter().fold(source, |source, text| source.var(text.as_str()));
        Ok(self.assumptions.iter().fold(source, |source, text| source.assume(text.as_str())))
    }
}

/// What messages call an input.
pub fn name_of(path: &Path) -> Cow<'_, str> {
    if is_standard_stream(path) { "<stdin>".into() } else { path.to_string_lossy() }
}

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// `brake.mcdc` is a valid expression, a member of `brake`, but never the one that was meant.
fn refuse_file_name(text: &str) -> Result<(), Failure> {
    let path = Path::new(text);
    if is_standard_stream(path) || path.extension().is_some_and(|it| it == "mcdc" || it == "lus" || path.is_file()) {
        let help = format!("write `-f {text}` to read the file, or `({text})` for the expression");
        return Err(Failure::new(format!("`{text}` looks like a file, not an expression")).help(help));
    }
    Ok(())
}

/// A stream may never end, so this stops at the limit.
pub fn read_bytes(path: &Path, name: &str, limit: usize) -> Result<Vec<u8>, Failure> {
    let (mut bytes, most) = (Vec::new(), limit as u64 + 1);
    let read = if is_standard_stream(path) {
        io::stdin().take(most).read_to_end(&mut bytes)
    } else {
        std::fs::File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes))
    };
    if read.map_err(|error| Failure::new(format!("cannot read {name}: {error}")))? > limit {
        return Err(Failure::new(format!("{name} is larger than {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

pub fn read_text(path: &Path, name: &str) -> Result<String, Failure> {
    read_text_up_to(path, name, SOURCE_BYTES)
}

pub fn read_text_up_to(path: &Path, name: &str, limit: usize) -> Result<String, Failure> {
    let bytes = read_bytes(path, name, limit)?;
    // A byte-order mark overrides the encoding that is named here.
    let (text, ..) = if str::from_utf8(&bytes).is_ok() { UTF_8 } else { WINDOWS_1252 }.decode(&bytes);
    if text.contains('\0') {
        let help = "save it as UTF-8, Windows-1252, or UTF-16 with a byte-order mark";
        return Err(Failure::new(format!("{name} is not a text file: it has NUL bytes")).help(help));
    }
    Ok(text.into_owned())
}
