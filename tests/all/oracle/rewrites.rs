//! Equivalence, adequacy and simplification against brute force.

use std::collections::BTreeMap;

use mcdc::faults::{FaultClass, Faults};
use mcdc::rewrite::{Judgement, Rewrite};
use mcdc::{Criterion, Source};
use proptest::prelude::*;

use crate::oracle::faults::{Universe, readable, subsets};
use crate::oracle::model::{DECLARATIONS, Leaf, Run, Tree, trees};
use crate::oracle::reader::Expression;
use crate::oracle::{Case, config, covers, key};

const CRITERIA: &[Criterion] = &[Criterion::Masking, Criterion::UniqueCause, Criterion::Condition, Criterion::Ror];

fn rewrite(case: &Case, other: &str) -> Rewrite {
    let (text, own) = (case.text(), case.tree.to_string());
    let context = format!("{DECLARATIONS}{}", text.strip_suffix(&own).unwrap());
    Source::new().file("context", context).rewrite(own, other).unwrap()
}

/// Swaps the operands of the operators whose bit is set, which keeps the value but not the order of evaluation.
fn swapped(tree: &Tree<Leaf>, bits: &mut u8) -> Tree<Leaf> {
    match tree {
        Tree::Not(inner) => Tree::Not(swapped(inner, bits).into()),
        Tree::Binary(op, left, right) => {
            *bits = bits.rotate_right(1);
            let [left, right] = if *bits & 1 == 1 && *op != "=>" { [right, left] } else { [left, right] };
            Tree::Binary(op, swapped(left, bits).into(), swapped(right, bits).into())
        }
        other => other.clone(),
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn judgements_hold(case in readable(CRITERIA, 1), mut bits in any::<u8>(), stranger in trees(2)) {
        let all = Universe::new(&case);
        for other in [swapped(&case.tree, &mut bits), stranger].map(|tree| tree.to_string()) {
            let (rewrite, killers) = (rewrite(&case, &other), all.killers(&other));
            let mut while_true = killers.clone();
            while_true.retain(|at| all.runs[*at].outcome);
            let options = case.options();
            for (judgement, expected) in [(rewrite.equivalence(&options), killers), (rewrite.implication(&options), while_true)] {
                match judgement {
                    Judgement::Holds(_) => assert!(expected.is_empty(), "{other}"),
                    Judgement::Fails(found) => {
                        let at = all.position(found.test());
                        let value = Expression::read(&other).outcome(&all.inputs[at], all.strict);
                        assert!(expected.contains(&at) && found.undefined().is_some() == value.is_none(), "{other}");
                    }
                    Judgement::Unknown(reason) => panic!("{other}: {reason}"),
                }
            }
        }
    }

    #[test]
    fn an_obligation_is_new_just_if_an_adequate_suite_misses_it(case in readable(CRITERIA, 1), mut bits in any::<u8>()) {
        let other = Case { tree: swapped(&case.tree, &mut bits), ..case.clone() };
        let (all, model) = (Universe::new(&case), other.model());
        let kinds: BTreeMap<_, usize> = (0..all.runs.len()).map(|at| ((&all.runs[at], model.run(&all.inputs[at])), at)).collect();
        prop_assume!(kinds.len() <= 9);
        let kinds: Vec<(usize, Option<Run>)> = kinds.into_iter().map(|((_, run), at)| (at, run)).collect();
        let suites = (0..=kinds.len()).flat_map(|size| subsets(kinds.len(), size));
        let adequate = suites.filter(|suite| all.is_adequate(suite.iter().map(|at| kinds[*at].0)));
        let suites: Vec<Vec<Run>> = adequate.map(|it| it.iter().filter_map(|at| kinds[*at].1.clone()).collect()).collect();

        let adequacy = rewrite(&case, &other.tree.to_string()).adequacy(&case.options());
        let mut expected = crate::oracle::feasible_keys(adequacy.analysis());
        expected.retain(|key| suites.iter().any(|suite| !covers(&model, &[*key], suite)));
        assert_eq!(adequacy.new_obligations().map(key).collect::<Vec<_>>(), expected, "{}", other.tree);
        assert_eq!(adequacy.is_kept(), Some(expected.is_empty()));
    }

    #[test]
    fn a_simplified_decision_is_equivalent_and_has_no_idle_condition(case in readable(CRITERIA, 1)) {
        let (all, decision) = (Universe::new(&case), case.decision());
        let simplification = decision.simplify(&case.options()).unwrap();
        let simpler = simplification.rewrite().rewritten();
        assert!(all.killers(simpler.text()).is_empty(), "{}", simpler.text());
        assert_eq!(simplification.shortfall(), None);
        let count = |decision: &mcdc::Decision| decision.analyze(&mcdc::Options::new()).conditions().len();
        assert_eq!(count(simpler) + simplification.removed().len(), count(&decision));
        let stuck = simpler.mutate(&Faults::new().classes([FaultClass::Stuck]), &case.options()).unwrap();
        for mutant in stuck.mutants() {
            assert!(!all.killers(mutant.text()).is_empty(), "{} could be {}", simpler.text(), mutant.text());
        }
    }
}
