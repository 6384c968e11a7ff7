//! Bad input gets a message that says where it is and what to do, and no input causes a panic.

use mcdc::{
    Arithmetic, BinaryOperator, Builder, Counting, Decision, Error, ErrorKind, Semantics, Source, Syntax, Type,
};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

fn file(text: &str) -> Source {
    Source::new().file("f", text)
}

fn under(arithmetic: Arithmetic, text: &str) -> Source {
    file(text).semantics(Semantics::new().with_arithmetic(arithmetic))
}

fn message(source: Source) -> String {
    source.parse().map_or_else(|error| error.to_string(), |_| "no error".to_owned())
}

/// Each case is an input and then its message, with a line of dashes between cases.
#[test]
fn mistakes_are_explained() {
    for case in include_str!("errors.txt").split("-----\n") {
        let (input, expected) = case.split_once("\n==>\n").unwrap();
        assert_eq!(message(file(input)), expected.trim_end(), "for {input}");
    }
}

#[test]
fn rust_arithmetic_asks_for_casts() {
    let checked = |text| message(under(Arithmetic::Checked, text));
    assert_eq!(
        checked("var a: u8; var b: u32; a + b > 1"),
        "f:1:24: `a + b` mixes `u8` and `u32`\n  help: cast one side, as in `x as u32`"
    );
    assert_eq!(checked("var a: u8; a + 300 > 1"), "f:1:16: `300` does not fit `u8`");
    assert_eq!(checked("var a: u8; a > 200 + 100"), "f:1:16: `200 + 100` does not fit `u8`");
}

#[test]
fn arguments_are_named_in_messages() {
    let source = Source::new().var("x u8").assume("").define("N=").expression("x >");
    assert_eq!(
        message(source),
        "<var>:1:3: expected `:` and a type, found `u8`\n  help: for example, `x: u8` or `x, y: i32 in 0..=100`\n\
         <assume>:1:1: expected an expression\n\
         <define>:1:2: expected an expression after `=`\n\
         <expression>:1:3: expected an operand after `>`"
    );
}

#[test]
fn places_count_bytes_lines_and_characters() {
    let error = file("\u{feff}a\r\n¬b ∧ @").parse().unwrap_err();
    let place = error.diagnostics()[0].place().unwrap();
    assert_eq!((place.line(), place.column(), &place.text()[place.span()]), (2, 6, "@"));
}

#[test]
fn a_let_alone_is_not_a_result() {
    assert_eq!("let e = a || b".parse::<Decision>().unwrap_err().diagnostics()[0].kind(), ErrorKind::Empty);
}

#[test]
fn the_builder_reports_when_it_builds() {
    let failure = |make: fn(&mut Builder) -> mcdc::Expr| {
        let mut builder = Builder::new(Semantics::new());
        let root = make(&mut builder);
        builder.build("d", root).unwrap_err().to_string()
    };
    let foreign = "an expression was used with a builder that did not make it";
    assert_eq!(failure(|_| Builder::new(Semantics::new()).opaque(1, "a")), foreign);
    assert_eq!(failure(|builder| builder.not(Builder::new(Semantics::new()).opaque(1, "a"))), foreign);
    assert_eq!(failure(|builder| builder.literal(256, Type::U8)), "256 is not a value of `u8`");
    assert_eq!(failure(|builder| builder.variable_in("x", Type::F32, 2.0..=1.0)), "`x` has no value to take");
    let twice = |builder: &mut Builder| [Type::U8, Type::I8].map(|ty| builder.variable("x", ty))[1];
    assert_eq!(failure(twice), "`x` is declared twice, with different types or ranges");
    let by_zero = |builder: &mut Builder| {
        let (x, zero) = (builder.variable("x", Type::U8), builder.literal(0, Type::U8));
        builder.binary(BinaryOperator::Divide, x, zero)
    };
    assert_eq!(failure(by_zero), "`x / 0` divides by zero");
}

#[test]
fn large_input_gives_a_result_or_a_limit() {
    let outcome = |source: Source| {
        source.parse().map(|all| all.len()).map_err(|error| error.diagnostics().last().unwrap().kind())
    };
    let nested = |open: &str, close: &str, depth| file(&format!("{}a{}", open.repeat(depth), close.repeat(depth)));
    let doubling = |op| {
        let lets: String = (0..60).map(|at| format!("let v{} = v{at} {op} v{at}\n", at + 1)).collect();
        lets + "v60"
    };
    let limit = Err(ErrorKind::Limit);
    assert_eq!(outcome(nested("(", ")", 1_000_000)), Ok(1));
    assert_eq!(outcome(nested("(b && ", ")", 4_999)), Ok(1));
    assert_eq!(outcome(nested("(b && ", ")", 5_000)), limit);
    assert_eq!(outcome(nested("!", "", 200_000)), limit);
    assert_eq!(outcome(nested("", " + a", 200_000)), Ok(1));
    assert_eq!(outcome(nested("f(", ")", 65)), limit);
    assert_eq!(outcome(file(&doubling("&&"))), Ok(61));
    assert_eq!(outcome(file(&doubling("&&")).inline(true)), limit);
    assert_eq!(outcome(under(Arithmetic::Exact, &doubling("*"))), limit);
    assert_eq!(outcome(file(&"a b\n".repeat(1_000))), limit);
}

#[test]
fn no_soup_of_tokens_panics() {
    let words: Vec<_> = "a b p AA BB x x 0 1 300 2.5 1e999 0x 'c' '' \"s\" ( ( ( ) ) ) [ ] { } , ; ; \n \n ? : :: . -> .. ..= = \
        ! ~ - + * / % << >> & | ^ && || => <=> < >= == != ++ += ∧ ¬ − é \\ # #if /* */ // ' var let const enum type pure \
        assume decision in as sizeof abs min fmin isnan u8 bool float char unsigned NULL true 128i8 T"
        .split(' ')
        .collect();
    let starts = ["", "", "var x: ", "let a = ", "const AA = ", "enum T { b, ", "var x: u8 in ", "assume ", "x > "];
    let arithmetics = [Arithmetic::C, Arithmetic::Exact, Arithmetic::Checked, Arithmetic::Wrapping];
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut below = |count: usize| random.next_u32() as usize % count;
    let mut accepted = 0;
    for _ in 0..ROUNDS {
        let mut text = String::new();
        for _ in 0..=below(3) {
            text += starts[below(starts.len())];
            if below(2) == 0 {
                (0..below(7)).for_each(|_| text.extend([words[below(words.len())], ["", " "][below(2)]]));
            } else {
                text += &expression(&mut below, 3);
            }
            text += "\n";
        }
        let source = under(arithmetics[below(4)], &text)
            .inline(below(2) == 0)
            .counting([Counting::Standard, Counting::Compiler][below(2)])
            .syntax([Syntax::C, Syntax::C, Syntax::Algebra][below(3)]);
        match source.parse() {
            Ok(_) => accepted += 1,
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
    assert!(accepted > ROUNDS / 20, "only {accepted} inputs got past the parser");
}

const ROUNDS: usize = 20_000;

fn expression(below: &mut impl FnMut(usize) -> usize, depth: usize) -> String {
    let atoms =
        ["a", "b", "x", "p", "AA", "BB", "0", "1", "300", "2.5", "'c'", "NULL", "true", "p->x", "sizeof(x)", "~0ull"];
    let forms = "_ && _,_ || _,_ => _,_ < _,_ >= _,_ == _,_ + _,_ - _,_ * _,_ / _,_ % _,_ << _,_ & _,_ ^ _,_ ? _ : _,!_,-_,~_,\
        +_,*_,(u8)_,(bool)_,(float)_,(T)_,_[_],f(_),abs(_),isnan(_),fabsf(_),sizeof _";
    if depth == 0 || below(4) == 0 {
        return atoms[below(atoms.len())].to_owned();
    }
    let form = forms.split(',').nth(below(forms.split(',').count())).unwrap();
    let filled: String = form.chars().map(|c| if c == '_' { expression(below, depth - 1) } else { c.into() }).collect();
    format!("({filled})")
}

#[test]
fn public_types_cross_threads() {
    fn check<T: Send + Sync>() {}
    check::<(Source, Builder, Decision, Error)>();
}
