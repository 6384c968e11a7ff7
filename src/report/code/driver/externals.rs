//! What a driver puts around the sources so that the program links: macros before them, and definitions after them.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use super::case::Case;
use super::needs::{prototype, sets, stubbed, variables};
use super::runtime::LIBRARY_CALLS;
use super::source::{Source, argument_names, signature};
use super::syntax;
use crate::analysis::c::OWN_PREFIX;
use crate::analysis::c::objects::size;
use crate::frontend::c::ast::Storage;
use crate::frontend::c::types::{Kind, Parameters, Ty};
use crate::ir::Sort;
use crate::procedure::{GlobalId, HeapRoutine};

/// The length of an array that is declared with none, and the size of an object whose type is incomplete.
const UNKNOWN_LENGTH: i64 = 4096;

/// Functions of the C library that compilers, or the libraries for coverage and tests, call on their own. A source may
/// declare one with no header, and its stub must not replace it for them.
const SHARED_WITH_TOOLS: &str = "abort access atexit atoi close fclose fcntl fdopen fileno flock fopen fprintf fputc fputs fread fseek \
    fstat ftell ftruncate fwrite getenv gethostname getpagesize getpid longjmp lseek memcmp memcpy memmove memset mkdir open \
    prctl putchar puts read setenv setjmp snprintf sprintf stat strerror strlen strtol sysconf uname vfprintf vsnprintf write";

fn is_library_name(name: &str) -> bool {
    LIBRARY_CALLS.contains(&name) || SHARED_WITH_TOOLS.split_whitespace().any(|it| it == name)
}

/// What the tests do with things from elsewhere, by name.
#[derive(Default)]
struct Uses<'d> {
    stubbed: HashSet<&'d str>,
    /// How many bytes each variable must have.
    extents: HashMap<&'d str, i64>,
    /// The constants that are given values.
    redirected: HashSet<&'d str>,
}

/// The C around the sources.
#[derive(Default)]
pub(super) struct Externals {
    /// The macros before the sources, by their names.
    pub macros: BTreeMap<String, String>,
    /// One of them replaces a function of a system header.
    pub replaces_system: bool,
    pub declarations: Vec<String>,
    pub functions: Vec<String>,
    /// The variables that get their first values back before each test.
    pub reset: BTreeSet<String>,
}

impl Externals {
    /// For a driver that includes the sources.
    pub(super) fn included(sources: &[&Source<'_>], cases: &[Case<'_>]) -> Self {
        let (uses, mut externals) = (Uses::new(cases), Self::with_reset(cases));
        let mut defined = defined_by(sources);
        for source in sources {
            for &id in source.externals.iter().filter(|id| defined.insert(source.name(**id))) {
                match &source.symbol(id).ty.kind {
                    Kind::Function(..) => externals.add_function(source, id, uses.stubbed.contains(source.name(id))),
                    _ if source.symbol(id).is_system => {}
                    _ => externals.add_variable(source, id, &uses),
                }
            }
            externals.rename_own(source);
            externals.add_inline_definitions(source);
        }
        externals
    }

    /// For a driver that is linked beside the sources. What they lack is defined weakly, and yields to the real thing.
    pub(super) fn linked(sources: &[&Source<'_>], cases: &[Case<'_>]) -> Self {
        let mut externals = Self::with_reset(cases);
        let mut seen = HashSet::new();
        for Case { source, call, test, .. } in cases {
            let named = variables(test).map(|(id, _)| id).filter(|id| externals.reset.contains(source.name(*id)));
            let variables = named.filter_map(|id| {
                source.speller(true).declare(&source.symbol(id).ty, source.name(id)).map(|it| (id, it))
            });
            let variables = variables.map(|(id, it)| format!("extern {}{it}", thread_storage(source, id)));
            let new: Vec<String> = prototype(source, call.called())
                .into_iter()
                .chain(variables)
                .filter(|it| seen.insert(it.clone()))
                .collect();
            externals.declarations.extend(new.into_iter().map(|it| it + ";"));
        }
        let (mut defined, mut weak) = (defined_by(sources), Vec::new());
        for source in sources {
            let is_lacking = |id: &&GlobalId| !source.symbol(**id).is_system && !is_library_name(source.name(**id));
            for &id in source.externals.iter().filter(is_lacking).filter(|id| defined.insert(source.name(**id))) {
                let (name, ty) = (source.name(id), &source.symbol(id).ty);
                let own = externals.reset.contains(name).then(|| source.speller(true).declare(ty, name)).flatten();
                weak.push(match (&ty.kind, own) {
                    (Kind::Function(..), _) => format!("void {name}(void) {{ mcdc_never_returns(\"{name}\"); }}"),
                    (_, Some(own)) => format!("{}{own};", thread_storage(source, id)),
                    _ => format!(
                        "{}{};",
                        thread_storage(source, id),
                        storage(name, size(source.unit(), ty).unwrap_or(UNKNOWN_LENGTH))
                    ),
                });
            }
        }
        if !weak.is_empty() {
            let lines: String = weak.iter().map(|it| format!("__attribute__((weak)) {it}\n")).collect();
            externals.functions.push(format!("#ifdef __GNUC__\n{lines}#endif\n"));
        }
        externals
    }

    fn with_reset(cases: &[Case<'_>]) -> Self {
        let mut externals = Self::default();
        for Case { source, test, .. } in cases {
            for (id, _) in variables(test) {
                let symbol = source.symbol(id);
                let has_size = !(symbol.is_system && !symbol.is_defined && size(source.unit(), &symbol.ty).is_none());
                if symbol.storage == Storage::Global && !symbol.ty.is_read_only() && has_size {
                    externals.reset.insert(source.name(id).to_owned());
                }
            }
        }
        externals
    }

    /// Gives the source's name another meaning, unless the source has a macro of that name itself.
    fn rename(&mut self, source: &Source<'_>, name: &str, meaning: String) {
        if !source.vocabulary.macros.contains(name) {
            self.macros.entry(name.to_owned()).or_insert(meaning);
        }
    }

    /// Keeps the source's own functions from those that the driver needs, and gives it the driver's heap.
    fn rename_own(&mut self, source: &Source<'_>) {
        for &(id, routine) in source.heap.iter().filter(|_| source.can_replace_heap()) {
            let own = match routine {
                HeapRoutine::Calloc => "mcdc_calloc",
                HeapRoutine::Free => "mcdc_free",
                HeapRoutine::Malloc => "mcdc_malloc",
                HeapRoutine::Realloc => "mcdc_realloc",
                HeapRoutine::Strdup => "mcdc_strdup",
            };
            self.rename(source, source.name(id), own.to_owned());
            self.replaces_system = true;
        }
        let unit = source.unit();
        let is_imported = |name: &str| {
            let mut symbols = unit.symbols.iter().filter(|it| it.storage == Storage::Global);
            symbols.any(|it| it.is_used && !it.is_defined && unit.text.names.text(it.name) == name)
        };
        for name in LIBRARY_CALLS.into_iter().chain(["main"]) {
            if source.vocabulary.own.contains(name) && !is_imported(name) {
                self.rename(source, name, format!("{OWN_PREFIX}{name}"));
            }
        }
    }

    /// An inline definition alone gives the linker nothing.
    fn add_inline_definitions(&mut self, source: &Source<'_>) {
        let inline =
            source.definitions().filter(|(name, it)| !it.is_static && source.vocabulary.inline.contains(*name));
        let declared = inline.filter_map(|(name, symbol)| source.speller(false).declare(&symbol.ty, name));
        self.declarations.extend(declared.map(|it| format!("extern {it};")));
    }

    fn add_function(&mut self, source: &Source<'_>, id: GlobalId, is_stubbed: bool) {
        let (symbol, name, speller) = (source.symbol(id), source.name(id), source.speller(false));
        let Some((result, parameters)) = signature(&symbol.ty).filter(|_| is_stubbed || !symbol.is_system) else {
            return;
        };
        if symbol.is_system || is_library_name(name) {
            // glibc's `math.h` pastes the names of its functions into others, which a macro with parameters leaves alone.
            let is_real = |ty: &Ty| matches!(ty.kind, Kind::Unknown | Kind::Number(Sort::F32 | Sort::F64));
            if symbol.is_system
                && parameters.types.first().is_some_and(is_real)
                && !symbol.is_address_taken
                && !source.vocabulary.macros.contains(name)
            {
                self.macros.insert(format!("{name}(...)"), format!("mcdc_stub_{name}(__VA_ARGS__)"));
            } else {
                self.rename(source, name, format!("mcdc_stub_{name}"));
            }
            self.replaces_system |= symbol.is_system;
        }
        let names = argument_names(&source.vocabulary, parameters);
        let list = |is_variadic| Parameters::new(String::new(), Some(parameters.types.clone()), is_variadic);
        let is_incomplete =
            |ty: &Ty| matches!(ty.kind, Kind::Record(id) if !source.unit().records[id as usize].is_defined);
        let can_define = !parameters.types.iter().chain([result]).any(is_incomplete);
        let Some(head) = speller.head(result, name, &list(parameters.is_variadic), &names).filter(|_| can_define)
        else {
            return self
                .declarations
                .push(syntax::comment(&format!("{name} has a type with no name, so define it elsewhere.")));
        };
        let [answer, zero] = ["answer", "zero"].map(|word| source.vocabulary.fresh(word));
        let pointer = |declarator: &str| speller.head(result, declarator, &list(false), &[]).unwrap_or_default();
        let is_void = matches!(result.kind, Kind::Void);
        let is_scalar = result.sort(source.unit().target).is_some();
        let zero = if is_scalar { "0".to_owned() } else { zero };
        let mut body = Vec::from_iter(
            speller.declare(result, &zero).filter(|_| !is_void && !is_scalar).map(|it| format!("static {it};")),
        );
        let call = format!("{answer}({})", names.join(", "));
        if symbol.never_returns {
            body = vec![format!("mcdc_never_returns(\"{name}\");"), "for (;;) continue;".to_owned()];
        } else if is_stubbed {
            body.push(format!("{} = ({})mcdc_enter(\"{name}\");", pointer(&format!("(*{answer})")), pointer("(*)")));
            body.push(if is_void {
                format!("if ({answer}) {call};")
            } else {
                format!("return {answer} ? {call} : {zero};")
            });
        } else {
            body.extend((!symbol.is_pure).then(|| format!("mcdc_unexpected(\"{name}\");")));
            body.extend((!is_void).then(|| format!("return {zero};")));
        }
        self.functions.push(syntax::function(&head, &body));
    }

    fn add_variable(&mut self, source: &Source<'_>, id: GlobalId, uses: &Uses<'_>) {
        let (mut ty, name, unit) = (source.symbol(id).ty.clone(), source.name(id), source.unit());
        let needed = uses.extents.get(name).copied().unwrap_or(0);
        let declared = source.speller(false).declare(&ty, name);
        if let Kind::Array(element, None) = &ty.kind {
            let each = size(unit, element).unwrap_or(1);
            let length = UNKNOWN_LENGTH.max((needed + each - 1) / each).unsigned_abs();
            ty = Ty { name: None, kind: Kind::Array(element.clone(), Some(length)), ..ty };
        }
        let bytes = size(unit, &ty).unwrap_or(UNKNOWN_LENGTH).max(needed);
        if let Some(declared) = declared.filter(|_| uses.redirected.contains(name)) {
            let place = format!("mcdc_place_{name}");
            self.rename(source, name, format!("(*mcdc_pointer_{name})"));
            self.declarations
                .extend([format!("static {};", storage(&place, bytes)), format!("{declared} = (void *){place};")]);
            self.reset.insert(place);
            return;
        }
        let is_complete = match ty.kind {
            Kind::Record(id) => unit.records[id as usize].is_defined,
            _ => !matches!(ty.kind, Kind::Void),
        };
        let fits = size(unit, &ty).is_none_or(|size| size >= needed);
        let thread = thread_storage(source, id);
        match source.speller(false).declare(&ty, name).filter(|_| is_complete && fits) {
            Some(declaration) => self.declarations.push(format!("{thread}{declaration};")),
            None => {
                // It cannot be defined under its own type, so the linker is given other bytes under its name.
                let place = format!("mcdc_place_{name}");
                let bytes = format!("long long {place}[{}]", (bytes + 7) / 8);
                let label = format!("MCDC_POSIX(\"{name}\") __attribute__((aligned(64))) = {{0}}");
                self.declarations.push(format!("#ifdef MCDC_POSIX\n{thread}{bytes} {label};\n#endif"));
                if self.reset.remove(name) {
                    self.reset.insert(place);
                }
            }
        }
    }
}

impl<'d> Uses<'d> {
    fn new(cases: &'d [Case<'d>]) -> Self {
        let mut uses = Self::default();
        for Case { source, test, .. } in cases {
            uses.stubbed.extend(stubbed(test).map(|id| source.name(id)));
            for (id, block) in variables(test) {
                let extent = uses.extents.entry(source.name(id)).or_default();
                *extent = block.extent.end.max(*extent);
                if source.symbol(id).ty.is_read_only() && sets(block) {
                    uses.redirected.insert(source.name(id));
                }
            }
        }
        uses
    }
}

/// The names that the sources define for each other.
fn defined_by<'s>(sources: &[&'s Source<'_>]) -> HashSet<&'s str> {
    sources.iter().flat_map(|it| it.definitions()).filter(|(_, it)| !it.is_static).map(|(name, _)| name).collect()
}

fn thread_storage(source: &Source<'_>, id: GlobalId) -> &'static str {
    if source.vocabulary.thread_local.contains(source.name(id)) { "__thread " } else { "" }
}

/// A declaration of so many bytes, which are aligned for any scalar.
fn storage(name: &str, bytes: i64) -> String {
    format!("long double {name}[({bytes} + sizeof(long double) - 1) / sizeof(long double)]")
}
