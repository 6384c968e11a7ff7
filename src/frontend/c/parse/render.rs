//! Spells a chunk, which is one declaration or function definition, for tree-sitter.
//!
//! Its grammar does not know which names are types, so it can take `(a) - b` for a cast and `(T) - b` for a
//! difference. Here a type's name is spelt `int`, any other name `x` and any literal `0`, and a bracket that could be
//! misread gets a `0,` inside. What the words were is read from the tokens afterwards.

use hashbrown::HashSet;

use super::outline::Chunk;
use crate::frontend::c::text::Text;
use crate::frontend::c::tokens::{Class, Name};

#[derive(Default)]
pub(super) struct Rendering {
    pub text: String,
    /// For each byte, the position in the chunk of the first and the last token that its word stands for.
    pub origins: Vec<(u32, u32)>,
    /// The bytes at which the words start that stand for no token.
    pub fillers: HashSet<usize>,
    /// The first word is left out, and might have stood for `volatile` or anything else.
    pub drops_first: bool,
}

pub(super) fn is_type_keyword(word: &str) -> bool {
    matches!(word, "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned" | "_Bool")
        || matches!(word, "__signed" | "__signed__" | "_Complex" | "__complex__" | "__int128" | "__auto_type")
}

/// Whether the word is a type qualifier or a storage class.
pub(super) fn is_qualifier(word: &str) -> bool {
    matches!(
        word,
        "const" | "constexpr" | "__const" | "__const__" | "volatile" | "__volatile" | "__volatile__" | "_Atomic"
    ) || matches!(word, "typedef" | "extern" | "static" | "auto" | "register")
}

fn is_keyword(word: &str) -> bool {
    matches!(word, "if" | "else" | "while" | "do" | "for" | "switch" | "case" | "default" | "break" | "continue")
        || matches!(word, "goto" | "return" | "sizeof" | "struct" | "union" | "enum")
}

pub(super) fn is_typeof(word: &str) -> bool {
    matches!(word, "typeof" | "__typeof" | "__typeof__" | "typeof_unqual" | "__typeof_unqual" | "__typeof_unqual__")
}

/// Whether the word starts a form whose operands are not all expressions, and which may have effects.
pub(super) fn is_foreign(word: &str) -> bool {
    matches!(word, "asm" | "__asm" | "__asm__" | "_Generic" | "__builtin_choose_expr")
        || matches!(word, "__real" | "__real__" | "__imag" | "__imag__")
}

/// Whether the word starts a form that evaluates no operand.
fn is_inert(word: &str) -> bool {
    matches!(word, "__builtin_offsetof" | "__builtin_types_compatible_p" | "__builtin_constant_p")
        || matches!(word, "_Alignof" | "alignof" | "__alignof" | "__alignof__" | "__builtin_object_size")
        || matches!(word, "__builtin_dynamic_object_size" | "__builtin_classify_type" | "__builtin_has_attribute")
        || matches!(word, "__builtin_assume" | "__assume" | "__noop" | "__builtin_counted_by_ref")
}

struct Renderer<'a> {
    text: &'a Text,
    /// The positions of the chunk's tokens. A `usize` here is an index into this.
    kept: &'a [u32],
    /// For each opening bracket, its partner.
    partners: Vec<usize>,
    /// The names in the chunk that are types.
    types: HashSet<Name>,
    /// Names of types that the chunk also declares as something else.
    shadowed: HashSet<Name>,
    /// The tokens at which a bracket is added: a `)` that is spelt twice, or the `,` of `va_arg`.
    doubled: HashSet<usize>,
    /// The first and the last token stand for brackets, whatever they are.
    is_fragment: bool,
    out: Rendering,
}

/// `is_type` says whether the chunks before have declared a name as a type.
pub(super) fn render(text: &Text, chunk: &Chunk, is_type: impl Fn(Name) -> bool) -> Rendering {
    let mut renderer = Renderer::new(text, chunk, false);
    renderer.find_brackets_and_types(is_type, chunk.body.is_some());
    renderer.render_all(0..chunk.kept.len());
    renderer.out
}

/// Spells a type or an expression that lies between the first and the last token of the chunk, as the declaration
/// `int x = sizeof (TYPE);` or `int x = (0, EXPRESSION);`.
pub(super) fn fragment(text: &Text, chunk: &Chunk, is_type: impl Fn(Name) -> bool) -> Rendering {
    let mut renderer = Renderer::new(text, chunk, true);
    renderer.find_brackets_and_types(is_type, true);
    let last = chunk.kept.len() - 1;
    renderer.put(if renderer.starts_type(1) { "int x = sizeof (" } else { "int x = ( 0 ," }, 0, 0);
    renderer.render_all(1..last);
    renderer.put(") ;", last, last);
    renderer.out
}

impl<'a> Renderer<'a> {
    fn new(text: &'a Text, chunk: &'a Chunk, is_fragment: bool) -> Self {
        Self {
            text,
            kept: &chunk.kept,
            partners: (0..chunk.kept.len()).collect(),
            types: HashSet::new(),
            shadowed: HashSet::new(),
            doubled: HashSet::new(),
            is_fragment,
            out: Rendering::default(),
        }
    }

    fn render_all(&mut self, tokens: std::ops::Range<usize>) {
        let mut at = tokens.start;
        while at < tokens.end {
            at = self.render(at) + 1;
        }
    }

    fn word(&self, at: usize) -> &'a str {
        match at {
            0 if self.is_fragment => "(",
            _ if self.is_fragment && at == self.kept.len() - 1 => ")",
            _ => self.kept.get(at).map_or("", |token| self.text.word(*token)),
        }
    }

    fn before(&self, at: usize) -> &'a str {
        self.word(at.wrapping_sub(1))
    }

    fn class(&self, at: usize) -> Option<Class> {
        self.kept.get(at).map(|token| self.text.token(*token).class)
    }

    /// The token's name, if it is an identifier.
    fn name(&self, at: usize) -> Option<Name> {
        let (token, word) = (self.text.token(*self.kept.get(at)?), self.word(at));
        let is_reserved = || is_keyword(word) || is_type_keyword(word) || is_qualifier(word) || is_typeof(word);
        (token.is_word() && !is_reserved()).then_some(token.name)
    }

    /// Pairs the brackets, and finds the names that are types, those of local `typedef`s included.
    fn find_brackets_and_types(&mut self, is_type: impl Fn(Name) -> bool, is_function: bool) {
        let mut open = Vec::new();
        // Inside a `typedef`, how many brackets were open at its start.
        let mut typedef_depth = None;
        for at in 0..self.kept.len() {
            match self.word(at) {
                "(" | "{" => open.push(at),
                ")" | "}" => open.pop().into_iter().for_each(|start| self.partners[start] = at),
                "typedef" if is_function => typedef_depth = Some(open.len()),
                ";" if typedef_depth == Some(open.len()) => {
                    typedef_depth = None;
                    self.types.extend(self.name(at - 1));
                }
                "*" if typedef_depth == Some(open.len().wrapping_sub(1)) && self.before(at) == "(" => {
                    self.types.extend(self.name(at + 1));
                }
                _ => {}
            }
            if let Some(name) = self.name(at).filter(|name| is_type(*name)) {
                self.types.insert(name);
                let before = self.before(at);
                if before == "*" || is_type_keyword(before) || self.name(at.wrapping_sub(1)).is_some() {
                    self.shadowed.insert(name);
                }
            }
        }
    }

    fn is_type(&self, at: usize) -> bool {
        self.name(at).is_some_and(|name| self.types.contains(&name) && !self.shadowed.contains(&name))
    }

    fn starts_type(&self, at: usize) -> bool {
        let word = self.word(at);
        let is_tag = matches!(word, "struct" | "union" | "enum");
        is_tag || is_type_keyword(word) || is_qualifier(word) || is_typeof(word) || self.is_type(at)
    }

    /// Writes a word that stands for the tokens from `first` to `last`, and gives `last`.
    fn put(&mut self, word: &str, first: usize, last: usize) -> usize {
        self.out.text.extend([word, " "]);
        self.out.origins.resize(self.out.text.len(), (first as u32, last as u32));
        last
    }

    /// Writes a word that stands for no token.
    fn fill(&mut self, word: &str, at: usize) {
        self.out.fillers.insert(self.out.text.len());
        self.put(word, at, at);
    }

    /// Spells what starts at a token, and gives the last token that it stands for.
    fn render(&mut self, at: usize) -> usize {
        let word = self.word(at);
        let before = self.before(at);
        let next = self.word(at + 1);
        match (word, self.class(at)) {
            (_, Some(Class::Number | Class::Character)) => self.put("0", at, at),
            (_, Some(Class::String)) => {
                let more = (at + 1..).take_while(|at| self.class(*at) == Some(Class::String)).count();
                self.put("0", at, at + more)
            }
            _ if next == "(" && (is_typeof(word) || word == "_Atomic") => self.put("int", at, self.partners[at + 1]),
            _ if is_type_keyword(word) || is_qualifier(word) => self.specifiers(at),
            _ if is_foreign(word) || is_inert(word) => {
                let open = (at + 1..).find(|at| !is_qualifier(self.word(*at)) && self.word(*at) != "goto");
                match open.filter(|open| self.word(*open) == "(") {
                    Some(open) => self.put("0", at, self.partners[open]),
                    None => self.put("x", at, at),
                }
            }
            // The grammar lacks three of GNU's forms: `goto *p`, the address `&&label`, and `case 1 ... 5`.
            ("goto", _) if next == "*" => self.put("return", at, at + 1),
            ("&&", _) if matches!(before, "=" | "," | "(" | "{" | "?" | ":") => self.put("0", at, at + 1),
            ("...", _) if !matches!(before, "," | "(") => self.put("?:", at, at),
            // Brackets around `sizeof (T)` keep the grammar from taking `(T)` for a cast of what follows.
            ("sizeof", _) if next == "(" && self.starts_type(at + 2) && self.word(self.partners[at + 1] + 1) != "{" => {
                self.doubled.insert(self.partners[at + 1]);
                self.fill("(", at);
                self.put(word, at, at)
            }
            // The grammar wants a name for every bit-field.
            (":", _)
                if before == ","
                    || is_type_keyword(before)
                    || (self.word(at.wrapping_sub(2)) == "enum" && self.class(at + 1) == Some(Class::Number))
                    || (at > 0 && self.is_type(at - 1) && self.may_be_type(at - 1)) =>
            {
                self.fill("x", at);
                self.put(word, at, at)
            }
            ("(", _) => self.bracket(at),
            (")", _) if self.doubled.contains(&at) => self.put("))", at, at),
            // The type that `va_arg` takes becomes an operand of `sizeof`.
            (",", _) if self.doubled.contains(&at) => self.put(", sizeof (", at, at),
            _ if self.name(at).is_none() => self.put(word, at, at),
            _ if self.is_type(at) && self.may_be_type(at) => self.put("int", at, at),
            // An unknown word before a type is a macro from a missing header, such as one that exports a function.
            _ if at == 0 && !self.is_type(at) && self.starts_type(1) && !is_qualifier(next) => {
                self.out.drops_first = true;
                at
            }
            _ => self.put("x", at, at),
        }
    }

    /// Whether the name of a type may mean that type here. Members, tags and labels may share it.
    fn may_be_type(&self, at: usize) -> bool {
        let is_label = self.word(at + 1) == ":" && self.class(at + 2) != Some(Class::Number);
        !is_label && !matches!(self.before(at), "." | "->" | "struct" | "union" | "enum" | "goto")
    }

    /// Spells a run of type keywords and qualifiers as `int`, or as nothing if a type's name is to follow.
    fn specifiers(&mut self, at: usize) -> usize {
        let is_specifier = |at: &usize| {
            let word = self.word(*at);
            is_type_keyword(word) || (is_qualifier(word) && (word, self.word(at + 1)) != ("_Atomic", "("))
        };
        let last = (at..).take_while(is_specifier).last().unwrap_or(at);
        let has_storage = (at..=last).any(|at| matches!(self.word(at), "auto" | "register" | "static"));
        let is_first =
            matches!(self.before(at), "" | ";" | "{") || (has_storage && matches!(self.before(at), "(" | "}" | ":"));
        let is_named = self.name(last + 1).is_some() && matches!(self.word(last + 2), ";" | "=" | "," | "[");
        let is_implicit = is_first && (is_named || self.word(last + 1) == "*");
        if is_implicit || (at..=last).any(|at| is_type_keyword(self.word(at))) {
            self.put("int", at, last)
        } else {
            last
        }
    }

    /// Spells a `(`. If it holds a value and could be taken for a cast, as in `(a) - b`, it becomes `(0, a)`.
    fn bracket(&mut self, at: usize) -> usize {
        let close = self.partners[at];
        let before = self.before(at);
        self.put("(", at, at);
        if before == "__builtin_va_arg"
            && let Some(comma) = (at..close).rfind(|at| self.word(*at) == ",")
        {
            self.doubled.extend([comma, close]);
        }
        let follows_name = self.name(at.wrapping_sub(1)).is_some() || is_type_keyword(before);
        let is_value = self.name(at + 1).is_some_and(|name| !self.types.contains(&name));
        let may_be_cast =
            matches!(self.word(close + 1), "+" | "-" | "*" | "&" | "&&" | "(" | "++" | "--") || before == "sizeof";
        // `(T *)` and `(T x)` are types or parameters even if `T` is not known.
        let is_expression =
            self.before(close) != "*" && self.name(at + 2).is_none() && !is_qualifier(self.word(at + 2));
        if !follows_name && is_value && may_be_cast && is_expression {
            self.fill("0", at);
            self.fill(",", at);
        }
        at
    }
}
