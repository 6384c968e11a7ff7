use super::*;
use crate::ir::DataModel;
use Arithmetic::{C, Checked, Exact, Wrapping};

const TYPES: &str = "var b: u8; var c: i8; var i: i32; var u: u32; var l: i64; var w: u64;";

type Case<'a> = (Arithmetic, &'a str, &'a [(&'a str, i128)], Option<bool>);

#[test]
fn each_arithmetic_has_its_rules() {
    let (max, min) = (i32::MAX.into(), i32::MIN.into());
    let cases: &[Case] = &[
        (C, "u - 1 < 10", &[("u", 0)], Some(false)),
        (Exact, "u - 1 < 10", &[("u", 0)], Some(true)),
        (Checked, "u - 1 < 10", &[("u", 0)], None),
        (Wrapping, "u - 1 == 4294967295", &[("u", 0)], Some(true)),
        (C, "b + 1 == 256", &[("b", 255)], Some(true)),
        (Wrapping, "b + 1 == 0", &[("b", 255)], Some(true)),
        (C, "i + 1 > 0", &[("i", max)], None),
        (C, "i < u", &[("i", -1), ("u", 1)], Some(false)),
        (C, "l < u", &[("l", -1), ("u", 1)], Some(true)),
        (Exact, "i < u", &[("i", -1), ("u", 1)], Some(true)),
        (Checked, "i < u", &[("i", -1), ("u", 1)], Some(true)),
        (C, "c == w", &[("c", -1), ("w", u64::MAX.into())], Some(true)),
        (C, "~b == -1", &[("b", 0)], Some(true)),
        (Checked, "(b & ~3) == 252", &[("b", 255)], Some(true)),
        (Checked, "const K = ~3; (K & b) + 0 == 252 && (K & i) == -4", &[("b", 0), ("i", -1)], Some(true)),
        (Checked, "(1 << b | w) > 1 << 40", &[("b", 41), ("w", 0)], Some(true)),
        (Checked, "b << 7 == 128", &[("b", 3)], Some(true)),
        (Checked, "b << i == 0", &[("b", 3), ("i", 8)], None),
        (Wrapping, "b << i == 6", &[("b", 3), ("i", 9)], Some(true)),
        (Checked, "b < 300 && c + -128 == -128i8", &[("b", 0), ("c", 0)], Some(true)),
        (Checked, "i as u8 + 1_u8 == 1", &[("i", 256)], Some(true)),
        (C, "i << 1 < 0", &[("i", -1)], None),
        (Exact, "w << 63 > w", &[("w", u64::MAX.into())], Some(true)),
        (Exact, "(u8)(i + 1) == 0", &[("i", 255)], Some(true)),
        (C, "i % -1 == 0", &[("i", min)], None),
        (C, "abs(i) > 0", &[("i", min)], None),
        (C, "labs(i) > 0", &[("i", min)], Some(true)),
        (C, "abs(u - 5) == 5", &[("u", 0)], Some(true)),
        (C, "min(i, u) == 1", &[("i", -1), ("u", 1)], Some(true)),
        (C, "(b ? i : u) > 0", &[("b", 1), ("i", -1), ("u", 0)], Some(true)),
        (C, "(bool)i + (bool)i == 2", &[("i", 256)], Some(true)),
        (C, "l > -9223372036854775808", &[("l", 0)], Some(true)),
        (C, "l > -9223372036854775808LL", &[("l", i64::MIN.into())], Some(false)),
        (C, "w == 18446744073709551615", &[("w", u64::MAX.into())], Some(true)),
        (C, "b < 9223372036854775808", &[("b", 255)], Some(true)),
        (Exact, "l < 9223372036854775808", &[("l", -1)], Some(true)),
        (C, "var p, q: char *; p - q < 0", &[("p", 1), ("q", 2)], Some(true)),
    ];
    for &(arithmetic, text, inputs, expected) in cases {
        assert_eq!(last(&with(arithmetic, &format!("{TYPES} {text}")), inputs), expected, "{arithmetic:?}: {text}");
    }
}

fn assert_all_true(semantics: Semantics, text: &str) {
    let decision = under(semantics, text);
    for (occurrence, value) in decision.0.occurrences.iter().zip(conditions(&decision, &[])) {
        assert_eq!(value, Some(true), "{}", occurrence.text);
    }
}

#[test]
fn literals_have_the_values_and_types_of_c() {
    assert_all_true(
        Semantics::new(),
        r"010 == 8 && 0b101 == 5 && 1'000 == 1_000 && -1 > 0u && -1L < 0u && -0x80000000 > 0 && -2147483648 < 0
          && 18446744073709551615u == -1 && '\n' == 10 && '\xff' == -1 && '\'' == 39 && '\0' == 0
          && 0.1f != 0.1 && 0.5f == .5 && 1e3 == 1000 && 0x1.8p1 == 3 && 0x1p-1074 > 0 && 0x1p-1075 == 0
          && 0x1.000001p0f == 1 && 0x1.0000010000000000000000000000001p0f > 1 && 0x1.fffffffffffffp1023 == DBL_MAX
          && INT_MIN < 0 && UINT_MAX + 1 == 0 && UINT8_MAX + 1 == 256 && SIZE_MAX == -1 && INT64_MAX > INT32_MAX
          && L'a' == 97 && u'é' == 233 && U'\U0001F600' == 0x1F600 && L'\xff' == 255 && u8'a' == 97 && U'a' - 98 > 0
          && UINT32_C(5) - 6 > 0 && UINT8_C(5) - 6 < 0 && UINT64_C(1) << 40 > 0 && INT64_C(-1) * INT_MIN > 0
          && sizeof(long) == 8 && NAN != NAN && isinf(-INFINITY) && fmin(NAN, 1) == 1 && fmax(1, NAN) == 1",
    );
    assert_all_true(
        Semantics::new().with_data_model(DataModel::Int16).with_signed_char(false),
        r"0xFFFF + 1 == 0 && 65535 + 1 == 65536 && (u16)1 - 2 > 0 && '\xff' == 255 && (char)-1 > 0 && INT_MAX == 32767",
    );
    assert_all_true(Semantics::new().with_data_model(DataModel::Ilp32), "-1L > 0u && sizeof(void *) == 4");
}

#[test]
fn floats_convert_as_each_language_has_it() {
    let at = |decision: Decision, value| conditions(&decision, &[("f", Number::Float(value))])[0];
    assert_eq!(at(one("var f: f32; f == 0.1"), 0.1f32.into()), Some(false));
    assert_eq!(at(with(Checked, "var f: f32; f == 0.1"), 0.1f32.into()), Some(true));
    assert_eq!(at(one("var f: f64; (u8)f == 255"), 300.0), None);
    assert_eq!(at(with(Checked, "var f: f64; f as u8 == 255"), 300.0), Some(true));
    assert_eq!(at(with(Exact, "var f: f64; f * 2 > 1 + 2"), 1.75), Some(true));
}
