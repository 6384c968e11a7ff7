//! Values with the fields, sizes and nesting of a decision's entry in the JSON report.

use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Serialize)]
pub struct Entry {
    name: String,
    text: String,
    location: Option<()>,
    variables: Vec<Variable>,
    assumptions: Vec<String>,
    notes: Vec<String>,
    conditions: Vec<Condition>,
    obligations: Vec<Obligation>,
    tests: Vec<Test>,
    minimum: Minimum,
    findings: Vec<String>,
}

#[derive(Serialize)]
struct Variable {
    name: String,
    r#type: &'static str,
    origin: &'static str,
}

#[derive(Serialize)]
struct Condition {
    id: usize,
    text: String,
}

#[derive(Serialize)]
struct Obligation {
    id: String,
    criterion: Word,
    condition: usize,
    goal: Word,
    status: Word,
    tests: [usize; 1],
}

/// Criteria, goals and verdicts are written as unit variants.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Word {
    Masking,
    True,
    False,
    Feasible,
}

#[derive(Serialize)]
struct Test {
    inputs: BTreeMap<String, i64>,
    unread: Vec<String>,
    conditions: Vec<Option<bool>>,
    outcome: bool,
}

#[derive(Serialize)]
struct Minimum {
    lower_bound: usize,
    proved: bool,
}

/// The masking analysis of `speed0 > 10 && speed1 > 10 && …`, with this many conditions.
pub fn entry(size: usize) -> Entry {
    let names: Vec<String> = (0..size).map(|id| format!("speed{id}")).collect();
    let texts: Vec<String> = names.iter().map(|name| format!("{name} > 10")).collect();
    let obligation = |condition: usize, value: bool| Obligation {
        id: format!("5d1f03a2.masking.{condition}.{value}"),
        criterion: Word::Masking,
        condition,
        goal: if value { Word::True } else { Word::False },
        status: Word::Feasible,
        tests: [if value { size } else { condition }],
    };
    let test = |first_false: usize| Test {
        inputs: names.iter().enumerate().map(|(id, name)| (name.clone(), 11 * i64::from(id < first_false))).collect(),
        unread: names.iter().skip(first_false + 1).cloned().collect(),
        conditions: (0..size).map(|id| (id <= first_false).then_some(id < first_false)).collect(),
        outcome: first_false == size,
    };
    Entry {
        name: "brake".to_owned(),
        text: texts.join(" && "),
        location: None,
        variables: names.iter().map(|it| Variable { name: it.clone(), r#type: "i32", origin: "inferred" }).collect(),
        assumptions: Vec::new(),
        notes: Vec::new(),
        conditions: texts.iter().cloned().enumerate().map(|(id, text)| Condition { id, text }).collect(),
        obligations: (0..size).flat_map(|id| [obligation(id, true), obligation(id, false)]).collect(),
        tests: (0..=size).map(test).collect(),
        minimum: Minimum { lower_bound: size + 1, proved: true },
        findings: Vec::new(),
    }
}
