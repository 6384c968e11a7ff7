//! The engine against brute force, on the random decisions of `tests/all/oracle`.
#![no_main]

#[path = "../../tests/all/oracle/case.rs"]
mod case;
#[path = "../../tests/all/oracle/model.rs"]
#[allow(dead_code, reason = "the tests use more of it")]
mod model;
#[path = "../../tests/all/oracle/terms.rs"]
mod terms;

use mcdc::Criterion;
use model::Tree;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

const OPERATORS: [&str; 7] = ["&&", "||", "=>", "&", "|", "^", "<=>"];

/// Brute force doubles with each condition.
const MOST_PARTS: usize = 4;

fn draw<S: Strategy>(strategy: S, bytes: &[u8]) -> S::Value {
    let seed: Vec<u8> = bytes.iter().copied().cycle().take(32).collect();
    let mut runner = TestRunner::new_with_rng(Config::default(), TestRng::from_seed(RngAlgorithm::ChaCha, &seed));
    strategy.new_tree(&mut runner).unwrap().current()
}

// Four bytes draw the options, and each further four a part of the tree, so that a mutation changes one of them.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [options, parts @ ..] = bytes.as_chunks::<4>().0 else { return };
    let parts = parts.iter().take(MOST_PARTS).map(|[join, seed @ ..]| {
        (usize::from(join / 2), draw(model::trees(1 + usize::from(seed[0] % 7).saturating_sub(4)), seed))
    });
    let joined = parts.reduce(|(_, old), (join, new)| {
        let [left, right] = if join % 2 == 0 { [old, new] } else { [new, old] };
        (join, Tree::Binary(OPERATORS[join / 2 % OPERATORS.len()], left.into(), right.into()))
    });
    let Some((_, tree)) = joined.filter(|(_, tree)| tree.has_leaf()) else { return };
    let case = case::Case { tree, ..draw(case::cases(Criterion::OF_DECISIONS, 2), &options[1..]) };
    let effort = [1.0, 1.0, 0.001, 0.000_01][usize::from(options[0] % 4)];
    let analysis = case.decision().analyze(&case.options().effort(effort));
    case::check_analysis(&case, &case.model(), &analysis, effort < 1.0);
});
