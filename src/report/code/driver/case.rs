//! One test as a C function, after the comment and the stubs that go with it.

use super::answers::{Answers, counter};
use super::needs::stubbed;
use super::scene::Scene;
use super::source::Source;
use super::stores::{COUNTER, Checker, Target};
use super::syntax;
use crate::analysis::c::{Function, TestCall};
use crate::frontend::c::ast::Storage;
use crate::ir::Number;
use crate::procedure::{BlockId, BlockOrigin, Expected, Stub, Test};

/// The comment on a test lists no more than this of what it shows.
const MOST_SHOWN: usize = 12;

/// A test that a driver runs.
pub(super) struct Case<'d> {
    pub source: &'d Source<'d>,
    pub call: &'d TestCall,
    pub test: &'d Test,
    pub name: String,
}

/// How the driver as a whole is written.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// It is linked beside the sources, and does not include them.
    pub is_linked: bool,
    pub uses_unity: bool,
}

impl Case<'_> {
    pub(super) fn to_c(&self, style: Style) -> String {
        let (function, source) = (self.call.called(), self.source);
        let mut scene = Scene::new(source, source.speller(style.is_linked), function, self.test, &self.name);
        let mut names: Vec<(Stub, String)> = Vec::new();
        for id in stubbed(self.test) {
            if names.iter().all(|(known, _)| *known != Stub::External(id)) {
                names.push((Stub::External(id), scene.unique(&format!("{}_{}", self.name, source.name(id)))));
            }
        }
        let checker = Checker { scene: &scene, uses_unity: style.uses_unity };
        let Answers { definitions, expectations } = Answers::new(checker, &names);
        let objects = || scene.order.iter().copied().filter(|id| is_allocated(&scene, *id));
        let (shared, own): (Vec<BlockId>, Vec<BlockId>) = objects().partition(|id| scene.actor(*id).is_shared);

        let mut statements = self.mappings(style);
        statements.extend(shared.iter().map(|id| format!("{} = {};", scene.actor(*id).name, scene.allocation(*id))));
        statements.extend(expectations);
        if !self.test.failing_allocations.is_empty() {
            let mut numbers: Vec<usize> = self.test.failing_allocations.iter().map(|it| it + 1).collect();
            numbers.sort_unstable();
            numbers.dedup();
            let numbers: Vec<String> = numbers.iter().map(usize::to_string).collect();
            statements.push(format!("MCDC_FAIL_ALLOCATIONS({});", numbers.join(", ")));
        }
        for at in 0..self.test.steps.len() {
            statements.extend((at > 0).then(|| "\nmcdc_reset();".to_owned()));
            statements.extend(step(checker, function, at));
        }
        let mut body: Vec<String> =
            own.iter().map(|id| format!("{} = {};", scene.declaration(*id), scene.allocation(*id))).collect();
        body.extend(statements.iter().any(|line| line.contains(COUNTER)).then(counter));
        body.extend(statements);

        let pointers: String = shared.iter().map(|id| format!("static {};\n", scene.declaration(*id))).collect();
        let test =
            format!("{}\n{}", self.comment(), syntax::function(&format!("static void {}(void)", self.name), &body));
        let parts: Vec<String> =
            Some(pointers).filter(|it| !it.is_empty()).into_iter().chain(definitions).chain([test]).collect();
        parts.join("\n")
    }

    fn comment(&self) -> String {
        let shows = self.call.run.as_ref().map_or(&[][..], |run| &run.shows);
        match shows {
            [] => syntax::comment(&format!("Calls {}.", self.call.function.name())),
            [only] => syntax::comment(&format!("Shows {only}.")),
            _ => {
                let listed = shows.iter().take(MOST_SHOWN).map(|it| format!("- {it}"));
                let more =
                    shows.len().checked_sub(MOST_SHOWN).filter(|it| *it > 0).map(|it| format!("- and {it} more"));
                syntax::paragraph(&std::iter::once("Shows:".to_owned()).chain(listed).chain(more).collect::<Vec<_>>())
            }
        }
    }

    /// The addresses of the pages of registers that it needs.
    pub(super) fn pages(&self) -> Vec<u64> {
        let page = |origin| if let BlockOrigin::Registers(address) = origin { Some(address) } else { None };
        let mut pages: Vec<u64> = self.test.blocks.iter().filter_map(|block| page(block.origin)).collect();
        pages.sort_unstable();
        pages.dedup();
        pages
    }

    fn mappings(&self, style: Style) -> Vec<String> {
        let skip = if style.uses_unity { "TEST_IGNORE_MESSAGE" } else { "MCDC_SKIP" };
        let line = |page| format!("if (!mcdc_map({page:#x})) {skip}(\"no memory can be had at {page:#x}\");");
        self.pages().into_iter().map(line).collect()
    }
}

/// Whether the test's own function makes an object for the block.
fn is_allocated(scene: &Scene<'_>, id: BlockId) -> bool {
    matches!(scene.block(id).origin, BlockOrigin::Pointee | BlockOrigin::Argument(_))
        && !scene.actor(id).name.is_empty()
}

/// Fills the objects of one step, makes its calls, and checks what they have done.
fn step(checker: Checker<'_>, function: &Function, at: usize) -> Vec<String> {
    let (scene, step) = (checker.scene, &checker.scene.test.steps[at]);
    let (mut lines, mut arguments) = (Vec::new(), Vec::new());
    for id in scene.order.iter().copied().filter(|id| scene.block(*id).step == at) {
        let is_filled = match scene.block(id).origin {
            BlockOrigin::Global(global) => scene.source.symbol(global).storage == Storage::Global,
            BlockOrigin::Registers(_) => true,
            _ => is_allocated(scene, id),
        };
        if is_filled {
            lines.extend(Target::new(scene, id).stores());
        }
        if let BlockOrigin::Argument(_) = scene.block(id).origin {
            arguments.push(scene.whole(id, &[]));
        }
    }
    lines.extend(scene.error_number(Some(at), None));
    let call = format!("{}({})", function.name(), arguments.join(", "));
    if step.repeats > 1 {
        lines.push(format!("for ({COUNTER} = 0; {COUNTER} < {}; {COUNTER}++) {call};", step.repeats - 1));
    }
    // Under another name, a `main` that ends with no `return` has no value.
    let has_value = |it: &Expected| function.name() != "main" || *it != Expected::Number(Number::Int(0));
    let check = step.result.filter(has_value).and_then(|it| checker.check(&call, &function.definition().result, it));
    lines.push(check.unwrap_or_else(|| format!("{call};")));
    lines.extend(checker.outputs(&step.outputs));
    lines
}
