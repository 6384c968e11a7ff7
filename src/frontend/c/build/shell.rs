//! Splits a command into words. No shell is run, and nothing is expanded.

/// The words of a command, with a shell's quotes and backslashes. A backslash before a letter or a digit stays, as the
/// paths of Windows need. It is `None` if a quote is left open.
pub(crate) fn split(command: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    // A word that has started, even if it is only `""` so far.
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut rest = command.chars().peekable();
    while let Some(next) = rest.next() {
        match (next, quote) {
            (_, None) if next.is_whitespace() => words.extend(word.take()),
            ('"' | '\'', None) => {
                quote = Some(next);
                word.get_or_insert_default();
            }
            _ if quote == Some(next) => quote = None,
            ('\\', None | Some('"')) => {
                let is_escaped = |it: &char| match quote {
                    None => !it.is_alphanumeric(),
                    Some(_) => matches!(it, '"' | '\\' | '$' | '`'),
                };
                word.get_or_insert_default().push(rest.next_if(is_escaped).unwrap_or(next));
            }
            _ => word.get_or_insert_default().push(next),
        }
    }
    quote.is_none().then(|| words.into_iter().chain(word).collect())
}
