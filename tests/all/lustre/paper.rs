//! Figure 1 and tables XI and XII of Rajan and others, and their experiment on small models.

use std::collections::BTreeSet;

use mcdc::faults::MutantStatus;
use mcdc::program::{Experiment, Program, ProgramFault, Sequence};
use mcdc::{Criterion, Options, Status};

use super::random::Model;
use super::{outputs, parse, sequence};

/// Tests of one step each, written like `TFF FTF`.
fn vectors(text: &str) -> Vec<Sequence> {
    text.split(' ').map(|vector| Sequence::new().step(vector.chars().map(|letter| letter == 'T'))).collect()
}

fn covered(program: &Program, tests: &[Sequence]) -> Vec<bool> {
    program.measure(tests, &Options::new()).unwrap().obligations().map(|it| it.is_covered()).collect()
}

#[test]
fn figure_1_is_covered_by_a_suite_that_misses_the_fault_unless_it_is_inlined() {
    let text = "node n(in_1, in_2, in_3: bool) returns (out_1: bool); var expr_1: bool;
                let expr_1 = in_1 or in_2; out_1 = expr_1 and in_3; tel";
    let (version_1, faulty) = (parse(text), parse(&text.replace(" or ", " and ")));
    let version_2 = version_1.inline().unwrap();
    let (set_1, set_2) = (vectors("TFF FTF FFT TTT"), vectors("TFT FTT FFT TFF"));
    let is_adequate = |program, tests| !covered(program, tests).contains(&false);
    let reveals =
        |tests: &[Sequence]| tests.iter().any(|it| outputs(&version_1, it).unwrap() != outputs(&faulty, it).unwrap());
    assert!(is_adequate(&version_1, &set_1) && !is_adequate(&version_2, &set_1) && !reveals(&set_1));
    assert!(is_adequate(&version_2, &set_2) && reveals(&set_2));
    assert!(reveals(version_2.analyze(&Options::new()).unwrap().tests()));
}

type Formula = fn([bool; 4]) -> bool;

/// The paper counts an obligation once however many conditions ask for it, so each is the set of inputs that meet it.
fn distinct_obligations(program: &Program, tests: Option<&[Sequence]>) -> BTreeSet<Vec<bool>> {
    let by_input: Vec<_> = inputs().map(|input| covered(program, &[Sequence::new().step(input)])).collect();
    let is_counted = tests.map(|tests| covered(program, tests));
    let counted = (0..by_input[0].len()).filter(|at| is_counted.as_ref().is_none_or(|it| it[*at]));
    counted.map(|at| by_input.iter().map(|covered| covered[at]).collect()).collect()
}

fn inputs() -> impl Iterator<Item = [bool; 4]> {
    (0..16).map(|bits| [8, 4, 2, 1].map(|bit| bits & bit != 0))
}

fn tables(formulas: impl IntoIterator<Item = Formula>) -> BTreeSet<Vec<bool>> {
    formulas.into_iter().map(|formula| inputs().map(formula).collect()).collect()
}

#[test]
fn tables_xi_and_xii_have_nine_obligations_outlined_and_six_inlined() {
    let inlined = parse("node n(x, y, z, w: bool) returns (out: bool); let out = (x and y) or (z and w); tel");
    let outlined = inlined.outline();
    let nine: [Formula; 9] = [
        |[x, y, ..]| x && y,
        |[x, y, ..]| !x && y,
        |[x, y, ..]| x && !y,
        |[.., z, w]| z && w,
        |[.., z, w]| !z && w,
        |[.., z, w]| z && !w,
        |[x, y, z, w]| (x && y) && !(z && w),
        |[x, y, z, w]| !(x && y) && (z && w),
        |[x, y, z, w]| !((x && y) || (z && w)),
    ];
    let six: [Formula; 6] = [
        nine[6],
        nine[7],
        |[x, y, z, w]| (!x && y) && !(z && w),
        |[x, y, z, w]| (x && !y) && !(z && w),
        |[x, y, z, w]| !(x && y) && (!z && w),
        |[x, y, z, w]| !(x && y) && (z && !w),
    ];
    assert_eq!((distinct_obligations(&outlined, None), tables(nine).len()), (tables(nine), 9));
    assert_eq!((distinct_obligations(&inlined, None), tables(six).len()), (tables(six), 6));
    let table_xii = vectors("TTTF TFTT FTFT");
    assert_eq!(distinct_obligations(&outlined, Some(&table_xii)), tables(nine));
    assert_eq!(distinct_obligations(&inlined, Some(&table_xii)), tables([six[0], six[1], six[2], six[4]]));
}

#[test]
fn a_trap_is_false_in_just_the_tests_that_meet_its_obligation() {
    use Criterion::{Boundary, Condition, Decision, Masking, MaskingBoundary, Property, Ror};
    let options = Options::new().criteria([Masking, Decision, Condition, Ror, Boundary, MaskingBoundary]);
    let clocked = "type way = enum { A, B, C };
        node f(a: bool; n: int) returns (y: bool); var w: way; let w = if n > 0 then C else A; y = a -> (w <> B and pre a); tel
        node main(a: bool; n: int; c: bool; m: int) returns (y: bool); let y = condact(c, f(a, n), if m <> 0 then 4 div m > 1 else a); tel";
    for seed in 0..12 {
        let mut model = Model::new(seed, 4);
        let program = parse(&if seed < 3 { clocked.to_owned() } else { model.to_string() });
        let (trapped, (test, _)) = (parse(&program.to_lustre_with_traps(&options).unwrap()), model.test(4));
        // With no effort the verdicts are left open, but the coverage is still exact.
        let met = |program: &Program, options: &Options| -> Vec<bool> {
            let analysis = program.measure(std::slice::from_ref(&test), &options.clone().effort(0.0)).unwrap();
            analysis.obligations().filter(|it| it.goal().name() != "pair").map(|it| it.is_covered()).collect()
        };
        assert_eq!(
            met(&program, &options),
            met(&trapped, &Options::new().criteria([Property])),
            "{}",
            program.to_lustre()
        );
    }
}

const LATCH: &str = "node latch(raise, clear: bool; n: subrange [0, 3] of int) returns (on: bool; count: int);
    var rising: bool; let rising = raise and not (false -> pre raise);
    on = not clear and (rising or (false -> pre on)); count = if on and n > 1 then n + 1 else 0; tel";

#[test]
fn mutants_have_the_status_that_their_own_text_has() {
    let (program, tests) = (parse(LATCH), [sequence("T F 2, F F 0")]);
    let mutation = program.mutate(&tests, &Experiment::new().mutants(80), &Options::new()).unwrap();
    let step = |bits: usize| [(bits & 1 == 1).into(), (bits & 2 == 2).into(), mcdc::Value::Int(bits as i128 >> 2 & 3)];
    let all: Vec<_> = (0..256)
        .map(|bits| Sequence::new().step(step(bits & 3)).step(step(bits >> 2)).step(step(bits >> 6 | bits & 12)))
        .collect();
    let (printed, mut checked) = (program.to_lustre(), BTreeSet::new());
    for mutant in mutation.mutants().iter().filter(|it| it.class() != ProgramFault::AssignedVariable) {
        // Where the original text stands once in its equation, the mutant can be made again by editing.
        let start = format!("  {} = ", mutant.variable());
        let Some(body) = printed.lines().find_map(|line| line.strip_prefix(&start)) else { continue };
        if body.matches(mutant.original()).count() != 1 || body.contains(&format!("pre {}", mutant.original())) {
            continue;
        }
        let faulty = parse(&printed.replace(body, &body.replace(mutant.original(), &format!("({})", mutant.text()))));
        let differs = |test: &Sequence| outputs(&faulty, test).ok() != outputs(&program, test).ok();
        assert_eq!(mutant.status() == MutantStatus::Killed, differs(&tests[0]), "{mutant:?}");
        assert!(mutant.killer().is_none_or(differs), "{mutant:?}");
        assert!(mutant.status() != MutantStatus::Equivalent || !all.iter().any(differs), "{mutant:?}");
        checked.insert((mutant.class(), mutant.status().name()));
    }
    assert!(checked.len() >= 12, "{checked:?}");
    assert_eq!(mutation.mutants().iter().map(|it| it.class()).collect::<BTreeSet<_>>().len(), 9);
    assert_eq!(mutation.score().unknown(), 0);
}

#[test]
fn a_value_that_goes_to_the_wrong_variable_changes_both() {
    let program = parse("node n(c: bool) returns (x, y: int); let x = if c then 1 else 2; y = 7; tel");
    let mutate = |watched: &str, steps| {
        let (options, tests) = (Options::new().observe(["x", watched]), [sequence(steps)]);
        let mutation = program.mutate(&tests, &Experiment::new(), &options).unwrap();
        let is_it =
            |it: &&mcdc::program::ProgramMutant| it.class() == ProgramFault::AssignedVariable && it.original() == "1";
        mutation
            .mutants()
            .iter()
            .find(is_it)
            .map(|it| (it.text().to_owned(), it.killed_by().zip(it.killed_at())))
            .unwrap()
    };
    assert_eq!(mutate("y", "F, F, T"), ("0 -> pre x -- and y gets the value".to_owned(), Some((0, 2))));
    assert_eq!(mutate("y", "F, F").1, None);
}

#[test]
fn a_completed_suite_kills_all_that_can_be_killed() {
    let (program, options, experiment) = (parse(LATCH), Options::new(), Experiment::new().mutants(30).seed(3));
    let suite = program.analyze(&options).unwrap();
    assert!(suite.obligations().all(|it| it.status() == Status::Feasible));
    let before = program.mutate(&suite.tests()[..1], &experiment, &options).unwrap().score();
    let completed =
        program.mutate(&suite.tests()[..1], &experiment.clone().complete(true).threads(3), &options).unwrap();
    let again = program.mutate(completed.tests(), &experiment, &options).unwrap().score();
    assert!(before.alive() > completed.tests().len());
    assert_eq!((again, again.killed()), (completed.score(), before.killed() + before.alive()));
}
