//! A program as one Lustre node.

use hashbrown::HashSet;

use super::traps::with_traps;
use super::{Identifiers, comment};
use crate::analysis::Options;
use crate::error::Error;
use crate::ir::program::{Kind, Model, Program, Purpose, Tree, is_keyword, literal};
use crate::ir::{Enumeration, Type, VarId};

/// A longer operand of `pre` gets a variable, since it would be repeated wherever it is read.
const LONGEST_REPEATED: usize = 200;

impl Program {
    /// The program as one node, with scalar variables only. Names such as `p.x` become `p_x`.
    pub fn to_lustre(&self) -> String {
        Printer::new(&self.0.model).node(&[])
    }

    /// As [`to_lustre`](Self::to_lustre), with a property for each obligation that is valid just if no test meets it.
    /// The program's own properties stay only under the `property` criterion.
    ///
    /// ```
    /// let text = "node n(a, b: bool) returns (out: bool); let out = a and b; tel";
    /// let traps = mcdc::program::Lustre::new("n.lus", text).parse()?.to_lustre_with_traps(&mcdc::Options::new())?;
    /// assert_eq!(traps.matches("--%PROPERTY").count(), 4);
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A criterion asks for pairs or for observability, which no property of one step can say.
    pub fn to_lustre_with_traps(&self, options: &Options) -> Result<String, Error> {
        let (model, left_out) = with_traps(&self.0, options)?;
        Ok(Printer::new(&model).node(&left_out))
    }
}

struct Printer<'m> {
    model: &'m Model,
    identifiers: Identifiers,
    enums: Vec<&'m Enumeration>,
    /// How each variable is read.
    names: Vec<String>,
    /// The cell that `->` stands for.
    first: Option<VarId>,
    /// Names with their types.
    locals: Vec<(String, String)>,
}

impl<'m> Printer<'m> {
    fn new(model: &'m Model) -> Self {
        let trees = model.equations.iter().map(|it| &it.tree);
        let trees = trees.chain(model.assertions.iter().chain(&model.properties).map(|it| &it.tree));
        let types = model.streams.iter().map(|it| it.variable.ty()).chain(trees.flat_map(Tree::nodes).map(|it| &it.ty));
        let (mut identifiers, mut enums) = (Identifiers::new(is_keyword), Vec::<&Enumeration>::new());
        for ty in types {
            if let Type::Enum(listed) = ty
                && !enums.iter().any(|known| known.name() == listed.name())
            {
                identifiers.taken.extend(listed.variants().map(|(name, _)| name.to_owned()));
                enums.push(listed);
            }
        }
        let names = identifiers.all(&model.streams.iter().map(|it| it.variable.name()).collect::<Vec<_>>());
        Self { model, identifiers, enums, names, first: model.first_step(), locals: Vec::new() }
    }

    fn ty(&self, id: VarId) -> String {
        match (self.model.variable(id).range(), self.model.variable(id).ty()) {
            (Some((low, high)), _) => format!("subrange [{low}, {high}] of int"),
            (_, Type::F64) => "real".to_owned(),
            (_, ty) => ty.name().to_owned(),
        }
    }

    fn declared(&self, purpose: Purpose) -> impl Iterator<Item = (String, String)> {
        let ids = self.model.ids().filter(move |id| self.model.purpose(*id) == purpose);
        ids.map(|id| (self.names[id.index()].clone(), self.ty(id)))
    }

    /// Under `condact`, `->` has a cell of its own, and becomes an `if` on that.
    fn text(&self, tree: &Tree) -> String {
        let mut stack: Vec<Tree> = Vec::new();
        for node in tree.nodes() {
            let (mut kind, mut operands) = (node.kind.clone(), stack.split_off(stack.len() - node.kind.arity()));
            if let Kind::Arrow(first) = kind
                && Some(first) != self.first
            {
                operands.insert(0, Tree::leaf(Kind::Read(first), Type::Bool, node.line));
                kind = Kind::If;
            }
            stack.push(Tree::new(kind, node.ty.clone(), node.line, operands));
        }
        stack[0].print(stack[0].root(), true, &|id| &self.names[id.index()])
    }

    /// Spells each cell with `pre`. Returns the variable that takes its next value, if it needs one, and any equation.
    fn cells(&mut self) -> (Vec<Option<String>>, String) {
        let (model, definitions) = (self.model, self.model.definitions());
        let (mut targets, mut equations, mut spelt) = (vec![None; model.streams.len()], String::new(), HashSet::new());
        for id in model.ids().filter(|id| Some(*id) != self.first) {
            let (Purpose::State(initial), Some(position)) = (model.purpose(id), definitions[id.index()]) else {
                targets[id.index()] = Some(self.names[id.index()].clone());
                continue;
            };
            let tree = &model.equations[position].tree;
            let is_spelt = |read: VarId| !model.is_cell(read) || read < id || Some(read) == self.first;
            let text = (initial.is_none() && tree.reads().all(is_spelt)).then(|| self.text(tree));
            // `pre x` takes its start value's range from `x`, and two that are spelt alike would share that value.
            let keeps_range =
                tree.top().read().and_then(|read| model.variable(read).range()) == model.variable(id).range();
            let is_short = |text: &String| text.len() <= LONGEST_REPEATED || tree.nodes().len() == 1;
            if let Some(text) = text.filter(|text| keeps_range && is_short(text) && spelt.insert(text.clone())) {
                self.names[id.index()] =
                    if text.contains(' ') { format!("pre ({text})") } else { format!("pre {text}") };
                continue;
            }
            let next = self.identifiers.fresh(&format!("next_{}", self.names[id.index()]));
            self.locals.push((next.clone(), self.ty(id)));
            if let Some(initial) = initial {
                let (name, initial) = (&self.names[id.index()], literal(initial, model.variable(id).ty()));
                equations += &format!("  {name} = {initial} -> pre {next};\n");
                self.locals.push((name.clone(), self.ty(id)));
            } else {
                self.names[id.index()] = format!("pre {next}");
            }
            targets[id.index()] = Some(next);
        }
        (targets, equations)
    }

    fn node(mut self, left_out: &[String]) -> String {
        let model = self.model;
        self.locals = self.declared(Purpose::Local).collect();
        let (targets, mut body) = self.cells();
        for equation in &model.equations {
            if let Some(target) = &targets[equation.target.index()] {
                body += &format!("  {target} = {};\n", self.text(&equation.tree));
            }
        }
        for assertion in &model.assertions {
            body += &format!("  assert {};\n", self.text(&assertion.tree));
        }
        for (property, number) in model.properties.iter().zip(1_usize..) {
            let mut name = self.text(&property.tree);
            if property
                .tree
                .top()
                .read()
                .is_none_or(|id| model.variable(id).name() != property.name || model.is_cell(id))
            {
                let text = std::mem::replace(&mut name, self.identifiers.fresh(&format!("property_{number}")));
                body += &format!("{}  {name} = {text};\n", comment("  ", &property.name));
                self.locals.push((name.clone(), "bool".to_owned()));
            }
            body += &format!("  --%PROPERTY {name};\n");
        }
        body.extend(left_out.iter().map(|name| comment("  ", &format!("no trap can say: {name}"))));

        let mut text = String::new();
        for listed in &self.enums {
            let variants: Vec<&str> = listed.variants().map(|(name, _)| name).collect();
            text += &format!("type {} = enum {{ {} }};\n\n", listed.name(), variants.join(", "));
        }
        let [inputs, outputs] = [Purpose::Input, Purpose::Output].map(|purpose| {
            self.declared(purpose).map(|(name, ty)| format!("\n  {name}: {ty}")).collect::<Vec<_>>().join(";")
        });
        text += &format!("node {}({inputs}\n) returns ({outputs}\n);\n", model.name);
        if !self.locals.is_empty() {
            text += "var\n";
            text.extend(self.locals.iter().map(|(name, ty)| format!("  {name}: {ty};\n")));
        }
        text + "let\n" + &body + "tel;\n"
    }
}
