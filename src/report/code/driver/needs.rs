//! What a test needs of a driver: whether it can be written at all, and whether it can do without the source's text.

use hashbrown::HashSet;

use super::source::{Source, signature};
use crate::analysis::c::objects::size;
use crate::analysis::c::{Ending, Function, TestCall};
use crate::frontend::c::ast::Storage;
use crate::frontend::c::types::{Kind, Ty};
use crate::procedure::{Block, BlockOrigin, Datum, GlobalId, Program, Scalar, Stub, Test};

/// The values of a block that the test itself must store.
fn chosen(block: &Block) -> impl Iterator<Item = &Datum> {
    block.values.iter().filter(|it| !it.is_initial)
}

/// The variables that the test uses, each with its block.
pub(super) fn variables(test: &Test) -> impl Iterator<Item = (GlobalId, &Block)> {
    test.blocks.iter().filter_map(|it| if let BlockOrigin::Global(id) = it.origin { Some((id, it)) } else { None })
}

/// The functions from elsewhere that the test stubs.
pub(super) fn stubbed(test: &Test) -> impl Iterator<Item = GlobalId> {
    test.stub_calls.iter().filter_map(|call| if let Stub::External(id) = call.stub { Some(id) } else { None })
}

/// Whether the test gives a variable that is all zeros another value.
pub(super) fn sets(block: &Block) -> bool {
    chosen(block).any(|datum| !datum.value.is_zero())
}

/// The functions and variables whose addresses the test stores.
fn addressed(test: &Test) -> impl Iterator<Item = GlobalId> {
    test.blocks.iter().flat_map(chosen).filter_map(|datum| match datum.value {
        Scalar::Function(id) => Some(id),
        Scalar::Address(block, _) => match test.blocks[block.index()].origin {
            BlockOrigin::Global(id) => Some(id),
            _ => None,
        },
        _ => None,
    })
}

/// The whole test, or why no driver can run it.
pub(super) fn runnable<'t>(source: &Source<'_>, call: &'t TestCall) -> Result<&'t Test, String> {
    let Some(run) = &call.run else { return Err("it is marked".to_owned()) };
    let fault = || run.shows.join("; ");
    match call.ending() {
        Ending::Stops => Err(format!("it does not return ({})", fault())),
        Ending::Undefined => Err(format!("it leads to undefined behaviour ({})", fault())),
        Ending::Returns | Ending::Unknown => {
            obstacle(source, &run.test).map_or(Ok(&run.test), |why| Err(why.to_owned()))
        }
    }
}

fn obstacle(source: &Source<'_>, test: &Test) -> Option<&'static str> {
    let (function, speller) = (&source.function, source.speller(false));
    let has_name = |ty: &Ty| speller.declare(ty, "").is_some();
    let can_define =
        |ty: &Ty| signature(ty).is_some_and(|(result, list)| speller.head(result, "f", list, &[]).is_some());
    let lacks_name = |block: &Block| match block.origin {
        BlockOrigin::Function => !can_define(&function.c_type(block.ty)),
        BlockOrigin::Argument(_) => {
            let ty = function.c_type(block.ty);
            ty.pointee().is_none() && !has_name(&ty)
        }
        _ => false,
    };
    let fixed_arguments = |call: usize| {
        let ty = match test.stub_calls[call].stub {
            Stub::External(id) => source.symbol(id).ty.clone(),
            Stub::Pointed(block) => function.c_type(test.blocks[block.index()].ty),
        };
        signature(&ty).map_or(0, |(_, parameters)| parameters.types.len())
    };
    let uses_variable_argument = |block: &Block| {
        let (call, own) = match block.origin {
            BlockOrigin::Output { call, argument } if chosen(block).next().is_some() => (call, Some(argument)),
            BlockOrigin::Result(call) => (call, None),
            _ => return false,
        };
        let given =
            block.values.iter().filter_map(|it| if let Scalar::Argument(at, _) = it.value { Some(at) } else { None });
        given.chain(own).any(|at| at >= fixed_arguments(call))
    };
    let is_local = |id: GlobalId| source.symbol(id).storage != Storage::Global;
    let sets_constant = |(id, block): (GlobalId, &Block)| {
        let symbol = source.symbol(id);
        let is_set = if symbol.is_defined { chosen(block).next().is_some() } else { sets(block) };
        symbol.ty.is_read_only() && is_set && !source.can_redirect(id)
    };
    let sets_local = variables(test).any(|(id, block)| is_local(id) && chosen(block).next().is_some());
    let steers_heap = !test.failing_allocations.is_empty() || test.blocks.iter().any(|it| it.is_freed);
    let obstacles = [
        (
            test.blocks.iter().any(lacks_name) || stubbed(test).any(|id| !can_define(&source.symbol(id).ty)),
            "it needs a type that has no name",
        ),
        (test.blocks.iter().any(uses_variable_argument), "a stub would need an argument that it does not declare"),
        (sets_local || addressed(test).any(is_local), "it needs to name a static local"),
        (variables(test).any(sets_constant), "it needs a constant to have another value"),
        (!test.error_numbers.is_empty() && !source.vocabulary.macros.contains("errno"), "it needs the macro `errno`"),
        (steers_heap && !source.can_replace_heap(), "a macro has the name of an allocation function"),
    ];
    obstacles.into_iter().find(|(applies, _)| *applies).map(|(_, why)| why)
}

/// Whether the test needs nothing private, no type of the source and no stub, so that a driver can link beside it.
pub(super) fn is_self_contained(source: &Source<'_>, function: &Function, test: &Test) -> bool {
    let is_number = |ty: &Ty| matches!(ty.kind, Kind::Number(_) | Kind::Enum { .. });
    let is_plain = |block: &Block| match block.origin {
        BlockOrigin::Argument(_) | BlockOrigin::Registers(_) => true,
        BlockOrigin::Global(id) => {
            let symbol = source.symbol(id);
            let is_unnamed = symbol.storage != Storage::Global || (symbol.ty.is_read_only() && symbol.is_defined);
            is_unnamed || (is_number(&symbol.ty) && !symbol.is_static && !symbol.ty.is_const)
        }
        BlockOrigin::Pointee => {
            let ty = function.c_type(block.ty);
            !block.is_freed && (is_number(&ty) || size(source.unit(), &ty).is_none())
        }
        BlockOrigin::Function | BlockOrigin::Result(_) | BlockOrigin::Output { .. } => false,
    };
    prototype(source, function).is_some()
        && test.stub_calls.is_empty()
        && test.error_numbers.is_empty()
        && test.blocks.iter().all(is_plain)
        && addressed(test).all(|id| is_number(&source.symbol(id).ty) && !source.symbol(id).ty.is_const)
        && !may_allocate(source, test.function)
}

/// A declaration by which another file can call the function, if there is one that needs no header.
pub(super) fn prototype(source: &Source<'_>, function: &Function) -> Option<String> {
    let (name, (result, parameters)) = (function.name(), signature(&source.symbol(function.global_id()).ty)?);
    let is_in_header = function.span().path().extension().is_some_and(|it| it == "h");
    let is_private = function.is_static() || is_in_header || name == "main" || source.vocabulary.inline.contains(name);
    let names: Vec<String> = function.parameters().map(|(name, _)| name.to_owned()).collect();
    let is_odd = parameters.is_variadic || function.definition().is_old_style || names.len() != parameters.types.len();
    let head = source.speller(true).head(result, name, parameters, &names).filter(|_| !is_private && !is_odd)?;
    Some(head.replace("()", "(void)"))
}

/// Whether an allocation function is named in the function, or in anything that is named there.
fn may_allocate(source: &Source<'_>, function: GlobalId) -> bool {
    let (mut seen, mut pending) = (HashSet::<GlobalId>::from_iter([function]), vec![function]);
    while let Some(id) = pending.pop().filter(|_| !source.heap.is_empty()) {
        if source.heap.iter().any(|(own, _)| *own == id) {
            return true;
        }
        let named = source.function.program().global(id).module.objects.iter().filter_map(|it| it.global);
        pending.extend(named.filter(|id| seen.insert(*id)));
    }
    false
}
