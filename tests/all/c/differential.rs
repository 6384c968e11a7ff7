//! Generated functions, compiled and run on every small input: nothing that is called impossible happens. The verdicts
//! are judged from the probes in the compiled code, by rules that are written out again here.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::process::Command;

use mcdc::c::{DecisionSite, FunctionAnalysis, SourceFile};
use mcdc::{Criterion, Goal, Options, Premise, Status};

use crate::c::generate::{DECLARATIONS, Generator};
use crate::support::tools;

/// A decision's operators over the probes' numbers.
enum Formula {
    Probe(usize),
    Not(Box<Formula>),
    /// With the value at which the right operand is skipped.
    Join(bool, Box<Formula>, Box<Formula>),
}

impl Formula {
    /// Reads `C(n, …)`, `!F` or `(F op F)`.
    fn read(text: &mut &str) -> Self {
        *text = text.trim_start();
        if let Some(rest) = text.strip_prefix('!') {
            *text = rest;
            return Self::Not(Box::new(Self::read(text)));
        }
        if let Some(rest) = text.strip_prefix('(') {
            *text = rest;
            let (left, skips_at) = (Self::read(text), text.starts_with(" ||"));
            *text = &text[3..];
            let right = Self::read(text);
            *text = &text[1..];
            return Self::Join(skips_at, Box::new(left), Box::new(right));
        }
        let (number, mut depth) = (text[2..text.find(',').unwrap()].parse().unwrap(), 0);
        let closes = |c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ')' && depth == 0
        };
        *text = &text[text.find(closes).unwrap() + 1..];
        Self::Probe(number)
    }

    fn of(decision: &DecisionSite) -> Self {
        let text = decision.decision().text();
        let (mut plain, bracketed) = (text, format!("({text})"));
        let formula = Self::read(&mut plain);
        if plain.is_empty() { formula } else { Self::read(&mut &*bracketed) }
    }

    fn probes(&self) -> Vec<usize> {
        match self {
            Self::Probe(number) => vec![*number],
            Self::Not(inner) => inner.probes(),
            Self::Join(_, left, right) => [left.probes(), right.probes()].concat(),
        }
    }

    /// The outcome, and the probes that decide it.
    fn judge(&self, values: &HashMap<usize, bool>) -> (bool, Vec<usize>) {
        match self {
            Self::Probe(number) => (values[number], vec![*number]),
            Self::Not(inner) => {
                let (outcome, deciding) = inner.judge(values);
                (!outcome, deciding)
            }
            Self::Join(skips_at, left, right) => match left.judge(values) {
                (outcome, deciding) if outcome == *skips_at => (outcome, deciding),
                (_, deciding) => match right.judge(values) {
                    (outcome, own) if outcome == *skips_at => (outcome, own),
                    (outcome, own) => (outcome, [deciding, own].concat()),
                },
            },
        }
    }

    /// The masking and condition goals that a trace meets, as criterion, condition and value.
    fn goals(&self, trace: &[(usize, bool)]) -> HashSet<(Criterion, usize, bool)> {
        let probes = self.probes();
        let own: Vec<_> = trace.iter().filter(|(number, _)| probes.contains(number)).collect();
        let mut goals = HashSet::new();
        for evaluation in own.chunk_by(|_, next| next.0 != probes[0]) {
            let values: HashMap<usize, bool> = evaluation.iter().map(|it| **it).collect();
            let goal =
                |criterion, number| (criterion, probes.iter().position(|it| *it == number).unwrap(), values[&number]);
            goals.extend(values.keys().map(|number| goal(Criterion::Condition, *number)));
            goals.extend(self.judge(&values).1.into_iter().map(|number| goal(Criterion::Masking, number)));
        }
        goals
    }
}

/// The probes that one call has evaluated, with their values.
type Trace = Vec<(usize, bool)>;

/// Gives the number of proofs that the traces could have contradicted.
fn check(analysis: &FunctionAnalysis, traces: &[Trace], source: &str) -> usize {
    let mut proofs = 0;
    for it in analysis.decisions() {
        let (formula, text) = (Formula::of(it.site()), it.site().decision().text());
        let seen: HashSet<_> = traces.iter().flat_map(|trace| formula.goals(trace)).collect();
        for obligation in it.obligations().iter().filter(|it| it.status() == Status::Infeasible) {
            let goal = (obligation.criterion(), obligation.condition().unwrap(), obligation.goal() == Goal::True);
            // The harness wraps what overflows, which a proof may have ruled out and said so.
            let reason = obligation.reason().unwrap();
            let is_excused = reason.premises().iter().any(|it| matches!(it, Premise::NoUndefinedBehaviour));
            assert!(is_excused || !seen.contains(&goal), "{goal:?} of {text} happens, but {reason}\n{source}");
            proofs += usize::from(!is_excused);
        }
    }
    proofs
}

#[test]
fn proofs_agree_with_compiled_code() {
    let Some(compiler) = tools::find("MCDC_CC", "cc") else { return };
    let (folder, seeds) = (tools::scratch(), tools::seeds(45));
    let functions: Vec<String> = seeds.clone().map(Generator::function).collect();
    let file = folder.path().join("functions.c");
    std::fs::write(&file, format!("{DECLARATIONS}{}", functions.concat())).unwrap();
    let unit = SourceFile::new(&file).compiler(Some(compiler.as_ref())).define("C(n, c)=((void)0, c)").parse().unwrap();
    assert_eq!(unit.skipped(), []);
    // Random bit arithmetic can be slow to solve, and a verdict that is unknown claims nothing.
    let options = Options::new().criteria([Criterion::Masking, Criterion::Condition]).effort(0.02).proofs_only(true);
    let analyses: Vec<FunctionAnalysis> = unit.functions().iter().map(|it| it.analyze(&options).unwrap()).collect();

    let mut main = "int probe(int, int);\n#define C(n, c) probe(n, !!(c))\n#include \"functions.c\"\n".to_owned();
    main = main + include_str!("harness.c") + "int main(void) {\n";
    for seed in seeds.clone() {
        writeln!(main, "exhaust({seed}, f{seed});").unwrap();
    }
    std::fs::write(folder.path().join("main.c"), main + "}\n").unwrap();
    let flags = ["-w", "-fwrapv", "-fno-strict-aliasing", "main.c", "-o", "main"];
    assert!(Command::new(compiler).args(flags).current_dir(&folder).status().unwrap().success());
    let output = Command::new(folder.path().join("main")).output().unwrap();
    assert!(output.status.success());

    let mut traces = HashMap::<u64, Vec<Trace>>::new();
    for line in String::from_utf8(output.stdout).unwrap().lines() {
        let mut words = line.split(' ');
        let seed = words.next().unwrap().parse().unwrap();
        let trace = words.map(|word| (word[..word.len() - 1].parse().unwrap(), word.ends_with('T'))).collect();
        traces.entry(seed).or_default().push(trace);
    }
    let cases = seeds.zip(&analyses).zip(&functions);
    let proofs: usize = cases.map(|((seed, analysis), source)| check(analysis, &traces[&seed], source)).sum();
    assert!(functions.len() < 45 || proofs > 20, "{proofs}");
}
