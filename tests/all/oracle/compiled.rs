//! One handle takes a random sequence of questions, assumptions and withdrawals. Each answer must be that of a fresh
//! decision with the assumptions in force, and each test must be one by brute force.

use mcdc::{Compiled, Criterion, Decision, ErrorKind, Status, Verdict};
use proptest::prelude::*;
use proptest::sample::Index;

use super::case::{Case, cases, inputs_of, key, replay};
use super::config;
use super::model::{DECLARATIONS, Leaf, all_inputs, leaves};

#[derive(Clone, Debug)]
enum Call {
    Check(Index),
    CheckAll,
    Vector(Vec<Option<bool>>),
    Pairs(Index),
    Assume { fact: Leaf, as_text: bool },
    CheckAssuming(Leaf, Index),
    Withdraw,
}

fn calls() -> impl Strategy<Value = Call> {
    // With few vectors to choose from, the same one comes under different assumptions.
    let vectors = (0..8_u32).prop_map(|bits| (0..3).map(|at| Some(bits >> at & 1 == 1)).collect());
    prop_oneof![
        3 => any::<Index>().prop_map(Call::Check),
        2 => Just(Call::CheckAll),
        2 => vectors.prop_map(Call::Vector),
        2 => prop::collection::vec(any::<Option<bool>>(), 6).prop_map(Call::Vector),
        1 => any::<Index>().prop_map(Call::Pairs),
        3 => (leaves(), any::<bool>()).prop_map(|(fact, as_text)| Call::Assume { fact, as_text }),
        1 => (leaves(), any::<Index>()).prop_map(|(fact, index)| Call::CheckAssuming(fact, index)),
        3 => Just(Call::Withdraw),
    ]
}

fn fresh(case: &Case, facts: &[Leaf]) -> Decision {
    let assumed: String = facts.iter().map(|fact| format!("\nassume {fact}")).collect();
    format!("{DECLARATIONS}{}{assumed}", case.text()).parse().unwrap()
}

fn can_hold(case: &Case, facts: &[Leaf]) -> bool {
    all_inputs().any(|inputs| facts.iter().chain(&case.assumption).all(|fact| fact.value(&inputs) == Some(true)))
}

/// The verdict's status, once its tests are known to keep the facts and its reason to cite no other assumption.
fn status(verdict: &Verdict, facts: &[Leaf], fresh: &Decision) -> Status {
    match verdict {
        Verdict::Feasible(tests) => {
            assert!(tests.iter().all(|test| facts.iter().all(|fact| fact.value(&inputs_of(test)) == Some(true))));
            Status::Feasible
        }
        Verdict::Infeasible(reason) => {
            assert!(reason.assumptions().iter().all(|cited| fresh.assumptions().any(|it| it == cited)), "{reason}");
            Status::Infeasible
        }
        Verdict::Unknown(_) => Status::Unknown,
    }
}

/// Checks the obligation that the index picks, or all of them.
fn check(compiled: &mut Compiled, case: &Case, facts: &[Leaf], pick: Option<&Index>) {
    let (fresh, model) = (fresh(case, facts), case.model());
    let analysis = fresh.analyze(&case.options());
    let (expected, listed) = (analysis.obligations(), compiled.obligations());
    assert!(listed.iter().map(|it| it.id()).eq(expected.iter().map(|it| it.id())));
    for at in (0..listed.len()).filter(|at| pick.is_none_or(|pick| pick.index(listed.len()) == *at)) {
        let (criterion, condition, goal) = (listed[at].criterion(), listed[at].condition(), listed[at].goal());
        let verdict = compiled.check_obligation(at).unwrap();
        assert_eq!(status(&verdict, facts, &fresh), expected[at].status(), "{:?}", expected[at]);
        if let Verdict::Feasible(tests) = &verdict {
            let runs = replay(&model, tests);
            // The model does not know which conditions the further facts couple.
            if facts.is_empty() || criterion != Criterion::UniqueCauseMasking {
                assert!(model.meets(key(&expected[at]), &runs.iter().collect::<Vec<_>>()), "{:?}", expected[at]);
            }
        }
        if expected[at].term().is_none() {
            let once = fresh.check(criterion, condition, goal, &case.options()).unwrap();
            let again = compiled.check(criterion, condition, goal).unwrap();
            assert_eq!([once, again].map(|it| status(&it, facts, &fresh)), [expected[at].status(); 2]);
        }
    }
    assert!(compiled.analyze().obligations().iter().map(|it| it.status()).eq(expected.iter().map(|it| it.status())));
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn a_handle_answers_as_fresh_decisions_do(
        case in cases(Criterion::OF_DECISIONS, 2).prop_filter("constant", |case| case.tree.has_leaf()),
        calls in prop::collection::vec(calls(), 4..16),
    ) {
        let (options, mut facts) = (case.options(), Vec::new());
        let mut compiled = case.decision().compile(&options);
        for call in calls.into_iter().chain([Call::Withdraw, Call::CheckAll]) {
            match call {
                Call::Check(pick) => check(&mut compiled, &case, &facts, Some(&pick)),
                Call::CheckAll => check(&mut compiled, &case, &facts, None),
                Call::Vector(mut vector) => {
                    vector.resize(compiled.conditions().len(), None);
                    let (fresh, verdict) = (fresh(&case, &facts), compiled.check_vector(&vector).unwrap());
                    let expected = fresh.check_vector(&vector, &options).unwrap();
                    assert_eq!(status(&verdict, &facts, &fresh), status(&expected, &facts, &fresh));
                    if let Verdict::Feasible(tests) = verdict {
                        let shown = &replay(&case.model(), &tests)[0].vector;
                        assert!(vector.iter().zip(shown).all(|(asked, shown)| asked.is_none() || asked == shown));
                    }
                }
                Call::Pairs(pick) => {
                    let condition = pick.index(compiled.conditions().len());
                    let both = [compiled.pairs(), fresh(&case, &facts).pairs(&options)];
                    let [counted, expected] = both.map(|pairs| pairs.ok().map(|pairs| pairs.count(condition)));
                    assert_eq!(counted, expected);
                }
                Call::Assume { fact, as_text } => {
                    let assumed = match as_text {
                        true => compiled.assume(&fact.to_string()),
                        false => compiled.assume(&format!("{DECLARATIONS}{fact}").parse::<Decision>().unwrap()),
                    };
                    facts.push(fact);
                    assert_eq!(assumed.is_ok(), can_hold(&case, &facts), "{assumed:?}");
                    if let Err(error) = assumed {
                        assert_eq!(error.diagnostics()[0].kind(), ErrorKind::Contradiction);
                        facts.pop();
                    }
                }
                Call::CheckAssuming(fact, pick) => {
                    let more = [&facts[..], std::slice::from_ref(&fact)].concat();
                    match compiled.assuming(&fact.to_string()) {
                        Ok(mut inner) => check(&mut inner, &case, &more, Some(&pick)),
                        Err(_) => assert!(!can_hold(&case, &more)),
                    }
                }
                Call::Withdraw => assert_eq!(compiled.withdraw(), facts.pop().is_some()),
            }
        }
    }
}
