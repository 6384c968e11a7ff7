//! Drivers compile without warnings, pass under the sanitizers, and fail when the code changes.

use std::fs;
use std::process::Command;

use super::{Bench, Family, MCDC};

pub const STRICT: [&str; 5] = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"];
pub const SANITIZERS: [&str; 2] = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

fn benches() -> impl Iterator<Item = Bench> {
    [Family::Clang, Family::Gcc].into_iter().filter_map(|family| Bench::new(family, "drivers"))
}

impl Bench {
    pub(super) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    /// The exit status of a program, and all that it prints.
    fn outcome(&self, program: &str, arguments: &[&str]) -> (i32, String) {
        let output =
            Command::new(self.folder.path().join(program)).args(arguments).current_dir(&self.folder).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    fn export(&self, arguments: &[&str]) {
        self.run(MCDC, &[&["export", "--to", "c"], arguments].concat());
    }

    /// Builds the program `test` with no warning.
    fn build(&self, arguments: &[&str]) {
        self.run(&self.compiler, &[&STRICT[..], &["-I.", "-o", "test"], arguments].concat());
    }
}

/// The driver of a sample must have each of these texts.
fn passes(sample: &str, texts: &[&str]) {
    for bench in benches() {
        bench.export(&["-f", sample, "--cc", &bench.compiler, "-o", "driver.c"]);
        let driver = bench.read("driver.c");
        for text in texts {
            assert!(driver.contains(text), "{text}\n{driver}");
        }
        // Only clang's sanitizers are sure to be installed.
        let checked: &[&str] = if bench.family == Family::Clang { &SANITIZERS } else { &[] };
        for flags in [checked, &["-O2", "-D_FORTIFY_SOURCE=2"]] {
            bench.build(&[&["driver.c"], flags].concat());
            assert_eq!(bench.outcome("test", &[]), (0, String::new()), "{:?} {flags:?}", bench.family);
        }
    }
}

#[test]
fn objects_of_any_type_are_built() {
    passes(
        "objects.c",
        &["by_mode(FAST)", "f->level = -7;", "h->depth = ", "end[-2] = 8;", "p->data[5] = 9;", "MCDC_PUT(&p->kind"],
    );
}

#[test]
fn what_the_source_lacks_is_defined() {
    passes(
        "stubs.c",
        &["#define getenv mcdc_stub_getenv", "MCDC_FAIL_ALLOCATIONS(", "#define limits (*", "arg1[5] = 0xEE;"],
    );
}

#[test]
fn no_test_sees_the_state_of_another() {
    passes("state.c", &["MCDC_RESET(total);", "mcdc_run_apart", "mcdc_map(0x40001000)"]);
}

#[test]
fn the_source_may_use_any_name() {
    passes("names.c", &["#define main mcdc_own_main", "#undef next", "test_claim_1_("]);
}

const VALVE: &str = "
struct valve { int limit; int is_open; };
int read_pressure(int channel);
int relieve(struct valve *v) {
    if (v->limit > 0 && read_pressure(2) > v->limit) v->is_open = 1;
    return v->limit > 0;
}
";

#[test]
fn a_change_in_the_code_fails_the_test_that_sees_it() {
    let Some(bench) = benches().next() else { return };
    bench.write("valve.c", VALVE);
    bench.export(&["-f", "valve.c", "-o", "driver.c"]);
    for (old, new, message) in [
        ("is_open = 1", "is_open = 7", "v->is_open is 7, not 1"),
        ("(2)", "(3)", "arg1 is 3, not 2"),
        ("return v->limit > 0", "return v->limit > 0 ? 4 : 0", "relieve(v) is 4, not 1"),
        ("return", "read_pressure(2); return", "the number of calls of read_pressure is 2, not 1"),
        ("v->limit > 0 &&", "", "read_pressure is called, and should not be"),
    ] {
        bench.write("valve.c", &VALVE.replace(old, new));
        bench.build(&["driver.c"]);
        let (status, text) = bench.outcome("test", &[]);
        let line = text.lines().find(|it| it.ends_with(message)).unwrap_or_else(|| panic!("{message}\n{text}"));
        let name = line.split(": ").nth(1).unwrap();
        assert_eq!((status, bench.outcome("test", &[name]).0), (1, 1), "{line}");
    }
    let (status, names) = bench.outcome("test", &["--list"]);
    assert_eq!((status, &*names), (0, "test_relieve_1\ntest_relieve_2\ntest_relieve_3\n"));
    assert_eq!(names.lines().filter(|name| bench.outcome("test", &[name]).0 == 0).count(), 2);
    assert_eq!(bench.outcome("test", &["relieve"]).0, 2);
}

#[test]
fn plain_tests_link_beside_their_source() {
    for bench in benches() {
        let code = "extern int gain; int bell(void); int ring(void) { return bell(); }\n\
                    int loud(const char *text, int *level) { return text[0] == '!' && *level > gain ? 1 : 0; }\n";
        bench.write("loud.c", code);
        bench.write("bell.c", "int gain = 70; int bell(void) { return 1; }\n");
        bench.export(&["-f", "loud.c", "-o", "driver.c"]);
        for others in [&[][..], &["bell.c"]] {
            bench.build(&[&["loud.c", "driver.c"], others].concat());
            assert_eq!(bench.outcome("test", &[]), (0, String::new()));
        }
    }
}

#[test]
fn a_folder_gets_a_driver_for_each_file() {
    let Some(bench) = benches().next() else { return };
    let code = |own: &str, other: &str| {
        format!(
            "int {other}(int); static int on(int x) {{ return x > 1 ? 1 : 0; }}\nint {own}(int x) {{ return on(x) && {other}(x - 1); }}\n"
        )
    };
    bench.write("pump/init.c", &code("pump", "fan"));
    bench.write("fan/init.c", &code("fan", "pump"));
    let files = ["-f", "pump/init.c", "-f", "fan/init.c"];
    bench.export(&[&files[..], &["-o", "out/"]].concat());
    bench.export(&[&files[..], &["-o", "both.c"]].concat());
    for driver in ["out/pump_init_test.c", "out/fan_init_test.c", "both.c"] {
        assert_eq!(bench.read(driver).contains("is not run"), driver == "both.c");
        bench.build(&[driver]);
        assert_eq!(bench.outcome("test", &[]), (0, String::new()));
    }
}

#[test]
fn a_report_may_include_the_driver() {
    for bench in benches() {
        let code = "#include <stdlib.h>\nextern const int top;\nstatic int is_ready(void) { return getenv(\"A\") && top; }\n\
                    int make(int n) { char *p = malloc(1); int ok = p && n > top && is_ready(); free(p); return ok; }\n\
                    int main(int argc, char **argv) { return argc > 1 && argv[1] ? 1 : 0; }\n";
        bench.write("make.c", code);
        let preset = if bench.family == Family::Clang { "llvm" } else { "gcc" };
        bench.export(&["-f", "make.c", "--cc", &bench.compiler, "--preset", preset, "-o", "driver.c"]);
        let report = bench.measure("run", &["driver.c"]);
        let (status, text) = bench.gate(&[&report, "--cc", &bench.compiler]);
        assert!(status == 0 && !text.contains("driver.c") && !text.contains("warning"), "{text}");
    }
}

#[test]
fn unity_runs_and_reports_the_tests() {
    let Some(bench) = benches().next() else { return };
    bench.write("valve.c", VALVE);
    for sample in ["state.c", "stubs.c", "valve.c"] {
        bench.export(&["-f", sample, "--framework", "unity", "-o", "driver.c"]);
        bench.build(&["driver.c"]);
        let ((status, text), count) =
            (bench.outcome("test", &[]), bench.outcome("test", &["--list"]).1.lines().count());
        assert!(status == 0 && text.ends_with(&format!("{count} tests, 0 failures\n")), "{text}");
    }
    bench.write("valve.c", &VALVE.replace("is_open = 1", "is_open = 7"));
    bench.build(&["driver.c"]);
    let (status, text) = bench.outcome("test", &[]);
    assert!(status == 1 && text.ends_with("3 tests, 1 failures\n"), "{text}");
}
