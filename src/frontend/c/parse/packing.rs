//! Follows `#pragma pack` and the other pragmas that bear on the layout of records.

use crate::frontend::c::abi::Packing;
use crate::frontend::c::ast::Unit;
use crate::frontend::c::text::Range;

/// How the pragmas start that are known to leave layouts alone.
const HARMLESS: [&str; 10] =
    ["GCC", "STDC", "clang", "endregion", "mark", "message", "once", "region", "warning", "weak"];

/// Each change of the packing, after the position of the next token.
pub(super) struct Pragmas(Vec<(u32, Packing)>);

impl Pragmas {
    pub(super) fn read(unit: &Unit) -> Self {
        let mut pragmas: Vec<&(u32, String)> = unit.text.pragmas.iter().collect();
        pragmas.sort_by_key(|(at, _)| *at);
        let mut changes = Vec::new();
        let mut present = Packing::Natural;
        let mut stack = Vec::new();
        for (at, pragma) in pragmas {
            let words: Vec<&str> = pragma.split([' ', ',', '(', ')']).filter(|it| !it.is_empty()).collect();
            let limit = |word: &str| word.parse().map_or(Packing::Unknown, Packing::at_most);
            present = match words[..] {
                ["pack"] => Packing::Natural,
                ["pack", "push", ref rest @ ..] if rest.len() < 2 => {
                    stack.push(present);
                    rest.first().map_or(present, |word| limit(word))
                }
                ["pack", "pop"] => stack.pop().unwrap_or(Packing::Unknown),
                ["pack", word] => limit(word),
                ["pack" | "align" | "options" | "ms_struct" | "scalar_storage_order", ..]
                | ["clang", "attribute", ..] => Packing::Unknown,
                // A compiler that preprocessed the file also confirms the layouts. Any other may obey any pragma.
                [first, ..] if unit.fallback.is_some() && !HARMLESS.contains(&first) => Packing::Unknown,
                _ => continue,
            };
            changes.push((*at, present));
            // What one pragma has left in doubt, a later one need not settle.
            if present == Packing::Unknown {
                break;
            }
        }
        Self(changes)
    }

    /// The packing of the record that these tokens define. Compilers differ on a change inside it.
    pub(super) fn of(&self, definition: Range) -> Packing {
        let [first, last] =
            [definition.first, definition.last].map(|token| self.0.partition_point(|(at, _)| *at <= token));
        match first.checked_sub(1) {
            _ if first != last => Packing::Unknown,
            Some(latest) => self.0[latest].1,
            None => Packing::Natural,
        }
    }
}
