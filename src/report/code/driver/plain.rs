//! The driver for exact tests that the interpreter has not run. It calls those whose inputs are plain values.
//!
//! A *marked* test rests on values that are not modelled, so it is no real call and is only listed in a comment.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use crate::analysis::c::{Ending, Function, Input, Role, TestCall, TranslationUnit, normal};
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::{Sort, Type, Value};
use crate::report::content::calls::assignments;
use crate::report::words::{counted, escape_controls};

const CHECK: &str = r#"
/* It has no branch, so it adds no decision to a coverage report. */
static void mcdc_check(int holds, const char *complaint)
{
    mcdc_failures += !holds;
    fputs(complaint + strlen(complaint) * (size_t)holds, stderr);
}

#define MCDC_CHECK(claim) mcdc_check(claim, "not so: " #claim "\n")
"#;

/// `math.h` lacks these in C90, and its other names could clash with those of a source that the driver includes.
const NOT_FINITE: &str = "
#ifndef NAN
#define NAN __builtin_nanf(\"\")
#endif
#ifndef INFINITY
#define INFINITY __builtin_inff()
#endif
";

const MAIN: &str = "#ifndef MCDC_NO_MAIN\nint main(void)\n{\n    return mcdc_tests() != 0;\n}\n#endif\n";

#[derive(Debug)]
pub(super) struct Driver<'u> {
    units: &'u [TranslationUnit],
    /// The files whose functions are called.
    files: Vec<&'u Path>,
    /// The prototypes and `extern` declarations that the calls need. It is `None` once something is private to its
    /// file, and the driver then includes the sources.
    declarations: Option<Vec<String>>,
    /// For a function that several entries of the compilation database compile in different ways, the entry that the
    /// calls are for. The key is the function's file and name.
    builds: HashMap<(PathBuf, String), String>,
    /// The statements of `mcdc_tests` so far.
    body: String,
    calls: usize,
    omitted: usize,
}

impl<'u> Driver<'u> {
    /// A driver for functions of these files, with no calls yet.
    pub(super) fn new(units: &'u [TranslationUnit]) -> Self {
        Self {
            units,
            files: Vec::new(),
            declarations: Some(Vec::new()),
            builds: HashMap::new(),
            body: String::new(),
            calls: 0,
            omitted: 0,
        }
    }

    /// Adds some tests. Each calls the function that it was made for.
    pub(super) fn add(&mut self, tests: &[TestCall]) {
        for tests in tests.chunk_by(|one, next| one.function.is_same(&next.function)) {
            self.add_calls(&tests[0].function, tests);
        }
    }

    fn add_calls(&mut self, function: &Function, tests: &[TestCall]) {
        let unit = self.units.iter().find(|unit| function.is_from(unit));
        let _ = writeln!(self.body, "\n    {}", comment(&format!("{}, {}", function.name(), function.span())));
        // One program has one build of each file.
        let is_other_build = function.entry().is_some_and(|entry| {
            *self.builds.entry((normal(function.span().path()), function.name().to_owned())).or_insert(entry.to_owned())
                != entry
        });
        let other_build = is_other_build.then_some("it is for another entry of the compilation database");
        // `other_halves` repeat recorded calls that the test makes independence pairs with.
        for test in tests.iter().flat_map(|test| [test].into_iter().chain(&test.other_halves)) {
            let why = other_build.or_else(|| obstacle(function, test));
            let Some(unit) = unit.filter(|_| why.is_none()) else {
                let why = why.unwrap_or("its file is not the driver's");
                let _ = writeln!(self.body, "    {}", comment(&format!("Not called, as {why}: {}", assignments(test))));
                self.omitted += 1;
                continue;
            };
            if !self.files.contains(&&*unit.path) {
                self.files.push(&unit.path);
            }
            self.declare(function.prototype());
            self.call(function, test);
        }
    }

    /// How many tests it runs.
    pub(super) fn calls(&self) -> usize {
        self.calls
    }

    /// How many it leaves as comments.
    pub(super) fn omitted(&self) -> usize {
        self.omitted
    }

    /// The program. Its first comment says how to build it.
    pub(super) fn to_c(&self) -> String {
        let names: Vec<String> =
            self.files.iter().map(|it| escape_controls(&it.to_string_lossy()).replace('\\', "/")).collect();
        let (how, access) = match &self.declarations {
            Some(_) if names.is_empty() => ("It needs no other file.".to_owned(), String::new()),
            Some(all) => {
                (format!("Link it with {}.", names.join(", ")), all.iter().map(|it| format!("{it};\n")).collect())
            }
            None => {
                let includes: String = names.iter().map(|name| format!("#include \"{name}\"\n")).collect();
                let how =
                    "It includes the sources to reach what is private to them: compile it in their place, with -I.";
                (how.to_owned(), format!("#define main mcdc_own_main\n{includes}#undef main\n"))
            }
        };
        let made = format!("{} by mcdc {}.", counted(self.calls, "call"), env!("CARGO_PKG_VERSION"));
        let own_main = "To use a main of your own, define MCDC_NO_MAIN and call mcdc_tests().";
        let floats = if self.body.contains("NAN") || self.body.contains("INFINITY") { NOT_FINITE } else { "" };
        let headers = format!("#include <stdint.h>\n#include <stdio.h>\n#include <string.h>\n{floats}");
        // An included source may define feature macros, which must come before any standard header.
        let parts = if self.declarations.is_some() { [headers, access] } else { [access, headers] };
        let tests =
            format!("int mcdc_tests(void);\n\nint mcdc_tests(void)\n{{{}\n    return mcdc_failures;\n}}\n", self.body);
        let mut title = [&made, &how, own_main].map(comment).join("\n");
        if let Some(unit) = self.units.iter().find(|unit| unit.fallback().is_some()) {
            let target = unit.semantics().describe_target();
            let _ = write!(title, "\n{}", comment(&format!("The built-in preprocessor was used, with {target}.")));
        }
        let check = if self.body.contains("MCDC_CHECK(") { CHECK } else { "" };
        format!("{title}\n\n{}\n{}\nstatic int mcdc_failures;\n{check}\n{tests}\n{MAIN}", parts[0], parts[1])
    }

    /// `None` stands for something that cannot be declared outside its own file.
    fn declare(&mut self, declaration: Option<String>) {
        match (&mut self.declarations, declaration) {
            (Some(all), Some(new)) if !all.contains(&new) => all.push(new),
            (_, Some(_)) => {}
            (all, None) => *all = None,
        }
    }

    /// Writes the assignments to globals and the call, with a check of the result if that is known exactly.
    fn call(&mut self, function: &Function, test: &TestCall) {
        let mut arguments = vec![String::new(); function.parameters().len()];
        let mut result = test.result().filter(|it| !matches!(it, Value::Float(_)) && !function.returns_pointer());
        for (input, value) in test.inputs() {
            let name = input.enumerator(value).map(|name| format!(" {}", comment(name))).unwrap_or_default();
            let text = literal(value, input.variable().ty()) + &name;
            match *input.role() {
                Role::Parameter(at) => arguments[at] = text,
                Role::Call { .. } => result = None,
                ref role => {
                    let is_number = is_identifier(input.name()) && !matches!(input.variable().ty(), Type::Pointer);
                    let is_shared = is_number && matches!(role, Role::Global { is_static: false, .. });
                    self.declare(is_shared.then(|| format!("extern {}", input.external())));
                    let _ = writeln!(self.body, "    {} = {text};", input.name());
                }
            }
        }
        let call = format!("{}({})", function.name(), arguments.join(", "));
        let _ = match result {
            Some(result) => writeln!(self.body, "    MCDC_CHECK({call} == {});", literal(result, &Type::Bool)),
            None if test.ending() == Ending::Unknown => {
                writeln!(self.body, "    (void){call}; /* not proved to return */")
            }
            None => writeln!(self.body, "    (void){call};"),
        };
        self.calls += 1;
    }
}

fn is_identifier(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// Why a plain call cannot run the test, if it cannot.
fn obstacle(function: &Function, test: &TestCall) -> Option<&'static str> {
    let inputs = || test.inputs().map(|(input, _)| input);
    // The result of a call that comes after the last decision that the test is for does not matter.
    let is_call_result =
        |it: &Input| matches!(it.role(), Role::Call { span, .. } if test.horizon.is_none_or(|end| span.start() < end));
    let needs_object = |(it, value): (&Input, Value)| {
        it.is_indirect() || (matches!(it.variable().ty(), Type::Pointer) && value != Value::Int(0))
    };
    let is_argument = |it: &&Input| matches!(it.role(), Role::Parameter(_)) && is_identifier(it.name());
    let is_constant = |it: &Input| {
        matches!(it.role(), Role::Global { .. }) && it.c_type().split([' ', '*']).any(|word| word == "const")
    };
    let obstacles = [
        (test.is_marked(), "it is marked"),
        (function.name() == "main", "the function is main"),
        (test.ending() == Ending::Stops, "it does not return"),
        (test.ending() == Ending::Undefined, "it leads to undefined behaviour"),
        (inputs().any(is_call_result), "it needs the result of a call"),
        (test.inputs().any(needs_object), "it needs an object to point to"),
        (inputs().filter(is_argument).count() != function.parameters().len(), "a parameter is not a plain value"),
        (inputs().any(is_constant), "it needs a constant to have a value"),
    ];
    obstacles.into_iter().find(|(applies, _)| *applies).map(|(_, why)| why)
}

/// A value as a C constant. The type matters only for a float.
fn literal(value: Value, ty: &Type) -> String {
    match value {
        Value::Bool(value) => u8::from(value).to_string(),
        Value::Int(value) if value == i64::MIN.into() => "INT64_MIN".to_owned(),
        Value::Int(value) if value > i64::MAX.into() => format!("{value}u"),
        Value::Int(value) => value.to_string(),
        Value::Float(value) if value.is_nan() => "NAN".to_owned(),
        Value::Float(value) if value.is_infinite() => if value < 0.0 { "-INFINITY" } else { "INFINITY" }.to_owned(),
        Value::Float(value) if matches!(ty, Type::F32) => format!("{:?}f", value as f32),
        Value::Float(value) => format!("{value:?}"),
    }
}

/// A block comment that the text can neither end, nest nor change by a trigraph.
fn comment(text: &str) -> String {
    format!("/* {} */", escape_controls(text).replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?"))
}

const KEYWORDS: [&str; 10] = ["void", "_Bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"];

/// Whether the type is spelt with keywords alone.
fn is_built_in(spelling: &str) -> bool {
    spelling.split(' ').all(|word| KEYWORDS.contains(&word) || word == "const" || word == "volatile")
}

/// A type that is passed in the same way and needs no typedef or tag. A struct has no such form.
fn bare(ty: &Ty) -> Option<Ty> {
    Some(match &ty.kind {
        Kind::Number(_) if ty.name.as_deref().is_some_and(is_built_in) => ty.clone(),
        Kind::Number(sort) => Kind::Number(*sort).into(),
        Kind::Enum { int, .. } => Kind::Number(Sort::Int(*int)).into(),
        Kind::Void => Kind::Void.into(),
        Kind::Pointer(_) => Ty::from(Kind::Void).pointer_to(),
        _ => return None,
    })
}

impl Function {
    /// A declaration by which another file can call it, if there is one that needs no header.
    pub(crate) fn prototype(&self) -> Option<String> {
        let unit = self.unit();
        let definition = self.definition();
        let is_variadic =
            matches!(&unit.symbol(definition.symbol).ty.kind, Kind::Function(_, list) if list.is_variadic);
        let is_in_header = self.span().path().extension().is_some_and(|it| it == "h");
        if self.is_static() || is_variadic || is_in_header || definition.is_old_style {
            return None;
        }
        let parameters = definition.body.locals[..definition.body.parameters].iter();
        let parameters: Vec<String> =
            parameters.map(|id| Some(bare(&unit.symbol(*id).ty)?.declare(unit.name(*id)))).collect::<Option<_>>()?;
        let list = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
        Some(bare(&definition.result)?.declare(&format!("{}({list})", self.name())))
    }

    pub(crate) fn returns_pointer(&self) -> bool {
        self.definition().result.pointee().is_some()
    }
}

impl Input {
    /// The declaration of a global that is a number.
    pub(crate) fn external(&self) -> String {
        match self.c_type() {
            own if is_built_in(own) => format!("{own} {}", self.name()),
            own => {
                let qualifier = if own.contains("volatile") { "volatile " } else { "" };
                qualifier.to_owned() + &Ty::from(Kind::Number(self.variable().0.sort)).declare(self.name())
            }
        }
    }
}
