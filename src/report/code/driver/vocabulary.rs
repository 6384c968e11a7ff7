//! The names that a source has taken, and what its declarations say of them that the syntax tree does not keep.
//!
//! It is read from the tokens. To err on the side of too many names only makes a driver less plain.

use hashbrown::HashSet;

use crate::frontend::c::ast::Unit;
use crate::frontend::c::text::{Range, Text};

#[derive(Debug, Default)]
pub(super) struct Vocabulary {
    /// Those that it defines or undefines.
    pub macros: HashSet<String>,
    /// The objects, functions, typedefs and enumerators at file scope.
    pub declared: HashSet<String>,
    /// Those of them that are not from system headers.
    pub own: HashSet<String>,
    /// What a `.c` file declares for itself alone, so that a second such file would clash with it.
    pub private: HashSet<String>,
    /// Types that are defined inside a function, as `struct s` or by a typedef's name.
    pub local_types: HashSet<String>,
    /// The typedefs that have a qualifier, which no declaration can then take away.
    pub qualified_types: HashSet<String>,
    /// Functions that are declared `inline` and not `static`.
    pub inline: HashSet<String>,
    pub thread_local: HashSet<String>,
}

impl Vocabulary {
    pub(super) fn new(unit: &Unit) -> Self {
        let text = &unit.text;
        let mut vocabulary = Self::default();
        vocabulary.macros.extend(text.definitions.iter().filter_map(|it| it.split(' ').next()).map(str::to_owned));
        for file in text.files.iter().filter(|file| !file.is_system) {
            let source = String::from_utf8_lossy(&file.bytes);
            let directives = source.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
            let undefined =
                directives.filter_map(|it| it.trim_start().strip_prefix("undef")?.split_whitespace().next());
            vocabulary.macros.extend(undefined.map(str::to_owned));
        }
        let mut bodies = unit.bodies.iter().peekable();
        let mut at = 0;
        while (at as usize) < text.tokens.len() {
            let limit = bodies.peek().map_or(text.tokens.len() as u32, |body| body.first);
            let declaration = Declaration::read(text, at, limit);
            vocabulary.add(text, &declaration);
            at = declaration.end;
            if let Some(body) = bodies.next_if(|body| body.first <= at) {
                vocabulary.add_local_types(text, *body);
                at = at.max(body.last + 1);
            }
        }
        vocabulary
    }

    fn add(&mut self, text: &Text, declaration: &Declaration<'_>) {
        let has = |words: &[&str]| declaration.specifiers.iter().any(|word| words.contains(word));
        let is_qualified =
            |word: &&str| word.contains("const") || word.contains("volatile") || self.qualified_types.contains(*word);
        let is_qualified = has(&["typedef"]) && declaration.specifiers.iter().any(is_qualified);
        let is_inline = has(&["inline", "__inline", "__inline__"]) && !has(&["static"]);
        let is_thread_local = has(&["_Thread_local", "__thread", "thread_local"]);
        let is_private = has(&["static", "typedef", "enum"]);
        for &at in &declaration.names {
            let file = text.file(at);
            let sets = [
                (true, &mut self.declared),
                (!file.is_system, &mut self.own),
                (is_private && file.path.extension().is_some_and(|it| it == "c"), &mut self.private),
                (is_qualified, &mut self.qualified_types),
                (is_inline && !file.is_system, &mut self.inline),
                (is_thread_local, &mut self.thread_local),
            ];
            for (_, set) in sets.into_iter().filter(|(applies, _)| *applies) {
                set.insert(text.word(at).to_owned());
            }
        }
        let in_c_file = |at: &&u32| text.file(**at).path.extension().is_some_and(|it| it == "c");
        self.private.extend(declaration.tags.iter().filter(in_c_file).map(|at| tagged(text, *at)));
    }

    fn add_local_types(&mut self, text: &Text, body: Range) {
        for at in body.first..body.last {
            if text.word(at) == "typedef" {
                let names = Declaration::read(text, at, body.last).names;
                self.local_types.extend(names.into_iter().map(|at| text.word(at).to_owned()));
            } else if defines_tag(text, at) {
                self.local_types.insert(tagged(text, at));
            }
        }
    }

    /// The name, with underscores after it until it hides nothing of the source's.
    pub(super) fn fresh(&self, name: &str) -> String {
        let mut name = name.to_owned();
        while self.declared.contains(&name) {
            name.push('_');
        }
        name
    }
}

/// One declaration, or the head of a function. Its numbers are positions of tokens.
struct Declaration<'t> {
    /// Its words that are outside all brackets.
    specifiers: Vec<&'t str>,
    names: Vec<u32>,
    /// Those of the structs, unions and enums that it defines.
    tags: Vec<u32>,
    /// The token after it.
    end: u32,
}

impl<'t> Declaration<'t> {
    fn read(text: &'t Text, start: u32, limit: u32) -> Self {
        let mut declaration = Self { specifiers: Vec::new(), names: Vec::new(), tags: Vec::new(), end: limit };
        let (mut braces, mut brackets, mut is_in_enum, mut is_in_value) = (0_usize, 0_usize, false, false);
        for at in start..limit {
            let (before, word, after) = (text.word(at.wrapping_sub(1)), text.word(at), text.word(at + 1));
            let is_outside = braces + brackets == 0;
            match word {
                ";" if braces == 0 => return Self { end: at + 1, ..declaration },
                "=" | "," if is_outside => is_in_value = word == "=",
                "(" | "[" => brackets += 1,
                ")" | "]" => brackets = brackets.saturating_sub(1),
                "{" => {
                    is_in_enum = before == "enum" || text.word(at.wrapping_sub(2)) == "enum";
                    braces += 1;
                }
                "}" => (braces, is_in_enum) = (braces.saturating_sub(1), false),
                _ if is_in_value || !text.token(at).is_word() || is_extension(word) => {}
                _ if defines_tag(text, at) => declaration.tags.push(at),
                _ if matches!(before, "struct" | "union" | "enum") => {}
                _ => {
                    let ends_name = matches!(after, ";" | "," | "[" | "=" | "(") || is_extension(after);
                    let is_plain = is_outside && ends_name && (after, text.word(at + 2)) != ("(", "*");
                    let is_bracketed = braces == 0 && brackets == 1 && (after, text.word(at + 2)) == (")", "(");
                    let is_enumerator = is_in_enum && brackets == 0 && matches!(before, "{" | ",");
                    if is_plain || is_bracketed || is_enumerator {
                        declaration.names.push(at);
                    }
                    declaration.specifiers.extend(is_outside.then_some(word));
                }
            }
        }
        declaration
    }
}

fn is_extension(word: &str) -> bool {
    matches!(word, "__attribute__" | "__attribute" | "__declspec" | "asm" | "__asm" | "__asm__" | "_Static_assert")
}

fn defines_tag(text: &Text, at: u32) -> bool {
    matches!(text.word(at.wrapping_sub(1)), "struct" | "union" | "enum") && text.word(at + 1) == "{"
}

/// The tag with its keyword.
fn tagged(text: &Text, at: u32) -> String {
    format!("{} {}", text.word(at - 1), text.word(at))
}
