//! Cases that must be settled, and the witnesses that a reader expects.

use super::*;
use crate::ir::ArithOp::{Add, BitAnd, Div, Mul, Rem, Sub};
use crate::solver::{Cancel, Shortfall};

fn above(key: Key) -> [KeyRange; 1] {
    [KeyRange::at_least(key + 1)]
}

fn below(key: Key) -> [KeyRange; 1] {
    [KeyRange::at_most(key - 1)]
}

fn at(key: Key) -> [KeyRange; 1] {
    [KeyRange::point(key)]
}

fn other_than(key: Key) -> [KeyRange; 2] {
    [below(key)[0], above(key)[0]]
}

/// The answer to constraints on variables of one sort.
fn solve<const N: usize>(sort: Sort, state: impl FnOnce(&mut Case, [TermId; N])) -> (Answer, Vec<Number>) {
    let mut case = Case::default();
    let variables = [(); N].map(|()| case.variable(sort));
    state(&mut case, variables);
    case.solve_with(&Budget::default())
}

fn ints(values: &[i128]) -> (Answer, Vec<Number>) {
    (Answer::Satisfied, values.iter().map(|&value| Number::Int(value)).collect())
}

fn floats(values: &[f64]) -> (Answer, Vec<Number>) {
    (Answer::Satisfied, values.iter().map(|&value| Number::Float(value)).collect())
}

fn key(value: f64) -> Key {
    Sort::F64.float_key(value)
}

fn with_float(case: &mut Case, left: TermId, op: ArithOp, right: f64) -> TermId {
    let right = case.term(Op::Float(right.to_bits()), Sort::F64);
    case.arith(left, op, right)
}

#[test]
fn integer_witnesses_lie_on_boundaries() {
    assert_eq!(solve(I32, |case, [x]| case.require(x, above(10))), ints(&[11]));
    assert_eq!(solve(I32, |case, [x]| case.require(x, below(11))), ints(&[10]));
    assert_eq!(solve(I32, |case, [x]| [10, 5].into_iter().for_each(|key| case.require(x, above(key)))), ints(&[11]));
    assert_eq!(solve(I32, |case, [x]| case.require(x, other_than(0))), ints(&[1]));
    assert_eq!(solve(I32, |case, [x]| case.require(x, other_than(5))), ints(&[4]));
    assert_eq!(solve(I32, |case, [x, y]| case.require_apart(x, y, below(0))), ints(&[0, 1]));
    let of = |op, operand, keys: &[KeyRange]| {
        solve(I32, |case, [x]| {
            let term = case.with_int(x, op, operand);
            case.require(term, keys.iter().copied());
        })
    };
    assert_eq!(of(BitAnd, 4, &other_than(0)), ints(&[4]));
    assert_eq!(of(Mul, 2, &above(10)), ints(&[6]));
    let difference = |keys: [KeyRange; 1]| {
        solve(I32, |case, [x, y]| {
            let difference = case.arith(x, Sub, y);
            case.require(difference, keys);
        })
    };
    assert_eq!((difference(above(3)), difference(below(4))), (ints(&[4, 0]), ints(&[3, 0])));
}

#[test]
fn witnesses_wrap_only_when_they_must() {
    let less_one = |keys: [KeyRange; 1]| {
        solve(U32, |case, [u]| {
            let term = case.with_int(u, Sub, 1);
            case.require(term, keys);
        })
    };
    assert_eq!((less_one(above(9)), less_one(at(u32::MAX.into()))), (ints(&[11]), ints(&[0])));
}

#[test]
fn float_witnesses_are_short_decimals() {
    let cases = [(0.0, 1.0, -1.0), (0.1, 0.2, 0.0), (-2.5, -2.0, -3.0), (100.0, 101.0, 99.0), (1e300, 2e300, 0.0)];
    for (constant, greater, less) in cases {
        let witness = |keys: [KeyRange; 1]| solve(Sort::F64, |case, [x]| case.require(x, keys));
        assert_eq!(
            (witness(above(key(constant))), witness(below(key(constant)))),
            (floats(&[greater]), floats(&[less]))
        );
        assert_eq!(witness(above(key(constant) - 1)), floats(&[constant]));
        assert_eq!(witness(below(key(constant) + 1)), floats(&[constant]));
    }
    assert_eq!(solve(Sort::F64, |case, [x, y]| case.require_apart(x, y, below(0))), floats(&[0.0, 1.0]));
    let speed = solve(Sort::F64, |case, [v]| {
        let scaled = with_float(case, v, Mul, 3.6);
        case.require(scaled, above(key(100.0)));
    });
    assert_eq!(speed, floats(&[28.0]));
}

#[test]
fn readings_show_masks_and_definedness() {
    let mut case = Case::default();
    let (x, small) = (case.variable(I32), case.variable_in(I32, KeyRange::new(1, 9).into()));
    let points = |keys: &[Key]| keys.iter().copied().map(KeyRange::point).collect();
    let expected: [(TermId, KeySet); 5] = [
        (case.with_int(x, BitAnd, 6), points(&[0, 2, 4, 6])),
        (case.with_int(x, Rem, 1), points(&[0])),
        (case.arith(x, BitAnd, x), I32.ordered_keys().into()),
        (case.arith(x, Div, small), I32.ordered_keys().into()),
        (case.arith(small, Div, x), [KeyRange::new(-9, 9), KeyRange::UNDEFINED].into_iter().collect()),
    ];
    let budget = Budget::default();
    let mut theory = Theory::new(case.terms(), case.domains.clone(), &budget);
    for (term, keys) in expected {
        assert_eq!(theory.quantity_values(Quantity::of(term)), keys);
    }
    assert_eq!(theory.default_value(VarId::new(1)), Number::Int(1));
}

#[test]
fn residues_and_multiples_are_refuted_with_minimal_cores() {
    for sort in [I32, U32, I64, U64] {
        let leap_year = solve(sort, |case, [x]| {
            for (modulus, keys) in [(4, &at(0)[..]), (400, &at(0)), (7, &at(1)), (100, &other_than(0))] {
                let rest = case.with_int(x, Rem, modulus);
                case.require(rest, keys.iter().copied());
            }
        });
        assert_eq!(leap_year.0, Answer::Refuted(vec![1, 3]));
        let quotients = solve(sort, |case, [x, y]| {
            let (tenth, third) = (case.with_int(x, Div, 10), case.with_int(y, Div, 3));
            case.require_apart(tenth, third, at(0));
            case.require(y, above(2));
            case.require_apart(x, y, below(0));
        });
        assert_eq!(quotients.0, Answer::Refuted(vec![0, 1, 2]));
    }
    let multiples = solve(I64, |case, [x, y]| {
        let (left, right) = (case.with_int(x, Mul, 3), case.with_int(y, Mul, 3));
        case.require_apart(left, right, at(1));
    });
    assert_eq!(multiples.0, Answer::Refuted(vec![0]));
}

fn cycle<const N: usize>(sort: Sort, left_out: Option<usize>) -> Answer {
    let links = (0..N).filter(|&link| Some(link) != left_out);
    solve(sort, |case, v: [TermId; N]| links.for_each(|link| case.require_apart(v[link], v[(link + 1) % N], below(0))))
        .0
}

#[test]
fn cycles_are_refuted_and_chains_are_not() {
    for sort in [I64, U64, Sort::F64] {
        assert_eq!(cycle::<16>(sort, None), Answer::Refuted((0..16).collect()));
        (0..16).for_each(|link| assert_eq!(cycle::<16>(sort, Some(link)), Answer::Satisfied));
    }
    assert_eq!(cycle::<300>(I64, None), Answer::Refuted((0..300).collect()));
    let sums = solve(I64, |case, v: [TermId; 8]| {
        for link in 0..8 {
            let sum = case.arith(v[link], Add, v[(link + 1) % 8]);
            case.require_apart(sum, v[(link + 2) % 8], below(0));
            case.require(v[link], above(0));
        }
    });
    assert!(matches!(sums.0, Answer::Refuted(_)));
}

#[test]
fn float_arithmetic_follows_ieee_and_not_the_reals() {
    for step in -3..=3 {
        let distance = solve(Sort::F64, |case, [a, b]| {
            let difference = case.arith(a, Sub, b);
            let distance = case.term(Op::Abs(Overflow::Wrap, difference), Sort::F64);
            case.require(distance, at(key(0.01) + step));
        });
        assert_eq!(distance.0, Answer::Satisfied);
        let target = key(120.0) + step;
        let attained = (-9..9).any(|near| key(Sort::F64.float_of(key(120.0 / 3.6) + near) * 3.6) == target);
        let speed = solve(Sort::F64, |case, [v]| {
            let scaled = with_float(case, v, Mul, 3.6);
            case.require(scaled, at(target));
        });
        assert_eq!(speed.0, if attained { Answer::Satisfied } else { Answer::Refuted(vec![0]) });
    }
    let against_successor = |keys: [KeyRange; 1]| {
        let answer = solve(Sort::F64, |case, [x]| {
            let successor = with_float(case, x, Add, 1.0);
            case.require_apart(successor, x, keys);
        });
        answer.0
    };
    assert_eq!((against_successor(at(0)), against_successor(below(0))), (Answer::Satisfied, Answer::Refuted(vec![0])));
    let (answer, inputs) = solve(Sort::F64, |case, [x]| {
        let one = case.term(Op::Float(1.0_f64.to_bits()), Sort::F64);
        let inverse = case.arith(one, Div, x);
        case.require(x, at(0));
        case.require(inverse, below(0));
    });
    assert_eq!((answer, format!("{inputs:?}")), (Answer::Satisfied, "[Float(-0.0)]".to_owned()));
}

#[test]
fn deep_terms_need_no_stack() {
    let (answer, _) = solve(I64, |case, [x]| {
        let sum = (0..20_000).fold(x, |sum, _| case.with_int(sum, Add, 1));
        case.require(sum, at(5));
    });
    assert_eq!(answer, Answer::Satisfied);
}

#[test]
fn factoring_is_unknown_and_spares_other_groups() {
    let mut case = Case::default();
    let [x, y, z] = [(); 3].map(|()| case.variable(I64));
    let product = case.arith(x, Mul, y);
    case.require(product, at(2_654_435_761 * 3_266_489_917));
    [x, y].into_iter().for_each(|factor| case.require(factor, above(1)));
    let budget = Budget::new(0.02, None, None);
    assert_eq!(case.solve_with(&budget).0, Answer::Unknown(Shortfall::Search));

    let cancel = Cancel::new();
    cancel.cancel();
    assert_eq!(case.solve_with(&Budget::new(1.0, None, Some(cancel))).0, Answer::Unknown(Shortfall::Cancelled));

    let even = case.with_int(z, Mul, 2);
    case.require(even, at(1));
    assert_eq!(case.solve_with(&budget).0, Answer::Refuted(vec![3]));
}
