//! A program as text for other model checkers: Lustre for JKind and Kind 2, and SMV for NuSMV. With trap properties,
//! they can check our verdicts or find the tests themselves.

mod identifiers;
mod lustre;
mod portable;
mod smv;
mod traps;
