//! The functions that answer for the stubs in one test: call by call, they check arguments, write outputs and return.

use std::ops::Range;

use hashbrown::HashMap;

use super::scene::Scene;
use super::source::{argument_names, signature};
use super::stores::{COUNTER, Checker, Target};
use super::syntax;
use crate::analysis::c::objects::Root;
use crate::frontend::c::types::{Kind, Parameters, Ty};
use crate::procedure::{BlockId, BlockOrigin, Stub};

/// The arguments of so many calls of a stub are checked, and those of later ones for as long as they stay the same.
const CHECKED_CALLS: usize = 3;

/// What a test has for its stubs.
#[derive(Default)]
pub(super) struct Answers {
    /// Prototypes and functions, for file scope.
    pub definitions: Vec<String>,
    /// The statements that put them in place.
    pub expectations: Vec<String>,
}

/// The calls of one stub.
struct Calls<'s> {
    checker: Checker<'s>,
    result: &'s Ty,
    parameters: &'s Parameters,
    names: Vec<String>,
    /// Positions among the test's stub calls.
    all: Vec<usize>,
    /// The result and the outputs of each of those.
    blocks: &'s HashMap<usize, Vec<BlockId>>,
}

impl Answers {
    /// `names` has the name of the function for each stub of a function from elsewhere.
    pub(super) fn new(checker: Checker<'_>, names: &[(Stub, String)]) -> Self {
        let scene = checker.scene;
        let mut blocks = HashMap::<usize, Vec<BlockId>>::new();
        for id in scene.order.iter().copied() {
            if let BlockOrigin::Result(call) | BlockOrigin::Output { call, .. } = scene.block(id).origin {
                blocks.entry(call).or_default().push(id);
            }
        }
        let pointed = scene.order.iter().filter(|id| scene.block(**id).origin == BlockOrigin::Function);
        let pointed: Vec<(Stub, String)> =
            pointed.map(|id| (Stub::Pointed(*id), scene.actor(*id).name.clone())).collect();
        let (mut answers, mut heads) = (Self::default(), Vec::new());
        for (stub, name) in pointed.iter().chain(names) {
            let (ty, key) = match *stub {
                Stub::External(id) => (&scene.source.symbol(id).ty, scene.source.name(id)),
                Stub::Pointed(id) => (&scene.actor(id).object.ty, &**name),
            };
            let Some((result, parameters)) = signature(ty) else { continue };
            let all = (0..scene.test.stub_calls.len()).filter(|at| scene.test.stub_calls[*at].stub == *stub).collect();
            let names = argument_names(scene.speller.vocabulary, parameters);
            let calls = Calls { checker, result, parameters, names, all, blocks: &blocks };
            let (mut body, is_idle) = calls.body();
            let is_pointed = matches!(stub, Stub::Pointed(_));
            if is_pointed {
                body.insert(
                    usize::from(body.first().is_some_and(|it| is_counter(it))),
                    format!("mcdc_enter(\"{name}\");"),
                );
            }
            let fixed =
                Parameters::new(String::new(), Some(parameters.types.clone()), parameters.is_variadic && is_pointed);
            let list = if is_pointed && !parameters.has_prototype { parameters } else { &fixed };
            let head = scene.speller.head(result, name, list, &calls.names).filter(|_| is_pointed || !is_idle);
            if !calls.all.is_empty() {
                let count = if calls.is_pure() { "MCDC_ANY_NUMBER".to_owned() } else { calls.all.len().to_string() };
                let answer = if head.is_some() && !is_pointed { name } else { "0" };
                answers.expectations.push(format!("MCDC_EXPECT(\"{key}\", {count}, {answer});"));
            }
            if let Some(head) = head {
                answers.definitions.push(syntax::function(&format!("static {head}"), &body));
                heads.extend(is_pointed.then_some((name, head)));
            }
        }
        // One stub may hand out another that is defined after it.
        let is_named_early =
            |name: &str| answers.definitions.iter().filter(|it| syntax::identifiers(it).contains(name)).count() > 1;
        let prototypes: String = heads
            .iter()
            .filter(|(name, _)| is_named_early(name))
            .map(|(_, head)| format!("static {head};\n"))
            .collect();
        answers.definitions.splice(..0, Some(prototypes).filter(|it| !it.is_empty()));
        answers
    }
}

fn is_counter(line: &str) -> bool {
    line == counter()
}

/// The declaration that a function needs if it has a loop.
pub(super) fn counter() -> String {
    format!("long {COUNTER};")
}

impl Calls<'_> {
    fn scene(&self) -> &Scene<'_> {
        self.checker.scene
    }

    fn is_pure(&self) -> bool {
        self.all.iter().any(|at| self.scene().test.stub_calls[*at].is_pure)
    }

    /// The statements, and whether they do no more than a stub without an answer does.
    fn body(&self) -> (Vec<String>, bool) {
        let calls = &self.scene().test.stub_calls;
        let mut runs: Vec<(Range<usize>, Vec<String>)> = Vec::new();
        let mut is_checked = !self.is_pure();
        for (number, &call) in self.all.iter().enumerate().take(if self.is_pure() { 1 } else { usize::MAX }) {
            is_checked &= number < CHECKED_CALLS || calls[call].arguments == calls[self.all[number - 1]].arguments;
            let lines = self.answer(Some(call), is_checked);
            match runs.last_mut().filter(|(_, last)| *last == lines) {
                Some((run, _)) => run.end += 1,
                None => runs.push((number..number + 1, lines)),
            }
        }
        let last = runs.pop().map_or_else(|| self.answer(None, false), |(_, lines)| lines);
        let is_idle = runs.is_empty() && last.iter().all(|it| matches!(&**it, "return 0;" | "return NULL;"));
        let has_loop = runs.iter().flat_map(|(_, lines)| lines).chain(&last).any(|line| line.contains(COUNTER));
        let mut body = Vec::from_iter(has_loop.then(counter));
        for (run, mut lines) in runs {
            let condition = format!("if (mcdc_call {} {})", if run.len() == 1 { "==" } else { "<=" }, run.end);
            lines.extend(matches!(self.result.kind, Kind::Void).then(|| "return;".to_owned()));
            body.push(match &lines[..] {
                [only] => format!("{condition} {only}"),
                _ => format!("{condition} {{\n{}}}", syntax::indented(&lines)),
            });
        }
        body.extend(last);
        (body, is_idle)
    }

    /// The statements for one call, or for a stub that the test does not call.
    fn answer(&self, call: Option<usize>, is_checked: bool) -> Vec<String> {
        let scene = self.scene();
        let (mut lines, mut result) = (Vec::new(), None);
        if let Some(call) = call.filter(|_| is_checked) {
            let arguments = self.names.iter().zip(&self.parameters.types).zip(&scene.test.stub_calls[call].arguments);
            lines.extend(arguments.filter_map(|((name, ty), expected)| self.checker.check(name, ty, (*expected)?)));
        }
        for &id in call.and_then(|call| self.blocks.get(&call)).into_iter().flatten() {
            let mut target = Target { arguments: &self.names, ..Target::new(scene, id) };
            match scene.block(id).origin {
                BlockOrigin::Output { argument, .. } if argument < self.names.len() => {
                    target.root = self.output_root(id, argument);
                    lines.extend(target.stores());
                }
                BlockOrigin::Result(_) => result = Some(target),
                _ => {}
            }
        }
        lines.extend(call.and_then(|call| scene.error_number(None, Some(call))));
        match result {
            Some(target) if scene.actor(target.id).name.is_empty() => {
                lines.push(format!("return {};", scene.whole(target.id, &self.names)));
            }
            Some(target) => {
                lines.push(format!("{} = {};", scene.declaration(target.id), scene.allocation(target.id)));
                lines.extend(target.stores());
                lines.push(format!("return {};", scene.whole(target.id, &[])));
            }
            None if matches!(self.result.kind, Kind::Void) => {}
            None if self.result.sort(scene.source.unit().target).is_some() => lines.push("return 0;".to_owned()),
            None => {
                let spelt = |declarator| scene.speller.declare(self.result, declarator).unwrap_or_default();
                lines.push(format!("return *({})mcdc_new(sizeof({}));", spelt("*"), spelt("")));
            }
        }
        lines
    }

    /// The argument as a pointer to the type that the output is written as.
    fn output_root(&self, id: BlockId, argument: usize) -> Root {
        let (speller, ty, name) = (self.scene().speller, &self.scene().actor(id).object.ty, &self.names[argument]);
        let is_typed = |own: &Ty| !matches!(ty.kind, Kind::Void) && speller.converts(own, ty);
        Root::Pointer(match speller.declare(ty, "*") {
            Some(cast) if !self.parameters.types[argument].pointee().is_some_and(is_typed) => {
                format!("(({cast}){name})")
            }
            _ => name.clone(),
        })
    }
}
