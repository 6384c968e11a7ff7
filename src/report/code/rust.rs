//! The text of a file of Rust tests: its header, and a module for each decision.

use super::unit::Unit;

pub(super) const HEADER: &str = "//
// Each `decide` computes one decision. Put a call to your own code in its place, and the test below it checks that
// code. Keep this file in `tests/`, or build it with `rustc --test`.

// The names are the decisions' own, and a decision may have a constant condition or an input that it does not read.
#![allow(non_snake_case, unused_comparisons, unused_parens, unused_variables, clippy::all)]
";

/// The module of one decision, from parts that are already spelt in Rust.
pub(super) fn unit(unit: &Unit<'_>) -> String {
    let Unit { name, inputs, expression, .. } = unit;
    let parameters: Vec<String> = inputs.iter().map(|input| format!("{}: {}", input.name, input.ty)).collect();

    let mut lines = vec![String::new()];
    lines.extend(unit.comments.iter().map(|comment| format!("// {comment}")));
    lines.push(format!("#[cfg(test)]\nmod {name} {{\n    fn decide({}) -> bool {{", parameters.join(", ")));
    lines.push("        // Call your own code here.".to_owned());
    lines.extend(unit.constants.iter().map(|(it, value)| format!("        let {}: {} = {value};", it.name, it.ty)));
    lines.push(format!("        {expression}\n    }}\n\n    struct Test {{"));
    lines.extend(parameters.iter().map(|parameter| format!("        {parameter},")));
    lines.push("        expected: bool,\n    }\n\n    const TESTS: &[Test] = &[".to_owned());
    for case in &unit.cases {
        let fields: String =
            inputs.iter().zip(&case.inputs).map(|(it, value)| format!("{}: {value}, ", it.name)).collect();
        lines.push(format!("        Test {{ {fields}expected: {} }}, // {}", case.expected, case.comment));
    }
    let arguments: Vec<String> = inputs.iter().map(|input| format!("test.{}", input.name)).collect();
    lines.push(format!(
        r#"    ];

    #[test]
    fn suite() {{
        for (index, test) in TESTS.iter().enumerate() {{
            assert_eq!(decide({}), test.expected, "test {{}}", index + 1);
        }}
    }}
}}
"#,
        arguments.join(", ")
    ));
    lines.join("\n")
}
