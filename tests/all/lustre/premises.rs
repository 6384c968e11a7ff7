//! What the proofs about a model say that they rest on.

use mcdc::{Criterion, Options, Status};

use super::{parse, sequence};

/// The reason why the model's last property is never false.
fn reason(model: &str) -> String {
    let analysis = parse(model).analyze(&Options::new().criteria([Criterion::Property])).unwrap();
    let reasons: Vec<_> = analysis.obligations().map(|it| it.reason().filter(|it| it.shortfall().is_none())).collect();
    reasons.last().unwrap().unwrap().to_string()
}

#[test]
fn a_floor_limits_the_width() {
    // No grid holds both constants, so only floats give a proof.
    let text = reason("node m(x: real) returns (c: int); let c = floor(x); --%PROPERTY x < 1e40 or x < 0.1;\ntel");
    assert!(text.contains("integers that fit in 64 bits"), "{text}");
}

#[test]
fn a_step_in_which_a_property_divides_by_zero_is_no_test() {
    let model = "node m(i: int) returns (c: int); let c = 0; --%PROPERTY 10 div i < 100;\n--%PROPERTY i <> 0;\ntel";
    assert!(reason(model).contains("the ban on undefined behaviour"));
    assert!(parse(model).simulate(&sequence("0")).unwrap_err().to_string().contains("divides by zero"));
}

#[test]
fn an_assertion_is_named() {
    let text = reason("node m(a: bool) returns (c: bool); let c = a; assert a; --%PROPERTY c;\ntel");
    assert!(text.contains("given the assertion `a`"), "{text}");
}

#[test]
fn no_proof_rests_on_a_width_that_a_constant_exceeds() {
    for claim in ["i < K * K", "i > -K * K", "i < K * K * K", "i < K * 2168404344971008"] {
        let model = format!(
            "const K = 4611686018427387904; node m(i: int) returns (p: bool); let p = {claim}; --%PROPERTY p;\ntel"
        );
        let analysis = parse(&model).analyze(&Options::new().criteria([Criterion::Property])).unwrap();
        assert_ne!(analysis.obligations().last().unwrap().status(), Status::Infeasible, "{claim}");
    }
}
