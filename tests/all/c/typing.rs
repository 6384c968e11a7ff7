//! Random expressions on scalars, enums and bit-fields, for several targets and versions of C. Each value that we
//! compute must be the one that the compiler folds the function to, and the compiler must confirm each type.

use std::ffi::OsStr;
use std::fmt::Write;
use std::process::Command;

use mcdc::{Options, Status, Value};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::c::{built_with, tools};

const CLANG_TARGETS: [&str; 7] = [
    "--target=msp430",
    "--target=armv7m-none-eabi",
    "--target=x86_64-linux-gnu",
    "--target=avr",
    "--target=riscv32",
    "--target=x86_64-windows-msvc",
    "--target=aarch64-linux-gnu",
];
const STANDARDS: [&str; 5] = ["-std=c89", "-std=c2x", "-std=c99", "-std=gnu17", "-std=c11"];
const FUNCTIONS: usize = 40;

const INTEGERS: [&str; 12] = [
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "_Bool",
];

/// The edges of the integer types, and some small numbers.
const NUMBERS: [u64; 22] = [
    0,
    1,
    2,
    3,
    5,
    7,
    127,
    128,
    255,
    256,
    300,
    32_767,
    32_768,
    40_000,
    65_535,
    65_536,
    2_147_483_647,
    2_147_483_648,
    3_000_000_000,
    4_294_967_295,
    4_294_967_296,
    9_223_372_036_854_775_807,
];

struct Generator {
    random: ChaCha8Rng,
    /// The number of the function, which keeps its tags and enumerators apart from those of the others.
    number: usize,
    /// The objects that the expression has yet to use. Each is used once, so that no order of evaluation is left open.
    objects: Vec<&'static str>,
}

impl Generator {
    fn below(&mut self, count: usize) -> usize {
        self.random.next_u32() as usize % count
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn literal(&mut self) -> String {
        let (value, suffix) = (self.pick(&NUMBERS), self.pick(&["", "", "", "", "u", "l", "UL", "ll", "ull"]));
        match self.below(12) {
            0 => self.pick(&["'a'", r"'\377'", r"'\x80'", r"'\0'"]).to_owned(),
            1 | 2 => format!("{value:#x}{suffix}"),
            3 => format!("0{value:o}{suffix}"),
            4 | 5 => format!("(-{value}{suffix})"),
            _ => format!("{value}{suffix}"),
        }
    }

    fn integer_type(&mut self) -> String {
        if self.below(4) == 0 { format!("enum e{}", self.number) } else { self.pick(&INTEGERS).to_owned() }
    }

    fn enumeration(&mut self) -> String {
        let (number, packed) = (self.number, "__attribute__((packed))");
        let (sign, value) = (self.pick(&["", "", "", "-"]), self.pick(&NUMBERS[..20]));
        let body =
            format!("{{ A{number}, B{number}, C{number} = {sign}{value}{} }}", if value > 32_767 { "ll" } else { "" });
        match self.below(6) {
            0 => format!("enum {packed} e{number} {body};"),
            1 => format!("enum e{number} {body} {packed};"),
            2 => format!("enum {packed} e{number}; enum e{number} {body};"),
            _ => format!("enum e{number} {body};"),
        }
    }

    /// A member that is no wider than its type on any target.
    fn member(&mut self, name: &str) -> String {
        let ty = self.integer_type();
        let widest = match ty.trim_start_matches("unsigned ") {
            "_Bool" => 1,
            "long long" => 64,
            "long" => 32,
            "short" | "int" | "unsigned" => 16,
            _ => 8,
        };
        let width = self.pick(&[1, 2, 3, 7, 8, 15, 16, 17, 31, 32, 33, 64]).min(widest);
        let qualifier = if self.below(8) == 0 { "volatile " } else { "" };
        match self.below(6) {
            0 => format!("{qualifier}{ty} {name};"),
            1 => format!("{qualifier}{ty} {name} : {} + sizeof(char);", width - 1),
            _ => format!("{qualifier}{ty} {name} : {width};"),
        }
    }

    fn object(&mut self) -> Option<&'static str> {
        let at = self.below(self.objects.len().max(1));
        (!self.objects.is_empty()).then(|| self.objects.swap_remove(at))
    }

    fn leaf(&mut self) -> String {
        let number = self.number;
        match self.below(12) {
            0 | 1 => self.literal(),
            2 => format!("{}{number}", self.pick(&["A", "B", "C", "k"])),
            3 => format!("sizeof({})", self.integer_type()),
            choice => match (choice, self.object()) {
                (_, None) => self.literal(),
                (4, Some(object)) => format!("({}{object})", self.pick(&["++", "--"])),
                (5, Some(object)) => format!("({object}{})", self.pick(&["++", "--"])),
                (6, Some(object)) => {
                    format!("({object} {} {})", self.pick(&["=", "+=", "-=", "^=", "/=", "%="]), self.literal())
                }
                (_, Some(object)) => object.to_owned(),
            },
        }
    }

    fn expression(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.leaf();
        }
        let operand = self.expression(depth - 1);
        match self.below(16) {
            0 | 1 => format!("({}{operand})", self.pick(&["- ", "~", "+ ", "!"])),
            2 => format!("(({}){operand})", self.integer_type()),
            3 => format!("({} ? {operand} : {})", self.leaf(), self.leaf()),
            4 => format!("({operand} {} {})", self.pick(&["<<", ">>"]), self.pick(&[0, 1, 7, 15])),
            5 => self.pick(&["(0, #)", "({ #; })", "sizeof(# + 0)", "sizeof(1 ? # : 'a')"]).replace('#', &operand),
            6 => self.pick(&["(# * 0.5f > 3)", "(# + 0.25 < 0)", "((long long)(float)#)"]).replace('#', &operand),
            // These show whether the operand is signed, and how wide it is.
            7 | 8 => self.pick(&["(# - 9)", "(# * 0 - 1)", "(# > -1)"]).replace('#', &operand),
            _ => {
                let operator = self.pick(&["+", "-", "*", "/", "%", "&", "|", "^", "<", "<=", "==", ">", "&&", "||"]);
                let other = self.below(depth);
                format!("({operand} {operator} {})", self.expression(other))
            }
        }
    }

    /// With `on` at 1 it returns an expression. The last decision has a proof, so that the types are checked.
    fn function(&mut self, number: usize) -> String {
        (self.number, self.objects) = (number, vec!["a", "b", "e", "s.x", "s.y", "s.z"]);
        let mut text = self.enumeration();
        write!(text, "\nstruct s{number} {{ {} }};", ["x", "y", "z"].map(|name| self.member(name)).join(" ")).unwrap();
        write!(text, "\nstatic const {} k{number} = {};", self.integer_type(), self.literal()).unwrap();
        write!(text, "\nstatic __inline__ __attribute__((always_inline)) long long f{number}(int on) {{").unwrap();
        write!(text, "\n{} a; {} b; enum e{number} e; struct s{number} s;\n", self.integer_type(), self.integer_type())
            .unwrap();
        for object in self.objects.clone() {
            write!(text, "{object} = {}; ", self.literal()).unwrap();
        }
        let depth = 1 + self.below(3);
        text + &format!("\nif (on == 1) return {};\nreturn on == 1 ? 1 : 0;\n}}\n", self.expression(depth))
    }
}

/// Gives the number of values that the compiler agrees with.
fn compare(compiler: &OsStr, flags: &str, seed: u64) -> usize {
    let mut generator = Generator { random: ChaCha8Rng::seed_from_u64(seed), number: 0, objects: Vec::new() };
    let functions: Vec<String> = (0..FUNCTIONS).map(|number| generator.function(number)).collect();
    let flags = format!("{flags} -ffp-contract=off{}", if seed.is_multiple_of(3) { " -fshort-enums" } else { "" });
    let (folder, source) = built_with(&format!("{} {flags}", compiler.display()), &functions.concat());
    let unit = source.parse().unwrap();
    assert_eq!((unit.fallback(), unit.skipped()), (None, &[][..]), "seed {seed}, {flags}");

    let (mut checks, mut values) = ("#include \"code.c\"\nvoid check(void) {\n".to_owned(), Vec::new());
    for (number, function) in unit.functions().iter().enumerate() {
        let analysis = function.analyze(&Options::new().effort(0.02)).unwrap();
        let proof = &analysis.decisions().last().unwrap().obligations()[0];
        let is_confirmed = proof.status() == Status::Infeasible && proof.reason().unwrap().premises().is_empty();
        assert!(is_confirmed, "seed {seed}, {flags}: {}\n{}", proof.reason().unwrap(), functions[number]);
        let mut tests = analysis.tests().iter().filter(|test| !test.is_marked());
        let test =
            tests.find(|test| test.inputs().any(|(input, value)| (input.name(), value) == ("on", Value::Int(1))));
        if let Some(Value::Int(value)) = test.and_then(|test| test.result()) {
            let [same, other] =
                ["same", "other"].map(|it| format!("{{ void {it}_{number}_(void); {it}_{number}_(); }}"));
            writeln!(checks, "if (f{number}(1) == (long long){}ull) {same} else {other}", value as u64).unwrap();
            values.push((number, value));
        }
    }
    std::fs::write(folder.path().join("check.c"), checks + "}\n").unwrap();
    let mut command = Command::new(compiler);
    command.args(flags.split(' ')).args(["-w", "-O2", "-S", "-o", "-", "check.c"]).current_dir(&folder);
    let output = command.output().unwrap();
    assert!(output.status.success(), "seed {seed}, {flags}: {}", String::from_utf8_lossy(&output.stderr));
    let (assembly, mut agreed) = (String::from_utf8_lossy(&output.stdout), 0);
    for (number, value) in values {
        // Both calls are left if the compiler has not folded the function.
        let [same, other] = ["same", "other"].map(|it| assembly.contains(&format!("{it}_{number}_")));
        assert!(same, "seed {seed}, {flags}: it does not return {value}\n{}", functions[number]);
        agreed += usize::from(!other);
    }
    agreed
}

fn compare_all(compiler: &OsStr, targets: &[&str], count: u64) {
    let (mut agreed, mut all) = (0, 0);
    for seed in tools::seeds(count) {
        let (target, standard) = (targets[seed as usize % targets.len()], STANDARDS[seed as usize % STANDARDS.len()]);
        agreed += compare(compiler, &format!("{target} {standard}"), seed);
        all += FUNCTIONS;
    }
    println!("{agreed} values of {all} functions agree");
    assert!(agreed > all / 3, "only {agreed} values of {all} functions were compared");
}

#[test]
fn values_and_types_are_those_of_clang() {
    let Some(clang) = tools::find("MCDC_CLANG", "clang-22") else { return };
    compare_all(&clang, &CLANG_TARGETS, 21);
}

#[test]
fn values_and_types_are_those_of_the_system_compiler() {
    let Some(compiler) = tools::find("MCDC_CC", "cc") else { return };
    let is_x86 = cfg!(target_arch = "x86_64");
    compare_all(&compiler, if is_x86 { &["-m32", "-m64"] } else { &["-funsigned-char"] }, 6);
}
