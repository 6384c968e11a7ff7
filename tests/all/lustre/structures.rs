//! Inlining, outlining and printing keep behaviour, and give the paper's figures.

use super::random::Model;
use super::{outputs, parse};

/// The equations, as they are printed.
fn equations(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| line.contains(" = ") && !line.starts_with("type")).collect()
}

#[test]
fn every_structure_of_a_random_model_gives_its_streams() {
    let mut shrunk = 0;
    for seed in 0..200 {
        let mut model = Model::new(seed, 8);
        let program = parse(&model.to_string());
        let (inlined, outlined) = (program.inline().unwrap(), program.outline());
        shrunk += usize::from(equations(&inlined.to_lustre()).len() < equations(&program.to_lustre()).len());
        let structures = [outlined.inline().unwrap(), inlined.outline(), inlined, outlined, program];
        let tests = [(); 3].map(|()| model.test(6));
        for program in structures.iter().flat_map(|it| [it.clone(), parse(&it.to_lustre())]) {
            for (test, expected) in &tests {
                assert_eq!(&outputs(&program, test).unwrap(), expected, "{model}\n{}", program.to_lustre());
            }
        }
    }
    assert!(shrunk > 150, "only {shrunk} models had anything to inline");
}

#[test]
fn an_outlined_equation_has_one_operator_and_no_inlined_condition_has_an_if() {
    let operators =
        ["and", "or", "xor", "=>", "not", "if", "->", "=", "<>", "<", "<=", ">", ">=", "+", "-", "*", "div", "mod"];
    for seed in 0..100 {
        let outlined = parse(&Model::new(seed, 8).to_string()).outline();
        for equation in equations(&outlined.to_lustre()) {
            assert!(equation.split(' ').skip(2).filter(|word| operators.contains(word)).count() <= 1, "{equation}");
        }
        // Outlining takes every `if` out of the conditions, so any that is there now came from inlining.
        for equation in equations(&outlined.inline().unwrap().to_lustre()) {
            let words: Vec<&str> = equation.split([' ', '(']).filter(|it| matches!(*it, "if" | "then")).collect();
            assert!(words.chunks(2).all(|pair| pair == ["if", "then"]), "{equation}");
        }
    }
}

#[test]
fn figure_3_inlines_to_figure_4() {
    let figure_3 = parse(
        "node example(input_1, input_2: bool; input_3: int; input_4: bool) returns (output_1: bool);
         var internal_1, internal_2, internal_3, internal_4, internal_5, internal_6: bool;
         let
           internal_1 = input_1 and input_2;
           internal_2 = input_3 > 100;
           internal_3 = internal_1 or input_4;
           internal_4 = if internal_3 then internal_2 else input_1;
           internal_5 = input_3 > 50;
           internal_6 = if internal_5 then internal_4 else input_2;
           output_1 = internal_6;
         tel",
    );
    let figure_4 = "output_1 = if input_3 > 50 then (if (input_1 and input_2) or input_4 then input_3 > 100 else input_1) \
                    else input_2;";
    let inlined = figure_3.inline().unwrap();
    assert_eq!(equations(&inlined.to_lustre()), [figure_4]);
    assert_eq!(equations(&inlined.outline().to_lustre()).len(), 6);
}

#[test]
fn a_local_stays_under_pre_and_where_its_if_would_enter_a_condition() {
    let program = parse(
        "node n(a, b, c: bool) returns (late, gated: bool); var kept, quiet: bool;
         let kept = a or b; late = false -> pre kept; quiet = if kept then true else false; gated = c and quiet; tel",
    );
    assert_eq!(program.inline().unwrap().to_lustre(), program.to_lustre());
}
