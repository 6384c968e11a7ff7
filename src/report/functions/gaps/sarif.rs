//! SARIF 2.1.0, which code review tools show beside the code.

use std::path::Path;

use serde_json::{Value, json};

use super::GapReport;
use super::entries::{Entry, Kind, Subject};

impl GapReport<'_> {
    /// A SARIF 2.1.0 log with a result for each line of the text report. Accepted gaps are suppressed.
    pub(super) fn to_sarif(&self) -> String {
        let rule = |kind: Kind| {
            let (name, level, meaning) = kind.facts();
            json!({"id": name, "shortDescription": {"text": meaning}, "defaultConfiguration": {"level": level}})
        };
        let log = json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {"name": "mcdc", "version": env!("CARGO_PKG_VERSION"), "rules": Kind::ALL.map(rule)}},
                "columnKind": "unicodeCodePoints",
                "results": self.entries.iter().map(|entry| self.result(entry)).collect::<Vec<_>>(),
                "properties": {"options": self.settings, "coverage": self.coverage(), "notes": self.matching.notes()},
            }],
        });
        format!("{log:#}\n")
    }

    fn result(&self, entry: &Entry<'_>) -> Value {
        let in_characters = |line, column: usize| {
            let before = entry.listing.and_then(|it| it.line(line)?.get(..column.checked_sub(1)?));
            before.and_then(|bytes| str::from_utf8(bytes).ok()).map_or(column, |text| text.chars().count() + 1).max(1)
        };
        let mut region = json!({"startLine": entry.line.max(1)});
        entry.column.into_iter().for_each(|column| region["startColumn"] = in_characters(entry.line, column).into());
        if let Some((line, column)) = entry.end {
            (region["endLine"], region["endColumn"]) = (line.into(), in_characters(line, column).into());
        }
        // Square brackets would make a link, and braces a placeholder.
        let lines = [&entry.text].into_iter().chain(&entry.details);
        let text = lines.map(|it| it.replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}"));
        let (name, level, _) = entry.kind.facts();
        let mut result = json!({
            "ruleId": name,
            "level": level,
            "message": {"text": text.collect::<Vec<_>>().join("\n")},
            "locations": [{
                "physicalLocation": {"artifactLocation": {"uri": uri(entry.file)}, "region": region},
                "logicalLocations": [{"name": entry.function, "kind": "function"}],
            }],
        });
        if let Some(Subject { obligation, .. }) = entry.subject {
            result["partialFingerprints"] = json!({"obligation/v1": obligation.id()});
            if let Some(text) = self.justifications.get(obligation) {
                result["suppressions"] = json!([{"kind": "external", "justification": text}]);
            }
        }
        result
    }
}

fn uri(file: &str) -> String {
    let encode = |byte: u8| match byte {
        b'\\' => "/".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let path: String = file.bytes().map(encode).collect();
    if Path::new(file).is_absolute() { format!("file:///{}", path.trim_start_matches('/')) } else { path }
}
