//! How the user's build compiles a file: its compiler and flags, from a command line or a compilation database.

mod command;
pub(crate) mod database;
mod flags;
mod shell;

pub(super) use self::shell::split;
