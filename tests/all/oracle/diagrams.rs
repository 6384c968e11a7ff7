//! Every operation on a BDD against truth tables.

use std::collections::BTreeSet;

use mcdc::bdd::Branch;
use mcdc::{Criterion, Decision, Diagram, Options};
use proptest::prelude::*;

use super::case::{Case, cases};
use super::config;
use super::model::{Model, all_inputs};

/// Row `r` has the value for the assignment in which condition `i` is bit `i` of `r`.
type Table = Vec<bool>;

fn bit(row: usize, id: usize) -> bool {
    row >> id & 1 == 1
}

/// The size of the reduced BDD: at each level, the different subfunctions that depend on its condition.
fn reduced_size(table: &[bool], order: &[usize]) -> usize {
    let row = |place: usize| order.iter().rev().enumerate().map(|(at, id)| (place >> at & 1) << id).sum::<usize>();
    let permuted: Table = (0..table.len()).map(|place| table[row(place)]).collect();
    let depends = |part: &&[bool]| part[..part.len() / 2] != part[part.len() / 2..];
    (0..order.len())
        .map(|level| permuted.chunks(table.len() >> level).filter(depends).collect::<BTreeSet<_>>().len())
        .sum()
}

/// Checks all that can be read from a diagram.
fn check(diagram: &Diagram, table: &[bool]) {
    let (order, nodes) = (diagram.order(), diagram.nodes());
    assert_eq!(
        Vec::from_iter(BTreeSet::from_iter(order.iter().copied())),
        Vec::from_iter(0..table.len().ilog2() as usize)
    );
    assert_eq!([diagram.size(), nodes.len()], [reduced_size(table, order); 2]);
    let level = |index: usize| order.iter().position(|id| *id == nodes[index].condition());
    assert!((0..nodes.len()).map(level).is_sorted());
    assert_eq!(diagram.count().to_u64(), Some(table.iter().filter(|value| **value).count() as u64));
    let paths = [false, true].map(|outcome| Vec::from_iter(diagram.paths(outcome)));
    for (row, &value) in table.iter().enumerate() {
        assert_eq!(diagram.evaluate(|id| bit(row, id)), value);
        let (mut branch, mut path, mut above) = (diagram.root(), vec![None; order.len()], None);
        while let Branch::Node(index) = branch {
            assert!(above < level(index));
            let id = nodes[index].condition();
            (branch, path[id], above) = (nodes[index].branch(bit(row, id)), Some(bit(row, id)), level(index));
        }
        assert_eq!(branch, Branch::Outcome(value));
        let takes = |path: &&Vec<Option<bool>>| path.iter().enumerate().all(|(id, it)| *it != Some(!bit(row, id)));
        assert_eq!(Vec::from_iter(paths[usize::from(value)].iter().filter(takes)), [&path]);
        assert_eq!(paths[usize::from(!value)].iter().find(takes), None);
    }
}

/// Checks a diagram, and each that an operation makes from it.
fn check_operations(diagram: &Diagram, table: &[bool], first: &[usize]) {
    let (options, count) = (Options::new(), diagram.order().len());
    check(diagram, table);
    let reordered = diagram.reorder(first, &options).unwrap();
    check(&reordered, table);
    let named: Vec<usize> = first.iter().copied().filter(|id| *id < count).collect();
    assert!(reordered.order().starts_with(&named));
    assert_eq!(reordered.reorder(diagram.order(), &options).unwrap().nodes(), diagram.nodes());
    let sifted = reordered.sift(&options);
    check(&sifted, table);
    assert!(sifted.size() <= reordered.size());
    // The last number is no condition's.
    for id in 0..=count {
        let fixed = |row: usize, value: bool| table[(row & !(1 << id) | usize::from(value) << id) % table.len()];
        let difference: Table = (0..table.len()).map(|row| fixed(row, false) != fixed(row, true)).collect();
        check(&reordered.difference(id, &options).unwrap(), &difference);
        for value in [false, true] {
            let (restricted, expected) = (sifted.restrict(id, value), (0..table.len()).map(|row| fixed(row, value)));
            let expected: Table = expected.collect();
            check(&restricted, &expected);
            assert_eq!(diagram.is_equivalent(&restricted, &options), Ok(expected == table));
        }
    }
}

fn orders() -> impl Strategy<Value = Vec<usize>> {
    prop::sample::subsequence(Vec::from_iter(0..8), 0..=8).prop_shuffle()
}

/// A DNF with a term for each true row, whose conditions are first mentioned in this order.
fn written(table: &[bool], order: &[usize]) -> Decision {
    let term = |row: usize| {
        let literals = order.iter().map(|id| format!("{}v{id}", if bit(row, *id) { "" } else { "!" }));
        format!(" || ({})", literals.collect::<Vec<_>>().join(" && "))
    };
    let terms: String = (0..table.len()).filter(|row| table[*row]).map(term).collect();
    format!("false{terms}").parse().unwrap()
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn the_structure_and_the_attainable_values_agree_with_brute_force(
        case in cases(&[Criterion::Masking], 1),
        first in orders(),
    ) {
        let (decision, tested) = (case.decision(), case.model());
        let merged: Model = Case { distinct: true, ..case.clone() }.model();
        let ids = || 0..merged.conditions.len();
        let rows = || 0..1_usize << merged.conditions.len();
        let structure: Table = rows().map(|row| merged.outcome(&Vec::from_iter(ids().map(|id| bit(row, id))))).collect();
        check_operations(&decision.diagram(&case.options()).unwrap(), &structure, &first);
        let chosen = decision.diagram_in_order(&first, &case.options()).unwrap();
        check(&chosen, &structure);
        prop_assert!(chosen.order().starts_with(&Vec::from_iter(first.iter().copied().filter(|id| ids().contains(id)))));

        let tests = all_inputs().filter(|inputs| tested.run(inputs).is_some());
        let given: BTreeSet<Vec<_>> = tests.map(|inputs| merged.conditions.iter().map(|it| it.value(&inputs)).collect()).collect();
        let is_attained = |row| given.iter().any(|values| ids().all(|id| values[id] != Some(!bit(row, id))));
        check_operations(&decision.attainable(&case.options()).unwrap(), &Vec::from_iter(rows().map(is_attained)), &first);
    }

    #[test]
    fn any_function_is_known_in_another_decision(
        mut table in prop::collection::vec(any::<bool>(), 64),
        order in Just(Vec::from_iter(0..6)).prop_shuffle(),
        first in orders(),
        changed in 1..64_usize,
    ) {
        table[0] = true;
        let options = Options::new();
        let diagram = written(&table, &[0, 1, 2, 3, 4, 5]).diagram(&options).unwrap();
        check_operations(&diagram, &table, &first);
        prop_assert_eq!(diagram.is_equivalent(&written(&table, &order).diagram(&options).unwrap(), &options), Ok(true));
        table[changed] ^= true;
        prop_assert_eq!(diagram.is_equivalent(&written(&table, &order).diagram(&options).unwrap(), &options), Ok(false));
    }
}

fn diagram(text: &str) -> Diagram {
    text.parse::<Decision>().unwrap().diagram(&Options::new()).unwrap()
}

#[test]
fn conditions_that_only_one_side_has_count_if_they_matter() {
    for (one, other, expected) in [
        ("a", "a || (a && b)", true),
        ("x>3", "x > 3", true),
        ("(x)>3 && a || x>3", "x>3 || (x)>3 && a", true),
        ("a", "b", false),
        ("f() && f()", "f()", false),
    ] {
        for [one, other] in [[one, other], [other, one]] {
            assert_eq!(diagram(one).is_equivalent(&diagram(other), &Options::new()), Ok(expected), "{one}, {other}");
        }
    }
}

#[test]
fn sifting_undoes_an_exponential_order_and_a_budget_stops_one() {
    let good = diagram(&(0..8).map(|at| format!("(a{at} && b{at})")).collect::<Vec<_>>().join(" || "));
    let apart = Vec::from_iter((0..16).step_by(2));
    let bad = good.reorder(&apart, &Options::new()).unwrap();
    assert_eq!((good.size(), bad.size(), bad.sift(&Options::new()).size()), (16, 510, 16));
    assert_eq!(good.reorder(&apart, &Options::new().effort(1e-5)).unwrap_err(), mcdc::Shortfall::Nodes);
    assert_eq!(bad.sift(&Options::new().effort(0.0)).size(), 510);
}

#[test]
fn a_cycle_of_comparisons_rules_out_just_one_assignment() {
    let links = (0..16).map(|at| format!("x{at} < x{}", (at + 1) % 16)).collect::<Vec<_>>();
    let attainable = links.join(" || ").parse::<Decision>().unwrap().attainable(&Options::new()).unwrap();
    assert_eq!(Vec::from_iter(attainable.paths(false)), [[Some(true); 16]]);
}

#[test]
fn a_deep_diagram_takes_no_stack() {
    let chain = diagram(&(0..1_000).map(|at| format!("b{at}")).collect::<Vec<_>>().join(" || "));
    let ask = move || {
        let options = Options::new();
        assert_eq!(chain.count().to_string().len(), 302);
        assert_eq!(chain.paths(false).count(), 1);
        assert_eq!(chain.difference(999, &options).unwrap().count().to_u64(), Some(2));
        assert_eq!(chain.is_equivalent(&chain.reorder(&[999], &options).unwrap(), &options), Ok(true));
    };
    std::thread::Builder::new().stack_size(64 * 1024).spawn(ask).unwrap().join().unwrap();
}
