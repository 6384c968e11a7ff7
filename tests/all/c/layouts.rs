//! Random records and initialisers, for several targets. A proof that rests on a size, an offset or a length stands only
//! if the compiler confirms it, so each one that is withdrawn shows a difference.

use std::ffi::OsStr;
use std::fmt::Write;

use mcdc::{Options, Status};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::c::{built_with, tools};

const CLANG_TARGETS: [&str; 12] = [
    "--target=x86_64-linux-gnu",
    "--target=i686-linux-gnu",
    "--target=armv7m-none-eabi",
    "--target=avr",
    "--target=aarch64-linux-gnu",
    "--target=msp430",
    "--target=riscv32",
    "--target=powerpc64-linux-gnu",
    "--target=x86_64-windows-msvc",
    "--target=arm64-apple-macos",
    "--target=mips-linux-gnu",
    "--target=riscv64 -fpack-struct",
];
const RECORDS: usize = 30;

/// Each with the bits that it has on every target.
const INTEGERS: [(&str, usize); 7] =
    [("char", 8), ("_Bool", 1), ("short", 16), ("unsigned", 16), ("long", 32), ("long long", 64), ("enum e", 8)];
const OTHERS: [&str; 6] = ["float", "double", "long double", "void *", "loose", "__builtin_va_list"];
const PRELUDE: &str = "enum e { E = 1 }; typedef long loose __attribute__((aligned(2)));\n";

struct Generator {
    random: ChaCha8Rng,
    members: usize,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    /// One of the texts in one case of `odds`, and otherwise nothing.
    fn seldom(&mut self, odds: usize, texts: &[&'static str]) -> &'static str {
        if self.below(odds) == 0 { texts[self.below(texts.len())] } else { "" }
    }

    fn attribute(&mut self) -> &'static str {
        self.seldom(
            8,
            &[
                "__attribute__((packed))",
                "__attribute__((aligned(8)))",
                "__attribute__((packed, aligned(sizeof(short))))",
            ],
        )
    }

    fn member(&mut self, depth: usize) -> String {
        self.members += 1;
        let name = format!("m{}", self.members);
        let (integer, bits) = INTEGERS[self.below(INTEGERS.len())];
        let length = self.seldom(4, &["[3]", "[1]", "[2][2]"]);
        match self.below(12) {
            0..=2 => format!(
                "{integer} {name} : {} {};",
                1 + self.below(bits),
                self.seldom(12, &["__attribute__((packed))"])
            ),
            3 => format!("{integer} : {};", self.below(2) * self.below(bits)),
            4 if depth > 0 => format!("{} {name}{length} {};", self.record("", depth - 1), self.attribute()),
            5 if depth > 0 => format!("{};", self.record("", depth - 1)),
            6 | 7 => format!("{} {name}{length} {};", OTHERS[self.below(OTHERS.len())], self.attribute()),
            _ => format!(
                "{} {integer} {name}{length}, n{name} {};",
                self.seldom(12, &["_Alignas(16)"]),
                self.attribute()
            ),
        }
    }

    fn record(&mut self, tag: &str, depth: usize) -> String {
        let keyword = if self.below(5) == 0 { "union" } else { "struct" };
        let members: String = (0..=self.below(5)).map(|_| self.member(depth)).collect();
        self.members += 1;
        let last = format!("char m{};", self.members);
        format!("{keyword} {} {tag} {{ {members} {last} }} {}", self.attribute(), self.attribute())
    }

    /// A record, and a function whose proof needs its size and its alignment.
    fn layout(&mut self, number: usize) -> String {
        let pragma = self.seldom(5, &["#pragma pack(push, 1)\n", "#pragma pack(push, 2)\n", "#pragma pack(push, 4)\n"]);
        let mut text = format!("{pragma}typedef {} r{number};\n", self.record("", 2));
        text += if pragma.is_empty() { "" } else { "#pragma pack(pop)\n" };
        let measure =
            format!("sizeof *p + _Alignof(r{number}) * 1000UL + __builtin_offsetof(r{number}, m{})", self.members);
        text + &format!("int f{number}(r{number} *p, _Bool b) {{ return p && b > {measure} ? 1 : 2; }}\n")
    }

    /// An array that takes its length from a list, and a function whose proof needs that.
    fn list(&mut self, number: usize) -> String {
        // Each type has designators, and an item that fills an element.
        let types: [(&str, &[&str], &str); 4] = [
            ("int T[2][3]", &["", "[1]", "[0][2]"], "{{1}, 2}"),
            (
                "struct { int a; struct { char s[2]; long b; } in[2]; int : 3, c : 4; } T",
                &["", ".in[1]", ".c", ".in[0].b"],
                "{1, \"a\"}",
            ),
            ("struct { union { short a[2]; long b; }; char c; } T", &["", ".b", ".a[1]", ".c"], "{.c = 1}"),
            ("long T", &[""], "{1}"),
        ];
        let (ty, designators, whole) = types[self.below(types.len())];
        let mut text =
            format!("typedef {};\nstatic const t{number} v{number}[] = {{", ty.replace('T', &format!("t{number}")));
        for _ in 0..=self.below(14) {
            match self.below(9) {
                0 => write!(text, "[{}]{} = 1, ", self.below(6), designators[self.below(designators.len())]),
                1 => write!(text, "[E ... {}] = {whole}, ", 1 + self.below(4)),
                2 => write!(text, "{{1}}, "),
                _ => write!(text, "E, "),
            }
            .unwrap();
        }
        text + &format!("}};\nint g{number}(_Bool b) {{ return b > sizeof v{number} / sizeof *v{number} ? 1 : 2; }}\n")
    }
}

/// Gives the number of functions whose proofs are found and confirmed.
fn compare(compiler: &OsStr, flags: &str, seed: u64) -> usize {
    let mut generator = Generator { random: ChaCha8Rng::seed_from_u64(seed), members: 0 };
    let cases: Vec<String> =
        (0..RECORDS).flat_map(|number| [generator.layout(number), generator.list(number)]).collect();
    let (_folder, source) =
        built_with(&format!("{} {flags}", compiler.display()), &(PRELUDE.to_owned() + &cases.concat()));
    let unit = source.parse().unwrap();
    assert_eq!((unit.fallback(), unit.skipped()), (None, &[][..]), "seed {seed}, {flags}");
    let mut proved = 0;
    for (function, case) in unit.functions().iter().zip(&cases) {
        let analysis = function.analyze(&Options::new().effort(0.02)).unwrap();
        let doubts: Vec<_> = analysis.obligations().filter(|it| it.status() != Status::Feasible).collect();
        for (status, reason) in doubts.iter().map(|it| (it.status(), it.reason().unwrap())) {
            assert!(
                status == Status::Infeasible && reason.premises().is_empty(),
                "seed {seed}, {flags}: {reason}\n{case}"
            );
        }
        proved += usize::from(!doubts.is_empty());
    }
    proved
}

fn compare_all(compiler: &OsStr, targets: &[&str], count: u64) {
    let (mut proved, mut all) = (0, 0);
    for seed in tools::seeds(count) {
        proved += compare(compiler, targets[seed as usize % targets.len()], seed);
        all += 2 * RECORDS;
    }
    println!("{proved} of {all} layouts and lengths are known and confirmed");
    assert!(proved > all / 2, "only {proved} of {all} layouts and lengths are known");
}

#[test]
fn layouts_and_lengths_are_those_of_clang() {
    let Some(clang) = tools::find("MCDC_CLANG", "clang-22") else { return };
    compare_all(&clang, &CLANG_TARGETS, 12);
}

#[test]
fn layouts_and_lengths_are_those_of_the_system_compiler() {
    let Some(compiler) = tools::find("MCDC_CC", "cc") else { return };
    let is_x86 = cfg!(target_arch = "x86_64");
    compare_all(&compiler, if is_x86 { &["-m64", "-m32", "-fpack-struct=2", "-fpack-struct"] } else { &["-O1"] }, 8);
}
