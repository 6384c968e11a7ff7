use super::*;
use crate::ir::Op;
use crate::{Builder, Connective, Counting, Relation, Syntax, Type};

fn outline(source: Source) -> Vec<String> {
    read(source).iter().map(|decision| format!("{} = {}", decision.name(), tree(decision))).collect()
}

fn source(text: &str) -> Source {
    Source::new().expression(text)
}

#[test]
fn operators_group_as_documented() {
    for (text, expected) in [
        ("a || b && !c", "([a] || ([b] && ![c]))"),
        ("a => b => c <=> d", "(([a] => ([b] => [c])) <=> [d])"),
        ("a ? b : c ? d : e || f", "([a] ? [b] : ([c] ? [d] : ([e] || [f])))"),
        ("a | b ^ c & d", "([a] | ([b] ^ ([c] & [d])))"),
        ("not a and b or c xor d", "((![a] && [b]) || ([c] ^ [d]))"),
        ("¬$a ∧ x ≤ −3 ∨ b ⊕ c → d", "(((![$a] & [x ≤ -3]) | ([b] ^ [c])) => [d])"),
        ("(a & b) && c", "([a & b] && [c])"),
        ("(x > 1) & b && c", "(([x > 1] & [b]) && [c])"),
        ("(a ^ b) && c", "(([a] ^ [b]) && [c])"),
        ("var a, b: bool; a == b", "[a == b]"),
        ("c ? x : 0", "[c ? x : 0]"),
        ("true && 1 && 2 > 1 || FALSE", "(((true && [1]) && [2 > 1]) || false)"),
        ("in && var || let", "(([in] && [var]) || [let])"),
        ("((x /* low */ >\n 1 // c\n)) &&\r\n b \\\n || (c)", "(([x > 1] && [b]) || [c])"),
        ("\u{feff}a\u{a0}\n  && b # if the door\n#included", "([a] && [b])"),
    ] {
        assert_eq!(tree(&one(text)), expected, "{text}");
    }
    assert_eq!(outline(source("A.B + !C & D").syntax(Syntax::Algebra)), ["d1 = (([A] & [B]) | (![C] & [D]))"]);
}

#[test]
fn lets_and_inner_operators_make_decisions() {
    let text = "let e = a || b; let n = x + 1; decision d1 = e && n > 2; ((p && q) ? 1 : 2) > f(!r, (s || t) == u)";
    assert_eq!(
        outline(source(text)),
        [
            "e = ([a] || [b])",
            "d1 = ([e] && [n > 2])",
            "d2 = [((p && q) ? 1 : 2) > f(!r, (s || t) == u)]",
            "d2.1 = ([p] && [q])",
            "d2.2 = ![r]",
            "d2.3 = ([s] || [t])",
        ]
    );
    assert_eq!(one(text).name(), "d2");
    let named: Vec<_> = read(source(text))[1].0.occurrences.iter().map(|each| each.named).collect();
    assert_eq!(named, [true, false]);
    assert_eq!(outline(source("open(path, READ | WRITE) > 0")).len(), 1);
}

#[test]
fn inlining_substitutes_text_and_tree() {
    let inlined = read(source("e && (n * 2 > 2); let e = a || b; let n = x + 1").inline(true));
    assert_eq!(inlined.len(), 1);
    assert_eq!(inlined[0].text(), "(a || b) && ((x + 1) * 2 > 2)");
    assert_eq!(tree(&inlined[0]), "(([a] || [b]) && [(x + 1) * 2 > 2])");
}

#[test]
fn compilers_count_fewer_operators() {
    assert_eq!(
        outline(source("var a, b: bool; (a & b) || (s ? t && u : !v)").counting(Counting::Compiler)),
        ["d1 = ([a & b] || [s ? t && u : !v])", "d1.1 = [s]", "d1.2 = ([t] && [u])", "d1.3 = ![v]"]
    );
}

#[test]
fn equal_trees_have_equal_terms() {
    let decision = one("const L = 10; x > L && x > 10 && x > 5 + 5 && x && x != 0 && b[i+1] && b[ (i + 1) ]");
    let terms: Vec<_> = decision.0.occurrences.iter().map(|each| each.term).collect();
    let equal: Vec<_> = terms.windows(2).map(|pair| pair[0] == pair[1]).collect();
    assert_eq!(equal, [true, false, false, false, false, true]);
}

#[test]
fn decisions_know_their_lines() {
    let decisions = read(Source::new().file("a", "x\r\n\r\ny").file("b", "\rdecision d =\n z").expression("w"));
    let locations: Vec<_> = decisions.iter().map(Decision::location).collect();
    assert_eq!(locations, [Some(("a", 1)), Some(("a", 3)), Some(("b", 2)), None]);
}

#[test]
fn assumptions_follow_shared_variables() {
    let decision = one("assume y < z; assume w > 0; assume x < y; x > 3");
    assert_eq!(decision.assumptions().collect::<Vec<_>>(), ["y < z", "x < y"]);
    assert_eq!(variables(&decision), "x: i32, y: i32, z: i32");
    assert_eq!(variables(&one("assume f() > 0; f() < 3 || f() > 9")), "f(): i32, f()#2: i32");
}

#[test]
fn reads_through_null_are_undefined() {
    let decision = one("p != NULL && p->len > 3");
    assert_eq!(last(&decision, &[("p", 0), ("p->len", 4)]), None);
    assert_eq!(last(&decision, &[("p", 8), ("p->len", 4)]), Some(true));
    assert!(matches!(decision.0.terms[decision.0.occurrences[1].term].op, Op::Guarded(..)));
    for (text, read) in [
        ("p && (*p).x", "p->x"),
        ("p && buf[p->i] > 0", "buf[p->i]"),
        ("p && f(1, p->x + 1)", "f(1, p->x + 1)"),
        ("p && ((struct s *)p)->x", "((struct s *)p)->x"),
        ("let n = *p + 1; p && n > 0", "*p"),
        ("let q = p; q->x", "q->x"),
    ] {
        assert_eq!(last(&one(text), &[("p", 0), (read, 1)]), None, "{text}");
        assert_eq!(last(&one(text), &[("p", 8), (read, 1)]), Some(true), "{text}");
    }
    let nested = one("p && p->q && p->q->x");
    assert_eq!(last(&nested, &[("p", 8), ("p->q", 0), ("p->q->x", 1)]), None);
    assert_eq!(last(&nested, &[("p", 0), ("p->q", 8), ("p->q->x", 1)]), None);
    for text in ["(p ? p->x : 0) > 1", "let ok = p && p->x > 1; ok"] {
        assert_eq!(last(&one(text), &[("p", 0), ("p->x", 5)]), Some(false), "{text}");
    }
    assert_eq!(variables(&one("p->x > 0 && f(p)")), "p->x: i32, f(p): bool");
}

#[test]
fn the_builder_agrees_with_text() {
    let mut builder = Builder::new(Semantics::new());
    let (x, u) = (builder.variable_in("x", Type::I8, -5..=5), builder.variable("u", Type::U32));
    let three = builder.literal(3, Type::I32);
    let sum = builder.binary(crate::BinaryOperator::Add, x, three);
    let product = builder.binary(crate::BinaryOperator::Multiply, sum, u);
    let less = builder.compare(Relation::Less, product, three);
    let (first, second) = (builder.opaque(7, "a > b"), builder.opaque(9, "a > b"));
    let not = builder.not(first);
    let either = builder.connect(Connective::Or, less, not);
    let root = builder.connect(Connective::And, either, second);
    let implied = builder.connect(Connective::Implies, first, second);
    builder.assume(implied);

    let built = builder.build("d", root).unwrap();
    assert_eq!(built.text(), "((x + 3) * u < 3 || !(a > b)) && (a > b)");
    assert_eq!(variables(&built), "x: i8, u: u32, a > b: bool, a > b#2: bool");
    assert_eq!(built.0.occurrences.iter().map(|each| each.tag).collect::<Vec<_>>(), [None, Some(7), Some(9)]);
    assert_eq!(built.assumptions().len(), 1);
    let (built, parsed) = (builder.build("d", less).unwrap(), one("var x: i8; var u: u32; (x + 3) * u < 3"));
    assert_eq!(format!("{:?}", built.0.terms), format!("{:?}", parsed.0.terms));
}
