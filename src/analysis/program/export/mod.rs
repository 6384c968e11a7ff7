//! A program as text for other tools.

mod lustre;
mod portable;
mod smv;
mod traps;

use hashbrown::HashSet;

/// Hands out identifiers of ASCII letters, digits and underscores.
struct Identifiers {
    taken: HashSet<String>,
    is_reserved: fn(&str) -> bool,
}

impl Identifiers {
    fn new(is_reserved: fn(&str) -> bool) -> Self {
        Self { taken: HashSet::new(), is_reserved }
    }

    /// The names that are identifiers already keep their spelling.
    fn all(&mut self, names: &[&str]) -> Vec<String> {
        let kept: Vec<bool> = names.iter().map(|name| spelling(name) == *name && self.take(name)).collect();
        names.iter().zip(kept).map(|(name, kept)| if kept { (*name).to_owned() } else { self.fresh(name) }).collect()
    }

    fn take(&mut self, name: &str) -> bool {
        !(self.is_reserved)(name) && self.taken.insert(name.to_owned())
    }

    fn fresh(&mut self, name: &str) -> String {
        let base = spelling(name);
        let numbered = (2..).map(|number: usize| format!("{base}_{number}"));
        std::iter::once(base.clone()).chain(numbered).find(|name| self.take(name)).unwrap_or_default()
    }
}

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
fn comment(indent: &str, text: &str) -> String {
    format!("{indent}-- {}\n", text.replace(char::is_control, " "))
}
