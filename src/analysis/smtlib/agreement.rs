//! The rule of the unique-cause criteria, in SMT-LIB: the other conditions are equal in the two tests of a pair, A and
//! B, where both evaluate them.

use super::script::{Script, TRUE, all};

/// For each group, the formula that says that all conditions outside it agree.
///
/// Running conjunctions from both ends keep this linear in the number of conditions.
pub(super) fn outside_each(script: &mut Script, prefix: &str, groups: &[Vec<usize>]) -> Vec<String> {
    let mut running = |direction: &str, groups: &mut dyn Iterator<Item = &Vec<usize>>| {
        let mut before = vec![TRUE.to_owned()];
        for group in groups {
            let members = group.iter().map(|id| format!("c{id}.agrees"));
            let body = all(before.last().cloned().into_iter().chain(members));
            before.push(script.fact(format_args!("{prefix}.{direction}-c{}", group[0]), body));
        }
        before.pop();
        before
    };
    let (before, after) = (running("up-to", &mut groups.iter()), running("from", &mut groups.iter().rev()));
    before.iter().zip(after.iter().rev()).map(|(before, after)| all([before, after])).collect()
}

/// Defines `cN.agrees` for each condition.
pub(super) fn define(script: &mut Script, conditions: usize) {
    script.heading("A condition agrees if it is equal in A and B, or one of them skips it");
    for id in 0..conditions {
        let both = format!("(and A.c{id}.evaluated B.c{id}.evaluated)");
        script.fact(format_args!("c{id}.agrees"), format_args!("(=> {both} (= A.c{id} B.c{id}))"));
    }
}
