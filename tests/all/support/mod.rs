//! What several groups of tests share.

pub mod random_rust;
pub mod random_text;
pub mod tools;
