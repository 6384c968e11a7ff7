//! A decision's BDD in Graphviz's language.

use std::fmt::Write;

use crate::analysis::bdd::{Branch, Diagram};
use crate::report::words::escape_controls;

impl Diagram {
    /// The diagram as a Graphviz `digraph`. An edge is solid where its condition is true, and dashed where it is false.
    ///
    /// Its title is the decision, also where the diagram has been restricted or is another function of the conditions.
    ///
    /// ```
    /// let decision: mcdc::Decision = "x > 3 && ready".parse()?;
    /// let dot = decision.diagram(&mcdc::Options::new()).unwrap().to_dot();
    /// assert!(dot.contains(r#"n0 [label="x > 3"];"#));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    pub fn to_dot(&self) -> String {
        let decision = &self.shape.decision;
        let title = quoted(&format!("{}: {}", decision.name(), decision.text()));
        let mut dot = format!("digraph {} {{\n    label={title};\n    labelloc=t;\n", quoted(decision.name()));
        dot += "    node [shape=box, style=rounded];\n";
        // A diagram has both outcomes, unless its root is one of them.
        for outcome in [true, false].into_iter().filter(|it| self.root() != Branch::Outcome(!it)) {
            let _ = writeln!(dot, "    {outcome} [style=bold];");
        }
        let name = |branch| match branch {
            Branch::Outcome(outcome) => outcome.to_string(),
            Branch::Node(number) => format!("n{number}"),
        };
        let texts: Vec<&str> = self.conditions().map(|condition| condition.text()).collect();
        for (number, node) in self.nodes().iter().enumerate() {
            let (text, low, high) = (texts[node.condition()], node.branch(false), node.branch(true));
            let _ = writeln!(dot, "    n{number} [label={}];", quoted(text));
            let _ = writeln!(dot, "    n{number} -> {};\n    n{number} -> {} [style=dashed];", name(high), name(low));
        }
        dot + "}\n"
    }
}

/// A string for Graphviz, which reads backslash escapes and HTML entities in a label.
fn quoted(text: &str) -> String {
    /// Some versions of Graphviz refuse a much longer string, but join several.
    const LONGEST: usize = 2000;
    let characters: Vec<char> = escape_controls(text).chars().collect();
    let mut dot = String::from('"');
    for (index, &c) in characters.iter().enumerate() {
        if index > 0 && index % LONGEST == 0 {
            dot += "\" + \"";
        }
        match c {
            '"' | '\\' => dot.extend(['\\', c]),
            '&' if characters.get(index + 1).is_some_and(|next| !matches!(next, ' ' | '&')) => dot += "&amp;",
            _ => dot.push(c),
        }
    }
    dot + "\""
}
