//! Lines of tokens, which is what a preprocessor works on.

use crate::frontend::c::tokens::{Names, Token};

/// Splits off the tokens up to the next line.
pub(super) fn take_line<'t>(tokens: &mut &'t [Token]) -> &'t [Token] {
    let length = tokens.iter().skip(1).take_while(|token| !token.starts_line).count() + 1;
    tokens.split_off(..length).unwrap_or_default()
}

/// Whether the token is the `#` that starts a directive.
pub(super) fn is_directive(token: &Token, names: &Names) -> bool {
    token.starts_line && names.text(token.name) == "#"
}
