//! Bad models get an error at their line.

use mcdc::program::Lustre;

fn error(text: &str) -> String {
    Lustre::new("m.lus", text).parse().map(|_| "no error".to_owned()).unwrap_or_else(|error| error.to_string())
}

#[test]
fn mistakes_in_an_equation() {
    let cases = [
        ("y = a and;", "3:10: expected an expression, found `;`"),
        ("y = a", "4:1: expected `;`, found `tel`\n  m.lus:3:5: the statement may end here"),
        ("y = a && a;", "3:7: `&&` is not Lustre\n  help: write `and`"),
        ("y = a AND a;", "3:7: expected `;`, found `AND`\n  help: keywords are in lower case: `and`"),
        ("y = if a then a;", "3:16: expected `else`, found `;`"),
        ("y = a when a;", "3:7: clocks are not supported\n  help: call a node under `condact` instead"),
        ("y = current a;", "3:5: clocks are not supported"),
        ("(*@contract guarantee y; *)", "3:1: contracts are not supported"),
        ("(* y = a;", "3:1: this comment is never closed"),
        ("y = b;", "3:5: `b` is not declared"),
        ("y = n;", "3:5: expected `bool`, found `int`"),
        ("y = n > 1.5;", "3:9: expected `int`, found `real`\n  help: write a real as `1.0`"),
        ("y = not n > 1;", "3:9: expected `bool`, found `int`\n  help: `not` binds more tightly"),
        ("y = n / 2 > 1;", "3:5: expected `real`, found `int`\n  help: integers are divided with `div`"),
        ("y = n mod 0 = 1;", "3:11: this divides by zero"),
        ("y = [a, a][2];", "3:12: the array has indexes 0 to 1, but this is 2"),
        ("y = n.x;", "3:5: expected a record, found `int`"),
        ("y = (a, a);", "3:5: expected `bool`, found `(bool, bool)`"),
        ("y = f(a);", "3:5: there is no node called `f`"),
        ("y = condact(a, a, a);", "3:16: the second argument of `condact` must be a call of a node"),
        ("y = top(a, n);", "3:5: the node `top` is recursive"),
        ("y = a; y = a;", "3:8: `y` has two equations\n  m.lus:3:1: the first"),
        ("y = a; a = true;", "3:8: `a` is an input, so it cannot have an equation"),
        ("", "1:36: `y` has no equation"),
        ("y = a -> y;", "3:1: a cycle passes no `pre`: `y` → `y`"),
        ("y = n = 99999999999999999999999999999999999;", "3:9: this number is too large"),
    ];
    for (body, expected) in cases {
        let found = error(&format!("node top(a: bool; n: int) returns (y: bool);\nlet\n{body}\ntel"));
        assert!(found.starts_with(&format!("m.lus:{expected}")), "{body}\n{found}");
    }
}

#[test]
fn mistakes_between_declarations() {
    let main = "\nnode main(x: int) returns (y: int); let y = f(x); tel";
    let f = |body: &str| format!("node f(x: int) returns (y: int); let y = {body}; tel");
    let cases = [
        (f("g(x)") + "\n" + &f("f(x)").replacen('f', "g", 1), "2:42: the node `f` is recursive"),
        (f("x") + "\n" + &f("x"), "2:6: `f` is declared twice"),
        (f("x").replace("x: int", "x, z: int"), "2:45: the arguments of `f` do not fit: expected `(int, int)`"),
        ("const A = B; const B = A;\n".to_owned() + &f("A"), "1:7: `A` is defined by itself"),
        ("type t = struct { a: t };\n".to_owned() + &f("x"), "1:6: `t` is defined by itself"),
        ("type t = subrange [2, 1] of int;\n".to_owned() + &f("x"), "1:10: this subrange is empty"),
        ("type t = int[4000][4000];\n".to_owned() + &f("x"), "1:10: this has over 4096 parts"),
        ("type t = struct { a, b: int };\n".to_owned() + &f("t { a = 1 }.a"), "2:42: the field `b` has no value"),
        ("function f(x: int) returns (y: int);".to_owned(), "1:10: `f` has no body"),
        (f(&"(".repeat(20_000)), "1:20042: expected an expression"),
    ];
    for (text, expected) in cases {
        let found = error(&(text.clone() + main));
        assert!(found.starts_with(&format!("m.lus:{expected}")), "{text}\n{found}");
    }
    assert_eq!(error("-- nothing\n"), "there is no node in m.lus");
    let through_call = f("x") + &main.replace("f(x)", "f(y)");
    assert!(error(&through_call).contains("a cycle passes no `pre`: `f~0.x` → `y` → `f~0.y` → `f~0.x`"));
}

#[test]
fn what_would_explode_is_refused() {
    let node = |n: usize| format!("node f{n}(x: int[64]) returns (y: int[64]); let y = f{0}(f{0}(x)); tel\n", n - 1);
    let calls = "node f0(x: int[64]) returns (y: int[64]); let y = x; tel\n".to_owned();
    assert!(error(&(1..40).map(node).fold(calls, |text, node| text + &node)).contains("over 2000000 operators"));

    let chain = |ty: &str, operator: &str| {
        let names: Vec<String> = (1..=40).map(|n| format!("x{n}")).collect();
        let body: String = (1..=40).map(|n| format!("x{n} = x{0} {operator} x{0};\n", n - 1)).collect();
        format!("node n(x0: {ty}) returns (y: {ty}); var {}: {ty}; let\n{body} y = x40; tel", names.join(", "))
    };
    assert_eq!(error(&chain("int", "*")), "m.lus:10: `x9` is a product of over 256 integers");
    let inlined = |text: String| super::parse(&text).inline().unwrap_err().diagnostics()[0].message().to_owned();
    assert_eq!(
        inlined(chain("bool", "xor")),
        "model.lus:14: inlining into `x13` would take a decision past 5000 conditions"
    );
    assert!(inlined(chain("int", "+")).ends_with("would take the model past 2000000 operators and operands"));
}

#[test]
fn no_prefix_or_omission_of_a_model_panics() {
    let text = "type p = struct { x: int; y: bool[2] }; const K = -2; type e = enum { A, B };
        node f(a: int) returns (b: int; c: e); let b, c = (a -> pre b, A); tel;
        node main(r: p; n: subrange [K, 3] of int) returns (o: p); var u: int; v: e;
        let u, v = condact(r.y[n], f(floor(1.5)), 0, B); o = if v = A then r{x := u} else p { x = 1; y = r.y[n := true] };
        assert n <> 0; --%PROPERTY o = r; tel";
    assert_eq!(error(text), "no error");
    let broken = (0..text.len()).flat_map(|at| [text[..at].to_owned(), format!("{}{}", &text[..at], &text[at + 1..])]);
    assert!(broken.filter(|text| error(text) != "no error").count() > text.len());
}
