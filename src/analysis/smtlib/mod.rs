//! Verdicts as SMT-LIB queries, for a solver that owes nothing to this crate.
//!
//! The formulas are written from the typed terms and from the definitions of the criteria. They use nothing of the
//! engine, the evaluator or the forms that those share, so a fault there shows as an answer that was not expected.
//!
//! A *macro* is a constant whose value was not given. Tests give it a fixed *stand-in* value, and proofs leave it free.

mod agreement;
mod dnf;
mod integer;
mod operands;
mod queries;
mod roles;
mod script;
mod terms;
mod value;

use self::queries::Queries;
use self::roles::{CHANGED, CHANGED_WIDTH, Wanted};
use self::script::{Script, all, bits_sort};
use self::terms::TermTable;
use crate::analysis::decision::Analysis;
use crate::criteria::{Criterion, Goal};
use crate::ir::DecisionData;

impl Analysis {
    /// An SMT-LIB 2 script with one query for each obligation, and the answer that its verdict predicts: `sat` for
    /// feasible, with the test as the witness, and `unsat` for infeasible. A solver reports any other answer as an
    /// error.
    ///
    /// The script ends with `(reset)`, so those of several decisions can be joined into one file.
    ///
    /// ```
    /// use mcdc::{Decision, Options};
    ///
    /// let decision: Decision = "var x: u8; x > 10 && x > 5".parse()?;
    /// let script = decision.analyze(&Options::new()).to_smtlib();
    /// assert!(script.contains("masking, condition 1, false is infeasible; expect unsat"));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    pub fn to_smtlib(&self) -> String {
        let (shape, data) = (&self.shape, self.shape.data());
        let mut script = Script::default();
        self.introduce(&mut script);
        let has_floats = data.terms.ids().any(|id| data.terms[id].sort.is_float());
        script.line(format_args!("(set-logic {})", if has_floats { "QF_BVFP" } else { "QF_BV" }));
        define_macros(&mut script, data);

        let asks_for = |criteria: &[Criterion]| criteria.iter().any(|it| self.options.criteria.contains(it));
        let decides = asks_for(&[
            Criterion::Masking,
            Criterion::UniqueCauseMasking,
            Criterion::Gacc,
            Criterion::Cacc,
            Criterion::Racc,
        ]);
        let second = Wanted { decides, flips: decides && !shape.short_circuit };
        let first = Wanted { decides, flips: second.flips || asks_for(&[Criterion::Ror, Criterion::MaskingBoundary]) };
        if first.flips {
            script.declare(CHANGED, &bits_sort(CHANGED_WIDTH));
        }
        let mut tests = vec![roles::define(&mut script, shape, "A", first)];
        if self.obligations().iter().any(|obligation| obligation.goal() == Goal::Pair) {
            tests.push(roles::define(&mut script, shape, "B", second));
        }
        Queries::write(&mut script, self, &tests);
        script.line("\n(reset)");
        script.finish()
    }

    fn introduce(&self, script: &mut Script) {
        let (decision, semantics) = (self.decision(), self.decision().semantics());
        script.comment(format_args!("decision {} = {}", decision.name(), decision.text()));
        if let Some((file, line)) = decision.location() {
            script.comment(format_args!("from {file}:{line}"));
        }
        let rules = format!(
            "arithmetic {:?}, data model {:?}, {} char, floats {:?}, {} evaluation, {} conditions",
            semantics.arithmetic(),
            semantics.data_model(),
            if semantics.signed_char() { "signed" } else { "unsigned" },
            semantics.floats(),
            if self.shape.short_circuit { "short-circuit" } else { "strict" },
            if self.options.distinct { "distinct" } else { "unmerged" },
        );
        script.comment(format_args!("mcdc {}: {}", env!("CARGO_PKG_VERSION"), rules.to_lowercase()));
        script.comment("A is a test, and B the second of a pair. tN is a term, cN a condition, nN a Boolean operator.");
    }
}

fn define_macros(script: &mut Script, data: &DecisionData) {
    let table = TermTable::new(data, "A");
    let variables = data.variables.iter().zip(&table.inputs);
    let stand_ins: Vec<_> = variables.filter_map(|(variable, input)| Some(input.is(variable.0.stand_in?))).collect();
    if data.has_macros() {
        script.heading("Macros are the same in all tests. They are free, unless a query asserts a test or stand-ins");
        let domains = table.declare(script, true);
        script.fact(roles::MACROS_IN_DOMAIN, domains);
        script.fact("stand-ins", all(stand_ins));
    }
}
