//! What the crate prints must parse again, and mean the same.
#![no_main]

use mcdc::faults::{Faults, MutantStatus};
use mcdc::rewrite::Judgement;
use mcdc::testing::Expression;
use mcdc::{Criterion, Origin, Source};
use mcdc_fuzz::{Dice, accepted};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, mut dice) = (String::from_utf8_lossy(bytes), Dice::new(bytes));
    let semantics = dice.semantics();
    let Some(tree) = accepted(Expression::parse(&text, semantics)) else { return };
    let printed = format!("{tree:#}");
    // The tree keeps an undefined constant that the text may skip, and the language refuses such a constant.
    let Some(again) = accepted(Expression::parse(&printed, semantics)) else {
        return assert!(tree.ty(semantics).is_err(), "{printed}");
    };
    assert_eq!(again.ty(semantics).ok(), tree.ty(semantics).ok(), "{printed}");

    let (own, options) = (tree.to_string(), dice.options(&[Criterion::Masking]));
    let declared = Source::new().semantics(semantics).file("declared", printed.strip_suffix(&own).unwrap());
    let is_refuted = |other: &str| {
        let rewrite = declared.rewrite(&own, other).unwrap_or_else(|error| panic!("{printed}\n{other}\n{error}"));
        match rewrite.equivalence(&options) {
            Judgement::Holds(_) => Some(false),
            Judgement::Fails(_) => Some(true),
            _ => None,
        }
    };
    assert_ne!(is_refuted(&again.to_string()), Some(true), "{printed}\n{again}");

    // A mutant's text and its term are made apart, so they can check each other.
    let decision = declared.clone().expression(&own).parse().unwrap().swap_remove(0);
    assert!(decision.variables().iter().all(|it| it.origin() == Origin::Declared), "{printed}");
    if own.len() < 100
        && dice.rarely()
        && let Some(mutation) = accepted(decision.mutate(&Faults::new(), &options))
        && !mutation.mutants().is_empty()
    {
        let mutant = dice.pick(&Vec::from_iter(mutation.mutants()));
        if mutant.status() != MutantStatus::Unknown {
            let is_equivalent = mutant.status() == MutantStatus::Equivalent;
            assert_ne!(is_refuted(mutant.text()), Some(is_equivalent), "{printed}\n{}", mutant.text());
        }
    }
});
