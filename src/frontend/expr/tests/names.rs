use super::*;
use crate::ir::{Notation, NoteKind, Origin, Value};

#[test]
fn undeclared_names_get_types() {
    for (text, expected) in [
        ("a && x > 1 && x", "a: bool, x: i32"),
        ("a == b", "a: i32, b: i32"),
        ("a == TRUE && b == (x < y)", "a: bool, b: bool, x: i32, y: i32"),
        ("var s: u8; var w: i64; x < s && y < s && y < w", "x: u8, s: u8, y: i64, w: i64"),
        ("v * 3.6 > limit", "v: f64, limit: f64"),
        ("var n: i32; n * 0.5 < limit", "n: i32, limit: f64"),
        ("fabs(a - b) < eps", "a: f64, b: f64, eps: f64"),
        ("(f & 1) * 1.5 > 1", "f: i32"),
        ("x > 5000000000 && y & 0x80000000 && z > -2147483648", "x: i64, y: u32, z: i32"),
        ("var w: u64; w >> n", "w: u64, n: i32"),
        ("enum M { Off, On }; m == On && k == m && j + 1 == On", "m: M, k: M, j: i32"),
        ("*p && p + n < end && end - p > m", "p: pointer, *p: bool, n: i32, end: pointer, m: i64"),
        ("var p->len, *q: unsigned char; p->len > *q", "p->len: u8, *q: u8"),
        ("(id_t) -x > 0 && (T) y > (uint8_t) z", "(id_t)-x: i32, (T)y: u8, z: i32"),
        ("(t) -x > 0; type t = u8; (t) -x > (a) - 1", "x: i32, a: u8"),
        ("f(x) > 0 && f(x) < 5 && s.g(x).y", "f(x): i32, f(x)#2: i32, s.g(x).y: bool"),
        ("pure f; f(x) > 0 && f(x) < 5", "f(x): i32"),
        ("let r = f(x); r > 0 && r < 5", "f(x): i32"),
        ("!strcmp(s, \"a;b\") && n < sizeof(int)", "strcmp(s, \"a;b\"): bool, n: u64"),
        ("var a: bool; a & BB", "a: bool, BB: bool"),
        ("x & BIT(3)", "x: i32, BIT(3): i32"),
        ("x & UINT32_C(5)", "x: u32"),
        ("(uint32)*p > 0 && (u_char) *p == 'a'", "(uint32)*p: i32, (u_char)*p: i32"),
        ("(BYTE)-1 == x && (UINT)&y != 0", "(BYTE)-1: i32, x: i32, (UINT)&y: i32"),
        ("(a) - b > (v0) * 2 && (a)&b", "a: i32, b: i32, v0: i32"),
        ("(lo)-(hi) > (v1)*2 && (bits)&ON", "lo: i32, hi: i32, v1: i32, bits: i32, ON: i32 = 1"),
        ("(len)-1 > (INT_MAX)-n && len > 0", "len: i32, n: i32"),
        ("(word)*n > 0; var word: u8", "word: u8, n: u8"),
        ("f(L\"a\") && c == L'a'", "f(L\"a\"): bool, c: i32"),
        ("n < offsetof(struct s, x . y[1])", "n: u64, offsetof(struct s, x.y[1]): u64 = 100"),
        ("AA & BB", "AA: bool, BB: bool"),
        ("ARMED && SPEED > 10 && SPEED < LIMIT", "ARMED: bool, SPEED: i32, LIMIT: i32"),
    ] {
        assert_eq!(variables(&one(text)), expected, "{text}");
    }
}

#[test]
fn macros_get_stand_ins_that_leave_room() {
    for (text, expected) in [
        ("(flags & READY) && n < LIMIT", "flags: i32, READY: i32 = 1, n: i32, LIMIT: i32 = 100"),
        ("flags & (AA | BB)", "flags: i32, AA: i32 = 1, BB: i32 = 2"),
        ("x < BB && x > AA", "x: i32, BB: i32 = 200, AA: i32 = 100"),
        ("x > BB || x < AA", "x: i32, BB: i32 = 200, AA: i32 = 100"),
        ("x > MAX_X || y < MIN_Y", "x: i32, MAX_X: i32 = 200, y: i32, MIN_Y: i32 = 100"),
        ("assume AA > BB; x > AA && y > BB", "x: i32, AA: i32 = 200, y: i32, BB: i32 = 100"),
        ("n > 200 && n < LIMIT", "n: i32, LIMIT: i32 = 300"),
        ("n < 0 && n > FLOOR", "n: i32, FLOOR: i32 = -100"),
        ("var n: u8 in 0..=20; n > LO && n < HI", "n: u8, LO: i32 = 5, HI: i32 = 10"),
        ("var f: f32 in 0..=1; f > LEVEL", "f: f32, LEVEL: f32 = 0.5"),
        ("x & (1 << BIT) && y / SCALE > 1", "x: i32, BIT: i32 = 1, y: i32, SCALE: i32 = 2"),
        ("(x & FIELD) == IDLE", "x: i32, FIELD: i32 = 1, IDLE: i32 = 0"),
        ("n < sizeof buf", "n: u64, sizeof(buf): u64 = 100"),
        ("x == EOF || x == 100", "x: i32, EOF: i32 = 200"),
        ("x == EOF || y == 100", "x: i32, EOF: i32 = 100, y: i32"),
        ("(f & 1) && (f & 1 << 1) && (f & READY)", "f: i32, READY: i32 = 4"),
        ("(f & 2) && (f & 1 << BIT)", "f: i32, BIT: i32 = 2"),
        ("x > LIMIT && x != 100", "x: i32, LIMIT: i32 = 10"),
        ("x > LIMIT || x == 100", "x: i32, LIMIT: i32 = 200"),
        ("x == 5 || (x > LO && x < HI)", "x: i32, LO: i32 = 100, HI: i32 = 200"),
        ("x % PERIOD == 5", "x: i32, PERIOD: i32 = 7"),
        ("(f & MASK) == AA || (f & MASK) == BB", "f: i32, MASK: i32 = 3, AA: i32 = 0, BB: i32 = 1"),
        ("(f & MASK) == 5 && (f & READY)", "f: i32, MASK: i32 = 13, READY: i32 = 2"),
        ("(f & 0x30) == AA || (f & 0x30) == BB", "f: i32, AA: i32 = 0, BB: i32 = 16"),
        ("var a: bool; a == OFF || a == ON", "a: bool, OFF: i32 = 0, ON: i32 = 1"),
        ("var a: bool; a == AA || a != BB", "a: bool, AA: i32 = 1, BB: i32 = 0"),
        ("var a, b: bool; a == UP || a == YES || b == GO", "a: bool, UP: i32 = 0, YES: i32 = 1, b: bool, GO: i32 = 1"),
        ("let top = CAP - 1; x < top", "x: i32, CAP: i32 = 100"),
    ] {
        assert_eq!(variables(&one(text)), expected, "{text}");
    }
}

#[test]
fn a_macro_beside_a_boolean_is_an_integer_under_rusts_rules_too() {
    let decision = with(Arithmetic::Checked, "var a: bool; a == ON");
    assert_eq!(variables(&decision), "a: bool, ON: i32 = 1");
    assert_eq!(last(&decision, &[("a", 1)]), Some(true));
}

#[test]
fn reads_have_the_type_that_is_pointed_to() {
    for (text, expected) in [
        ("var p: u8*; p[0] > 255", "p[0]: u8"),
        ("var p: const char *; *p > 127", "*p: i8"),
        ("var p: u16 *; *(p + 1) > 0", "*(p + 1): u16"),
        ("*(u8 *)q > 0", "*(u8 *)q: u8"),
        ("var p: u8 *; ((float *)p)[i] > 0", "((float *)p)[i]: f32"),
        ("var v: unsigned char **; v[1][0] > 0", "v[1][0]: u8"),
        ("var s->p: P; type P = M *; enum M { Off, On }; *s->p == On", "*s->p: M"),
        ("var p: i16 *; let q = p; *q > 0", "*q: i16"),
        ("var p: u8 *; var *p: u16; *p > 0", "*p: u16"),
    ] {
        let decision = one(text);
        assert!(variables(&decision).ends_with(expected), "{text}: {}", variables(&decision));
        assert_eq!(decision.variables().last().unwrap().origin(), Origin::Declared, "{text}");
    }
    assert_eq!(variables(&one("var p: struct s *; p->n > 0 && *p")), "p: pointer, p->n: i32, *p: bool");
}

#[test]
fn prose_after_a_hash_is_a_comment() {
    let prose = "# if the door is open\n# if RPM is high\n# if 3 fail\n# else we stop\n# define it\n# include b";
    assert_eq!(tree(&one(&format!("a && # endif\n{prose}\nb"))), "([a] && [b])");
}

#[test]
fn declarations_come_in_any_order() {
    let decision = one("x == Mode::Fast; var x: t in Slow..N; type t = i16; const N = Mode.Fast * 2
                        enum Mode { Slow = -1, Idle, Fast = Idle + 4, }; enum Other { Fast }");
    assert_eq!(decision.variables()[0].range(), Some((Value::Int(-1), Value::Int(7))));
    assert_eq!(last(&decision, &[("x", 4)]), Some(true));
    let defined = read(Source::new().expression("DEBUG && x > N").define("DEBUG").define("N=2+1").var("x: u8"));
    assert_eq!(conditions(&defined[0], &[("x", Number::Int(3))]), [Some(true), Some(false)]);
}

#[test]
fn notation_follows_use() {
    let decision = one("var d: char; c >= '0' && (f >> 4 & 3) && d && n >> 1");
    let notations: Vec<_> = decision.variables().iter().map(|variable| variable.0.notation).collect();
    assert_eq!(notations, [Notation::Character, Notation::Mask, Notation::Character, Notation::Decimal]);
}

#[test]
fn likely_mistakes_get_notes() {
    for (text, kind, note) in [
        ("x & 1 << 31", NoteKind::ConstantOverflow, "`1 << 31` overflows `i32`, and is taken to be -2147483648"),
        (
            "var u: u32; var i: i8; u > i",
            NoteKind::SignedToUnsigned,
            "in `u > i`, `i` is converted to unsigned, so a negative value becomes a large one",
        ),
        ("!x > 3", NoteKind::Precedence, "`!x > 3` means `(!x) > 3`"),
        ("x & 1 == 0", NoteKind::Precedence, "`x & 1 == 0` means `x & (1 == 0)`"),
        ("a -> b", NoteKind::Precedence, "`a -> b` reads through a pointer; an implication is written `=>`"),
        (
            "(len)-1 > 0",
            NoteKind::Precedence,
            "`(len)-1` is read as a cast; if `len` is a value, put spaces around the `-`",
        ),
        ("x => 5", NoteKind::OtherNotation, "`x => 5` is an implication; \"at least\" is written `>=`"),
    ] {
        let notes: Vec<_> = one(text).0.notes.iter().map(|note| (note.kind, note.text.clone())).collect();
        assert_eq!(notes, [(kind, note.to_owned())]);
    }
    for text in
        ["var u: u32; var a, b: u8; u > a + b && u > 0", "(!x) > 3", "!a == !b", "(BYTE)-1 > 0", "x == 1 & y == 2"]
    {
        assert_eq!(one(text).0.notes.len(), 0, "{text}");
    }
}
