//! JSON and JSON Lines: objects that map inputs to values, and our own reports.
//!
//! Values stay slices of the text until they are needed, which keeps every digit of a number and gives each test its
//! line.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::cell::Cell;
use super::header::Layout;
use super::intake::Intake;
use super::problems::Spot;
use crate::error::line_starts;

const FORMS: &str = "write a list of tests such as `[{\"a\": true, \"x\": 3}]`, or one such object on each line";

pub(super) fn read(text: &str, intake: &mut Intake<'_, '_>) {
    let mut reader = Reader { text, intake, offset: 0, spot: Spot { line: 1, test: Some(0) }, layout: None };
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        match value {
            Ok(value) => reader.document(value),
            Err(error) => return reader.intake.problems.fail(format!("this is not valid JSON: {error}"), FORMS),
        }
    }
}

#[derive(Deserialize)]
struct Text<'t>(#[serde(borrow)] Cow<'t, str>);

/// An object's members in order, even those with the same key.
struct Members<'t>(Vec<(Text<'t>, &'t RawValue)>);

impl<'t> Deserialize<'t> for Members<'t> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::with_capacity(16)))
    }
}

impl<'t> Visitor<'t> for Members<'t> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

impl<'t> Members<'t> {
    fn get(&self, key: &str) -> Option<&'t RawValue> {
        self.0.iter().find(|(each, _)| each.0 == key).map(|(_, value)| *value)
    }

    fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| &*key.0)
    }
}

/// The value, if it starts with this character and is a `T`.
fn parse<'t, T: Deserialize<'t>>(value: &'t RawValue, opening: char) -> Option<T> {
    value.get().starts_with(opening).then(|| serde_json::from_str(value.get()).ok()).flatten()
}

fn object(value: &RawValue) -> Option<Members<'_>> {
    parse(value, '{')
}

fn list(value: &RawValue) -> Option<Vec<&RawValue>> {
    parse(value, '[')
}

/// The part of one of our reports that a test stands in.
#[derive(Clone, Copy, Default)]
struct Context<'t> {
    decision: Option<&'t RawValue>,
    /// The tests are rows that were measured: their unread inputs were left out, and their outcomes were not given.
    is_measured: bool,
}

struct Reader<'r, 'i, 'd> {
    text: &'r str,
    intake: &'r mut Intake<'i, 'd>,
    /// Where the last test starts.
    offset: usize,
    spot: Spot,
    /// That of the last test, which the next is likely to share.
    layout: Option<Layout>,
}

impl<'r> Reader<'r, '_, '_> {
    fn document(&mut self, value: &'r RawValue) {
        if let Some(tests) = list(value) {
            return tests.into_iter().for_each(|test| self.test(test, object(test), Context::default()));
        }
        let Some(members) = object(value) else { return self.test(value, None, Context::default()) };
        if self.intake.vocabulary.program_inputs.is_some() {
            if let Some(programs) = members.get("programs").and_then(list) {
                let tests = programs.into_iter().filter_map(|program| object(program)?.get("tests").and_then(list));
                return tests.flatten().for_each(|test| self.test(test, object(test), Context::default()));
            }
            if members.get("steps").and_then(list).is_some() {
                return self.test(value, Some(members), Context::default());
            }
        }
        if let Some(decisions) = members.get("decisions").and_then(list) {
            return decisions.into_iter().for_each(|decision| self.decision(decision));
        }
        // An object around the list of tests, under whatever key.
        let mut lists = members.0.iter().map(|(_, value)| *value).filter(|value| value.get().starts_with('['));
        let only = lists.next().filter(|_| lists.next().is_none());
        let is_test = || members.get("inputs").is_some() || self.intake.vocabulary.score(members.keys()).0 > 0;
        match members.get("tests").and_then(list).or_else(|| only.filter(|_| !is_test()).and_then(list)) {
            Some(tests) => tests.into_iter().for_each(|test| self.test(test, object(test), Context::default())),
            None => self.test(value, Some(members), Context::default()),
        }
    }

    fn decision(&mut self, value: &'r RawValue) {
        let members = object(value).unwrap_or(Members(Vec::new()));
        let Some(tests) = members.get("tests").and_then(list) else {
            return self
                .intake
                .problems
                .fail("a decision of this report has no `tests`", "use a report of `analyze` or `measure`");
        };
        let context = Context { decision: members.get("name"), is_measured: members.get("add").is_some() };
        tests.into_iter().for_each(|test| self.test(test, object(test), context));
    }

    fn test(&mut self, value: &'r RawValue, members: Option<Members<'r>>, context: Context<'r>) {
        let offset = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        self.spot.line += line_starts(&self.text[self.offset..offset]).count();
        (self.offset, self.spot.test) = (offset, self.spot.test.map(|before| before + 1));
        let Some(members) = members else {
            return self.intake.problems.add(
                self.spot,
                None,
                ("a test must be an object".to_owned(), FORMS.to_owned()),
            );
        };
        match members.get("steps").and_then(list).filter(|_| self.intake.vocabulary.program_inputs.is_some()) {
            Some(steps) => self.sequence(&members, steps),
            None => self.row(flatten(members, context)),
        }
    }

    /// A program's test: its steps, each with `inputs` and `outputs` or with the values themselves.
    fn sequence(&mut self, test: &Members<'r>, steps: Vec<&'r RawValue>) {
        let (before, mut start) = (self.intake.steps.len(), test.get("start").and_then(object));
        if steps.is_empty() {
            self.intake.notes.extend(self.spot.test.map(|number| format!("test {number} has no steps")));
        }
        for step in steps {
            let Some(step) = object(step) else {
                return self.intake.problems.add(
                    self.spot,
                    None,
                    ("a step must be an object".to_owned(), String::new()),
                );
            };
            let mut row = flatten(step, Context::default());
            row.0.extend(start.take().into_iter().flat_map(|start| start.0));
            self.row(row);
        }
        if let Some(first) = self.intake.steps.get_mut(before) {
            let name = ["test", "name", "id"].into_iter().find_map(|key| test.get(key)).filter(|it| it.get() != "null");
            let text = |name| parse(name, '"').map_or_else(|| name.get().to_owned(), |it: Text<'_>| it.0.into_owned());
            (first.is_first, first.test) = (true, name.map(text).unwrap_or_default());
        }
    }

    fn row(&mut self, members: Members<'r>) {
        let titles = || members.keys().map(str::trim);
        if !self.layout.as_ref().is_some_and(|layout| layout.titles.iter().map(String::as_str).eq(titles())) {
            self.layout = self.intake.layout(self.spot, titles().map(str::to_owned).collect());
        }
        let strings: Vec<Option<Text<'_>>> = members.0.iter().map(|(_, value)| parse(value, '"')).collect();
        let cells = members.0.iter().zip(&strings).map(|((_, value), string)| match (value.get(), string) {
            (_, Some(string)) => Cell::text(&string.0),
            ("null", _) => Cell::EMPTY,
            (word @ ("true" | "false"), _) => Cell::Text(word),
            (nested, _) if nested.starts_with(['[', '{']) => Cell::Unusable("a list or an object"),
            (number, _) => Cell::Literal(number),
        });
        if let Some(layout) = &self.layout {
            self.intake.row(self.spot, layout, &cells.collect::<Vec<_>>(), true);
        }
    }
}

/// Puts a test that has an `inputs` object into the columns of our own CSV.
fn flatten<'t>(test: Members<'t>, context: Context<'t>) -> Members<'t> {
    let Some(mut inputs) = test.get("inputs").and_then(object) else { return test };
    if context.is_measured {
        let unread: Vec<Text<'_>> = test.get("unread").and_then(|names| parse(names, '[')).unwrap_or_default();
        inputs.0.retain(|(key, _)| !unread.iter().any(|name| name.0 == key.0));
    }
    let column = |title: &'static str, value: Option<&'t RawValue>| value.map(|value| (Text(title.into()), value));
    let decision = column("decision", context.decision.or(test.get("decision")));
    let name = column("test", ["test", "name", "id"].into_iter().find_map(|key| test.get(key)));
    let outcome = test.get("outcome").or(test.get("result")).filter(|_| !context.is_measured);
    let expected = column("expected", test.get("expected").or(outcome));
    inputs.0.extend(test.get("outputs").and_then(object).into_iter().flat_map(|outputs| outputs.0));
    Members(
        decision
            .into_iter()
            .chain(name)
            .chain(column("step", test.get("step")))
            .chain(inputs.0)
            .chain(expected)
            .collect(),
    )
}
