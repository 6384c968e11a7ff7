//! The C front end: from a file and its build flags to functions with resolved names and types.

pub(crate) mod ast;
pub(crate) mod build;
pub(crate) mod library;
pub(crate) mod lower;
pub(crate) mod parse;
pub(crate) mod preprocess;
pub(crate) mod probe;
mod source_file;
mod stack;
pub(crate) mod text;
pub(crate) mod tokens;
pub(crate) mod types;

pub use self::source_file::SourceFile;
pub(crate) use self::stack::on_large_stack;
