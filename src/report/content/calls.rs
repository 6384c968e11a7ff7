//! The inputs of calls to C functions, in words.

use crate::analysis::c::{Input, TestCall};
use crate::ir::{Type, Value};

/// An input's value as an enumerator, as `NULL` or `non-null`, or as a number.
pub(crate) fn spell(input: &Input, value: Value) -> String {
    match (input.enumerator(value), input.variable().ty()) {
        (Some(name), _) => name.to_owned(),
        (None, Type::Pointer) => if value == Value::Int(0) { "NULL" } else { "non-null" }.to_owned(),
        (None, _) => input.variable().spell(value),
    }
}

/// Such as "`speed = 3`, `p = NULL`".
pub(crate) fn assignments(test: &TestCall) -> String {
    let values: Vec<String> =
        test.inputs().map(|(input, value)| format!("`{} = {}`", input.name(), spell(input, value))).collect();
    if values.is_empty() { "any inputs".to_owned() } else { values.join(", ") }
}
