//! Puts probes round the decisions that a report lists, and judges the report's claims by what the probes print.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

pub fn each<'v>(value: &'v Value, key: &str) -> &'v [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

/// A decision or a switch.
struct Site<'r> {
    function: &'r Value,
    report: &'r Value,
}

/// One way in which a site was evaluated.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Evaluation<'t> {
    test: &'t str,
    /// For a switch, its value.
    outcome: i64,
    /// `0`, `1`, or `-` for a condition that was skipped.
    conditions: &'t [u8],
}

#[derive(Debug, Default)]
pub struct Counts {
    pub confirmed: usize,
    pub infeasible: usize,
}

pub struct Probes<'r>(Vec<Site<'r>>);

impl<'r> Probes<'r> {
    /// For the sites that are written out in the file, and not by a macro.
    pub fn new(report: &'r Value, file: &str) -> Self {
        let is_written = |it: &Value| it["span"].is_null() || it["span"]["expanded"] == false;
        let mut sites = Vec::new();
        for function in each(report, "programs").iter().filter(|it| it["span"]["file"] == file) {
            let all = each(function, "decisions").iter().chain(each(function, "switches"));
            let plain = all.filter(|it| is_written(it) && each(it, "conditions").iter().all(is_written));
            sites.extend(plain.map(|report| Site { function, report }));
        }
        Self(sites)
    }

    /// The code with the macros of `probes.h`. Each switch must start its line.
    pub fn insert(&self, code: &str) -> String {
        let starts: Vec<usize> = [0].into_iter().chain(code.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let number = |it: &Value| it.as_u64().unwrap() as usize;
        let offset = |place: &Value| starts[number(&place[0]) - 1] + number(&place[1]) - 1;
        // At one offset, ends come first. Of the starts, the longest does, and a decision before its only condition.
        let mut edits = BTreeMap::new();
        for (site, Site { report, .. }) in self.0.iter().enumerate() {
            let conditions = each(report, "conditions");
            if report["span"].is_null() {
                let start = starts[number(&report["line"]) - 1];
                assert!(code[start..].starts_with("switch ("));
                edits.insert((start, 1, 0, 0, site), (format!("SWITCH({site}, "), "switch (".len()));
                continue;
            }
            let heads = (0..conditions.len()).map(|at| format!(" CONDITION({site}, {at}, "));
            let whole = (*report, format!(" DECISION({site}, \"{}\", ", "-".repeat(conditions.len())));
            for (at, (part, head)) in [whole].into_iter().chain(conditions.iter().zip(heads)).enumerate() {
                let (start, end) = (offset(&part["span"]["start"]), offset(&part["span"]["end"]));
                edits.insert((start, 1, usize::MAX - end, at, site), (head, 0));
                edits.insert((end, 0, start, at, site), (")".to_owned(), 0));
            }
        }
        let (mut text, mut done) = ("#include \"probes.h\"\n#line 1\n".to_owned(), 0);
        for ((at, ..), (new, replaced)) in edits {
            text.extend([&code[done..at], &new]);
            done = at + replaced;
        }
        text + &code[done..]
    }

    /// What is wrong in the report, given what has happened. Only the driver's trace must show all that is confirmed.
    pub fn judge(&self, trace: &str, is_of_driver: bool, counts: &mut Counts) -> Vec<String> {
        let mut seen: Vec<BTreeSet<Evaluation<'_>>> = self.0.iter().map(|_| BTreeSet::new()).collect();
        for line in trace.lines() {
            let [test, site, outcome, conditions] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
            let evaluation = Evaluation { test, outcome: outcome.parse().unwrap(), conditions: conditions.as_bytes() };
            seen[site.parse::<usize>().unwrap()].insert(evaluation);
        }
        let mut wrong = Vec::new();
        for (site, seen) in self.0.iter().zip(&seen) {
            for obligation in each(site.report, "obligations") {
                let name = |number: &Value| {
                    format!("test_{}_{}", site.function["name"].as_str().unwrap(), number.as_u64().unwrap() + 1)
                };
                let tests: Vec<String> = each(obligation, "tests").iter().map(name).collect();
                let is_wrong = if obligation["status"] == "infeasible" {
                    counts.infeasible += usize::from(is_of_driver);
                    site.is_met(obligation, seen.iter().collect())
                } else if obligation["confirmed"] == true && is_of_driver {
                    counts.confirmed += 1;
                    !site.is_met(obligation, seen.iter().filter(|it| tests.iter().any(|own| own == it.test)).collect())
                } else {
                    false
                };
                wrong.extend(is_wrong.then(|| format!("line {}: {obligation}", site.report["line"])));
            }
        }
        wrong
    }
}

impl Site<'_> {
    fn is_met(&self, obligation: &Value, seen: Vec<&Evaluation<'_>>) -> bool {
        let label = |it: &Value| it["text"].as_str()?.strip_prefix("case ").map(|it| it.parse::<i64>().unwrap());
        let labels: Vec<i64> = each(self.report, "obligations").iter().filter_map(label).collect();
        let condition = obligation["condition"].as_u64().unwrap_or(0) as usize;
        let is_true = obligation["goal"] == "true";
        let is_pair = |one: &Evaluation<'_>, other: &Evaluation<'_>| {
            let differ = |at: &usize| matches!(&[one.conditions[*at], other.conditions[*at]], b"01" | b"10");
            one.outcome != other.outcome && (0..one.conditions.len()).filter(differ).eq([condition])
        };
        seen.iter().any(|it| match obligation["criterion"].as_str().unwrap() {
            "switch" => label(obligation).map_or(!labels.contains(&it.outcome), |own| own == it.outcome),
            "decision" => it.outcome == i64::from(is_true),
            "condition" => it.conditions[condition] == b'0' + u8::from(is_true),
            "unique-cause" => seen.iter().any(|other| is_pair(it, other)),
            other => panic!("{other}"),
        })
    }
}
