//! The gaps in a compiler's coverage as SARIF 2.1.0, which code review tools show beside the code.

use std::path::Path;

use serde_json::{Value, json};

use crate::analysis::measure::Justifications;
use crate::report::content::gaps::message::{Message, MessageKind};
use crate::report::content::gaps::report::GapReport;

/// A log with a rule for each kind of message, and a result for each message. Accepted gaps are suppressed.
pub(crate) fn log(report: &GapReport<'_>) -> String {
    let rules = MessageKind::ALL.map(|kind| {
        json!({
            "id": kind.name(),
            "shortDescription": {"text": kind.meaning()},
            "defaultConfiguration": {"level": kind.level()},
        })
    });
    let results: Vec<Value> = report.messages.iter().map(|message| result(message, report.justifications)).collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "mcdc", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": results,
            "properties": {"options": report.settings, "coverage": report.coverage(), "notes": report.matching.notes()},
        }],
    });
    format!("{log:#}\n")
}

fn result(message: &Message<'_>, justifications: &Justifications) -> Value {
    let lines: Vec<String> = [&message.text].into_iter().chain(&message.details).map(|line| escape(line)).collect();
    let mut result = json!({
        "ruleId": message.kind.name(),
        "level": message.kind.level(),
        "message": {"text": lines.join("\n")},
        "locations": [{
            "physicalLocation": {"artifactLocation": {"uri": uri(message.file)}, "region": region(message)},
            "logicalLocations": [{"name": message.function, "kind": "function"}],
        }],
    });
    if let Some(gap) = message.gap {
        result["partialFingerprints"] = json!({"obligation/v1": gap.obligation.id()});
        if let Some(text) = justifications.get(gap.obligation) {
            result["suppressions"] = json!([{"kind": "external", "justification": text}]);
        }
    }
    result
}

/// In a SARIF message, square brackets would make a link, and braces a placeholder.
fn escape(text: &str) -> String {
    text.replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")
}

fn region(message: &Message<'_>) -> Value {
    // Compilers count columns in bytes, and the log counts them in characters.
    let in_characters = |line, column: usize| {
        let before = message.listing.and_then(|it| it.line(line)?.get(..column.checked_sub(1)?));
        before.and_then(|bytes| str::from_utf8(bytes).ok()).map_or(column, |text| text.chars().count() + 1).max(1)
    };
    let mut region = json!({"startLine": message.line.max(1)});
    if let Some(column) = message.column {
        region["startColumn"] = in_characters(message.line, column).into();
    }
    if let Some((line, column)) = message.end {
        region["endLine"] = line.into();
        region["endColumn"] = in_characters(line, column).into();
    }
    region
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
