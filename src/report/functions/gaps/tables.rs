//! The table of justifications, as CSV and as the heart of a Markdown report.

use super::GapReport;
use super::entries::{Entry, Kind, Subject};
use crate::explain::Premise;
use crate::report::csv;
use crate::report::markdown::{HEADER, code, footer, prose, sentence};

const COLUMNS: [&str; 12] = [
    "id",
    "file",
    "line",
    "column",
    "function",
    "decision",
    "condition",
    "goal",
    "status",
    "reason",
    "rests_on",
    "justification",
];

/// An obligation that is infeasible or accepted, under [`COLUMNS`].
pub(super) type Row = [String; 12];

impl GapReport<'_> {
    /// The table of justifications: a row for each obligation that is infeasible or accepted.
    pub(super) fn to_csv(&self) -> String {
        let rows = [COLUMNS.map(str::to_owned)].into_iter().chain(self.justified());
        // A last column says so if the built-in preprocessor was used.
        let last =
            |is_title| self.settings.preprocessor.map(|name| if is_title { "preprocessor" } else { name }.to_owned());
        let rows = rows.enumerate().map(|(at, row)| row.into_iter().chain(last(at == 0)));
        String::from_utf8(csv::rows(rows)).expect("every cell is a string")
    }

    /// The table of justifications, and then the gaps that are open.
    pub(super) fn to_markdown(&self) -> String {
        let mut out = HEADER.to_owned() + &prose(&self.summary().join(" ")) + "\n\n## Justifications\n\n";
        let line = |[id, file, line, column, _, _, condition, goal, status, reason, _, justification]: Row| {
            let place = code(&format!("{file}:{line}:{column}"));
            let cells = [place, code(&condition), goal, status, sentence(&reason), prose(&justification), code(&id)];
            format!("| {} |\n", cells.map(|cell| cell.replace('|', r"\|")).join(" | "))
        };
        match self.justified().map(line).collect::<String>() {
            rows if rows.is_empty() => out += "No obligation is infeasible or accepted.\n",
            rows => {
                out += &format!(
                    "| place | condition | goal | status | reason | justification | id |\n{}|\n{rows}",
                    "| --- ".repeat(7)
                )
            }
        }
        let open: Vec<&Entry<'_>> = self.entries.iter().filter(|it| !is_justified(it)).collect();
        out.extend((!open.is_empty()).then_some("\n## Gaps\n\n"));
        for entry in open {
            out += &format!("- {} **{}**: {}\n", code(&entry.place()), entry.kind.facts().0, sentence(&entry.text));
            out.extend(entry.details.iter().map(|detail| format!("  - {}\n", sentence(detail))));
        }
        out + "\n" + &footer(&self.figures(), &self.settings)
    }

    pub(super) fn justified(&self) -> impl Iterator<Item = Row> {
        self.entries.iter().filter(|it| is_justified(it)).filter_map(|entry| {
            let Subject { obligation: it, whole, part } = entry.subject?;
            let premises = it.reason().map_or(&[][..], |reason| reason.premises());
            Some([
                it.id(),
                entry.file.to_owned(),
                entry.line.to_string(),
                entry.column?.to_string(),
                entry.function.to_owned(),
                whole.to_owned(),
                part.to_owned(),
                it.goal().to_string(),
                entry.kind.facts().0.to_owned(),
                it.reason().map(ToString::to_string).unwrap_or_default(),
                premises.iter().map(Premise::name).collect::<Vec<_>>().join(" "),
                self.justifications.get(it).unwrap_or_default().to_owned(),
            ])
        })
    }
}

fn is_justified(entry: &Entry<'_>) -> bool {
    matches!(entry.kind, Kind::Infeasible | Kind::Accepted)
}
