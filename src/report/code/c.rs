//! The text of a C test program: its header, a `decide_` and a `test_` function for each decision, and `main`.

use super::unit::Unit;

pub(super) const HEADER: &str = r#"//
// Each decide_ function computes one decision. Put a call to your own code in its place, and the test_ function
// below it checks that code. The program exits with 1 if a test fails.

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// The tests expect each float operation to round once.
#if defined(__clang__) || !defined(__GNUC__)
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#pragma GCC diagnostic ignored "-Wbool-compare"
#endif

// A decision may have a constant condition, which the comment above it then reports.
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#endif
"#;

/// The `decide_` and `test_` functions of one decision, from parts that are already spelt in C.
pub(super) fn unit(unit: &Unit<'_>) -> String {
    let Unit { name, inputs, expression, .. } = unit;
    let declarations = || inputs.iter().map(|input| format!("{} {}", input.ty, input.name));
    let parameters = if inputs.is_empty() { "void".to_owned() } else { declarations().collect::<Vec<_>>().join(", ") };

    let mut lines = vec![String::new()];
    lines.extend(unit.comments.iter().map(|comment| format!("// {comment}")));
    lines.push(format!("static bool decide_{name}({parameters})\n{{\n    // Call your own code here."));
    lines.extend(unit.constants.iter().map(|(it, value)| format!("    const {} {} = {value};", it.ty, it.name)));
    lines.extend(inputs.iter().filter(|input| !input.is_used).map(|input| format!("    (void){};", input.name)));
    lines.push(format!("    return {expression};\n}}\n\nstatic int test_{name}(void)\n{{"));
    if unit.cases.is_empty() {
        lines.push(format!("    // The suite is empty.\n    (void)decide_{name};\n    return 0;\n}}\n"));
        return lines.join("\n");
    }
    lines.push("    static const struct test {".to_owned());
    lines.extend(declarations().map(|declaration| format!("        {declaration};")));
    lines.push("        bool expected;\n    } tests[] = {".to_owned());
    for case in &unit.cases {
        let values: String = case.inputs.iter().map(|value| format!("{value}, ")).collect();
        lines.push(format!("        {{{values}{}}}, // {}", case.expected, case.comment));
    }
    let arguments: Vec<String> = inputs.iter().map(|input| format!("t->{}", input.name)).collect();
    lines.push(format!(
        r#"    }};
    int failures = 0;
    for (unsigned i = 0; i < sizeof tests / sizeof tests[0]; i++) {{
        const struct test *t = &tests[i];
        if (decide_{name}({}) != t->expected) {{
            printf("{name}: test %u failed\n", i + 1);
            failures++;
        }}
    }}
    return failures;
}}
"#,
        arguments.join(", ")
    ));
    lines.join("\n")
}

/// The `main` that runs the units with these names.
pub(super) fn main<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let calls: String = names.map(|name| format!("    failures += test_{name}();\n")).collect();
    format!(
        r#"
int main(void)
{{
    int failures = 0;
{calls}    printf("%d failed\n", failures);
    return failures != 0;
}}
"#
    )
}
