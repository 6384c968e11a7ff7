//! Turns the procedure IR into instructions. What cannot be run becomes an instruction that stops the run there.

mod compiler;
mod expressions;
mod places;
mod statements;

use self::compiler::Compiler;
pub(super) use self::compiler::Mode;
use super::code::{Code, Instruction};
use crate::procedure::{ExprId, Global, GlobalId, Range};

/// It recurses as deeply as the code is nested.
pub(super) fn function(id: GlobalId, global: &Global, mode: Mode) -> Code<'_> {
    let mut compiler = Compiler::new(id, global, mode);
    compiler.receive_arguments();
    compiler.statements(&global.code.body);
    compiler.range = Range::at(global.code.end);
    compiler.emit(Instruction::Return(None));
    compiler.code
}

/// Code that puts the initial value of a variable in a new object, and returns the address of that.
pub(super) fn initialiser(id: GlobalId, global: &Global, value: ExprId) -> Code<'_> {
    let mut compiler = Compiler::new(id, global, Mode::default());
    compiler.is_folded = true;
    let ty = global.module[global.object].ty;
    let address = compiler.temporary(ty);
    compiler.initialise(address, ty, value);
    compiler.emit(Instruction::Return(Some(address.base)));
    compiler.code
}
