//! The non-inlined structure of Rajan and others: one operator an equation, as in a block diagram.

use hashbrown::HashSet;

use crate::ir::program::{Equation, Kind, Model, Program, Purpose, Structure, Tree};

impl Program {
    /// The same behaviour, with a new local for each operator but the last of an equation. `pre x` counts as a
    /// variable.
    ///
    /// A division by a variable stays under the `if` or `->` that keeps it from dividing by zero.
    ///
    /// ```
    /// let text = "node n(a, b, c: bool) returns (out: bool); let out = (a or b) and c; tel";
    /// let outlined = mcdc::program::Lustre::new("n.lus", text).parse()?.outline();
    /// assert!(outlined.to_lustre().contains("out_0 = a or b;"));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    #[must_use]
    pub fn outline(&self) -> Self {
        let mut model = self.0.model.clone();
        let mut names: HashSet<String> = model.streams.iter().map(|it| it.variable.name().to_owned()).collect();
        let mut delays = 0..;
        for Equation { target, tree, clock } in std::mem::take(&mut model.equations) {
            let stays = staying(&tree, model.strict);
            let is_cell = model.is_cell(target);
            let mut own = 0..;
            let base = if is_cell { "delayed" } else { model.variable(target).name() }.to_owned();
            let mut stack: Vec<Tree> = Vec::new();
            for (at, node) in tree.nodes().iter().enumerate() {
                let operands = stack.split_off(stack.len() - node.kind.arity());
                let mut part = Tree::new(node.kind.clone(), node.ty.clone(), node.line, operands);
                if !stays[at] && (is_cell || at != tree.root()) {
                    let numbers = if is_cell { &mut delays } else { &mut own };
                    let name = numbers.map(|n: usize| format!("{base}~{n}")).find(|name| names.insert(name.clone()));
                    let local = model.declare(name.unwrap_or_default(), node.ty.clone(), None, Purpose::Local);
                    let tree = std::mem::replace(&mut part, Tree::leaf(Kind::Read(local), node.ty.clone(), node.line));
                    model.equations.push(Equation { target: local, tree, clock });
                }
                stack.push(part);
            }
            model.equations.extend(stack.pop().map(|tree| Equation { target, tree, clock }));
        }
        Self::new(Model { structure: Structure::Outlined, ..model })
    }
}

/// For each node, whether it stays where it is and gets no equation of its own. Leaves do, and opaque nodes with all
/// that they hold. So does a node that may be undefined and may be skipped, since an equation is evaluated in every
/// step.
fn staying(tree: &Tree, strict: bool) -> Vec<bool> {
    let mut is_partial = Vec::new();
    for at in 0..tree.nodes().len() {
        is_partial.push(tree.is_partial(at) || tree.operands(at).into_iter().any(|operand| is_partial[operand]));
    }
    let mut stays = vec![true; is_partial.len()];
    let mut pending = vec![(tree.root(), false)];
    while let Some((at, is_guarded)) = pending.pop() {
        let kind = &tree.nodes()[at].kind;
        if kind.arity() > 0 && !matches!(kind, Kind::Opaque(_)) {
            stays[at] = is_guarded && is_partial[at];
            let operands = tree.operands(at).into_iter().enumerate();
            let may_skip = |index| kind.may_skip(index) && !(strict && kind.is_logical());
            pending.extend(operands.map(|(index, operand)| (operand, is_guarded || may_skip(index))));
        }
    }
    stays
}
