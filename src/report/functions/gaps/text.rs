//! Gaps as a compiler words its messages, so that editors can jump to them.

use std::fmt::Write;

use anstyle::Style;

use super::GapReport;
use crate::report::document::{Tone, harmless};
use crate::report::text::{footer, style};

impl GapReport<'_> {
    /// A line in the form `file:line:column: level: …` for each gap, with its reason or its calls below it.
    pub(super) fn to_text(&self, color: bool) -> String {
        let paint = |tone: Tone, text: &str| {
            let style = if color { style(tone) } else { Style::new() };
            format!("{style}{}{style:#}", harmless(text))
        };
        let mut out = String::new();
        for entry in &self.entries {
            let (name, level, _) = entry.kind.facts();
            let (place, label) = (format!("{}:", entry.place()), format!("{level}: {name}:"));
            let _ = write!(
                out,
                "{} {} {}",
                paint(Tone::Strong, &place),
                paint(entry.kind.tone(), &label),
                harmless(&entry.text)
            );
            out.extend(
                entry.subject.map(|it| format!(" {}", paint(Tone::Faint, &format!("[{}]", it.obligation.id())))),
            );
            out.push('\n');
            out.extend(entry.details.iter().map(|detail| format!("    {}\n", harmless(detail))));
        }
        out.extend((!out.is_empty()).then_some('\n'));
        out + &self.summary().join("\n") + "\n\n" + &footer(&self.figures(), &self.settings, color)
    }
}
