//! A proof is about the user's build: its compiler, its flags, and all its entries.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::cli::json::validate;
use crate::cli::{Run, shell};

/// Its one obligation is infeasible unless `LIMIT` is defined to be small.
const LIMITED: &str =
    "#ifndef LIMIT\n#define LIMIT 300\n#endif\nint f(unsigned char v) { return v > LIMIT ? 2 : 3; }\n";

/// The same, unless `char` is unsigned.
const SIGNED: &str = "int f(char c) { return c > 127 ? 2 : 3; }\n";

struct Project(tempfile::TempDir);

impl Project {
    /// `code.c`, with an entry for each of the commands.
    fn new(code: &str, commands: &[&str]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        let entry = |command| json!({"directory": ".", "file": "code.c", "command": format!("{command} code.c")});
        project.write("db.json", &Value::from_iter(commands.iter().map(entry)).to_string());
        project.write("code.c", code);
        project.write("small.h", "#define LIMIT 120\n");
        project
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn run(&self, line: &str) -> Run {
        shell(self.0.path(), &format!("mcdc {line}"))
    }

    fn analyze(&self, flags: &str) -> Run {
        self.run(&format!("analyze --compile-commands db.json --format json {flags}"))
    }

    #[track_caller]
    fn infeasible(&self, flags: &str) -> u64 {
        let report: Value = serde_json::from_str(&self.analyze(flags).success()).unwrap();
        report["totals"]["infeasible"].as_u64().unwrap()
    }
}

#[test]
fn a_compiler_that_cannot_run_is_an_error_unless_the_target_is_stated() {
    let code = "int f(unsigned n, char c) { return (n == 65535u && n + 1u == 0) || c > 127; }\n";
    for (command, flag) in
        [("absent-gcc -mmcu=atmega328p", ""), ("cc", "--cc absent"), ("cc -fno-such-flag", ""), ("iccarm", "")]
    {
        let project = Project::new(code, &[command]);
        for partly in ["", "--data-model int16", "--char unsigned"] {
            assert!(
                project.analyze(&format!("{flag} {partly}")).refusal().contains("(see --cc, --data-model, --char)"),
                "{command}"
            );
        }
        let stated = project.analyze(&format!("{flag} --data-model int16 --char unsigned"));
        assert!(stated.status == 0 && stated.stderr.contains("built-in preprocessor"), "{}", stated.stderr);
        let text = stated.stdout;
        assert!(
            text.contains("`n + 1u == 0` cannot be false") && text.contains("data model int16 and an unsigned char")
        );
    }
}

#[test]
fn a_compiler_that_fails_on_the_file_still_gives_its_target() {
    let project = Project::new(&format!("#ifdef __GNUC__\n#error\n#endif\n{SIGNED}"), &["cc -funsigned-char -m32"]);
    let report = project.analyze("").json();
    assert_eq!([&report["options"]["data_model"], &report["options"]["preprocessor"]], ["ilp32", "built-in"]);
}

#[test]
fn every_format_says_that_the_built_in_preprocessor_was_used() {
    let (project, brake) = (Project::new(LIMITED, &["cc"]), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/brake"));
    let mut lines = vec!["export --to c -f code.c".to_owned()];
    for format in ["text", "json", "csv", "markdown", "html"] {
        lines.extend(["analyze", "mutate"].map(|command| format!("{command} -f code.c --format {format}")));
    }
    for format in ["text", "json", "csv", "markdown", "html", "sarif", "c"] {
        lines.push(format!("gaps {brake}/llvm-cov.json --format {format}"));
    }
    for line in lines {
        assert!(project.run(&format!("{line} --cc none")).stdout.contains("built-in"), "{line}");
        assert!(!project.run(&line).stdout.contains("built-in"), "{line}");
    }
    let report = project.run("mutate -f code.c --cc none --format json").json();
    assert_eq!(validate(&report), Ok(()));
    let function = &report["programs"][0];
    let equivalent = function["mutants"].as_array().unwrap().iter().find(|it| it["status"] == "equivalent").unwrap();
    for proof in [equivalent, &function["decisions"][0]["obligations"][0]] {
        assert!(proof.to_string().contains("assumed-data-model"), "{proof}");
    }
}

#[test]
fn no_flag_that_defines_a_macro_is_dropped() {
    for command in [
        "cc --imacros=small.h",
        "cc --imacros small.h",
        "cc --include=small.h",
        "cc --define-macro LIMIT=120",
        "cc --define-macro=LIMIT=120",
        "cc -Wp,-MD,code.d,-DLIMIT=120",
        "cc @flags.rsp",
        "cc -iprefix ./ -iwithprefix inner -include deep.h",
        "env CPATH=inner cc -include deep.h",
        "cmake -E env CPATH=inner ccache distcc cc -include deep.h",
        "tools/gcc13",
        "ccache tools/arm-none-eabi-gcc-13.2",
    ] {
        let project = Project::new(LIMITED, &[command]);
        project.write("flags.rsp", "-O1\r\n\"-DLIMIT=(100 + 20)\"\r\n");
        project.write("inner/deep.h", "#define LIMIT 120\n");
        for name in ["tools/gcc13", "tools/arm-none-eabi-gcc-13.2"] {
            project.write(name, "#!/bin/sh\nexec cc -DLIMIT=120 \"$@\"\n");
        }
        assert_eq!(project.infeasible(""), 0, "{command}");
    }
    assert_eq!(Project::new(LIMITED, &["cc"]).infeasible(""), 1);
    assert_eq!(Project::new(LIMITED, &["cc"]).infeasible("--cc 'ccache cc -DLIMIT=120'"), 0);
    for command in ["cl.exe /nologo /W4 /DLIMIT#120 /Fo:code.obj /c", "clang-cl /D LIMIT=120", "clang-cl /FIsmall.h"] {
        assert_eq!(Project::new(LIMITED, &[command]).infeasible("--cc none"), 0, "{command}");
    }
}

#[test]
fn flags_that_the_compiler_adds_count_too() {
    let project = Project::new("int f(int a) { return a > 0 && a + 1 < 0; }\n", &["./gcc -c"]);
    for (flag, infeasible) in [("", 2), ("-fwrapv", 0)] {
        project.write("gcc", &format!("#!/bin/sh\nexec cc {flag} \"$@\"\n"));
        assert_eq!(project.infeasible(""), infeasible);
    }
}

#[test]
fn a_builds_flags_write_no_file_and_load_no_code() {
    let flags = "-c -o code.o -MD -MF code.d -Wp,-MMD,other.d -save-temps --coverage -fdump-tree-all -fstack-usage -g -P -Werror";
    let project = Project::new(LIMITED, &[&format!("cc {flags}")]);
    assert_eq!((project.infeasible(""), fs::read_dir(project.0.path()).unwrap().count()), (1, 3));
    assert!(
        Project::new(LIMITED, &["cc -fplugin=./x.so"]).analyze("").refusal().contains("`-fplugin=./x.so`, which loads")
    );
}

#[test]
fn a_proof_needs_every_entry_of_its_file() {
    let project = Project::new(SIGNED, &["cc -fsigned-char -o host.o", "cc -funsigned-char -o board.o"]);
    for flags in ["", "-f code.c"] {
        let run = project.analyze(flags);
        let report = run.json();
        assert_eq!(validate(&report), Ok(()));
        let verdicts = [0, 1].map(|at| report["programs"][at]["decisions"][0]["obligations"][0]["status"].clone());
        assert_eq!((run.status, verdicts), (3, ["unknown", "feasible"].map(Value::from)));
        assert_eq!(report["totals"]["findings"], 0);
        assert!(report["programs"][1]["entry"].as_str().unwrap().contains("board.o"));
    }
    for (choice, infeasible) in [("1", 1), ("2", 0), ("host.o", 1), ("-funsigned", 0)] {
        assert_eq!(project.infeasible(&format!("--configuration {choice}")), infeasible);
    }
    assert!(project.analyze("--configuration 3").refusal().contains("board.o"));
    let mutants = project.run("mutate --compile-commands db.json --class stuck --format json").json();
    assert_eq!(mutants["programs"][0]["score"]["equivalent"], 0);
    assert_eq!(Project::new(LIMITED, &["cc -DLIMIT=300", "cc -DLIMIT=400"]).infeasible(""), 2);
    assert_eq!(Project::new(LIMITED, &["cc -fPIC", "cc"]).infeasible(""), 1);
}

#[test]
fn a_missing_file_does_not_stop_the_others() {
    let project = Project::new(LIMITED, &[]);
    project.write(
        "db.json",
        &json!(["gone.c", "code.c"].map(|it| json!({"directory": ".", "file": it, "command": "cc"}))).to_string(),
    );
    let run = project.analyze("");
    assert!(run.status == 2 && run.stderr.contains("cannot read gone.c"), "{}", run.stderr);
    assert_eq!(validate(&run.json()), Ok(()));
    assert_eq!([&run.json()["programs"][0]["name"], &run.json()["unread"][0]["file"]], ["f", "./gone.c"]);
    assert!(project.run("analyze -f gone.c -f code.c").stdout.contains("1  file not read"));
}

#[test]
fn functions_of_one_name_do_not_share_a_justification() {
    let project = Project::new(LIMITED, &[]);
    project.write("other.c", LIMITED);
    let report = project.run("analyze -f code.c --format json").json();
    let id = report["programs"][0]["decisions"][0]["obligations"][0]["id"].as_str().unwrap();
    for (files, entries, status) in [
        ("", &[""][..], 0),
        ("-f other.c", &[""], 1),
        ("-f other.c", &["code.c:"], 1),
        ("-f other.c", &["", "./other.c:"], 0),
    ] {
        project
            .write("accepted.txt", &entries.iter().map(|file| format!("{file}{id} Reviewed.\n")).collect::<String>());
        let run = project.run(&format!("analyze -f code.c {files} --deny infeasible --accept accepted.txt"));
        assert_eq!(run.status, status, "{files} {entries:?}: {}", run.stderr);
    }
}
