//! Names and comments that Lustre and NuSMV both accept.

use hashbrown::HashSet;

/// Hands out identifiers of ASCII letters, digits and underscores.
pub(super) struct Identifiers {
    taken: HashSet<String>,
    is_reserved: fn(&str) -> bool,
}

impl Identifiers {
    pub(super) fn new(is_reserved: fn(&str) -> bool) -> Self {
        Self { taken: HashSet::new(), is_reserved }
    }

    /// An identifier for each name. Those that are free identifiers already keep their spelling.
    pub(super) fn all(&mut self, names: &[&str]) -> Vec<String> {
        let kept: Vec<bool> = names.iter().map(|name| spelling(name) == *name && self.take(name)).collect();
        names.iter().zip(kept).map(|(name, kept)| if kept { (*name).to_owned() } else { self.fresh(name) }).collect()
    }

    fn take(&mut self, name: &str) -> bool {
        !(self.is_reserved)(name) && self.taken.insert(name.to_owned())
    }

    /// An unused identifier that resembles the name.
    pub(super) fn fresh(&mut self, name: &str) -> String {
        let base = spelling(name);
        let numbered = (2..).map(|number: usize| format!("{base}_{number}"));
        std::iter::once(base.clone()).chain(numbered).find(|name| self.take(name)).unwrap_or_default()
    }
}

/// The name's words joined by underscores, as in `p_x` for `p.x`. One that is made from an expression is cut short.
fn spelling(name: &str) -> String {
    const LONGEST_MADE_UP: usize = 100;
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut words = name.split(|c| !is_in_word(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    if name.contains(' ') {
        words.truncate(LONGEST_MADE_UP);
    }
    if words.starts_with(|c: char| !c.is_ascii_digit()) { words } else { format!("v{words}") }
}

/// A comment of either language.
pub(super) fn comment(indent: &str, text: &str) -> String {
    format!("{indent}-- {}\n", text.replace(char::is_control, " "))
}
