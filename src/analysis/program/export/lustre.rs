//! Prints a program as one Lustre node.
//!
//! A model holds each `pre` as a state *cell*: a variable whose equation gives its next value. Most of the work here is
//! to spell those with `pre` again, so that JKind and Kind 2 give them the start values that we do.

use hashbrown::HashSet;

use super::identifiers::{Identifiers, comment};
use super::portable::{is_reserved, portable};
use super::traps::with_traps;
use crate::analysis::decision::Options;
use crate::ir::program::{Kind, Model, Program, Purpose, Tree, literal};
use crate::ir::{Enumeration, Type, VarId};
use crate::support::error::Error;

/// A longer operand of `pre` gets a variable, since it would be repeated wherever it is read.
const LONGEST_REPEATED: usize = 200;

impl Program {
    /// The program as one node, with scalar variables only, in the Lustre that JKind and Kind 2 share. Names such as
    /// `p.x` become `p_x`, and each `floor` of a variable becomes a further input.
    pub fn to_lustre(&self) -> String {
        Printer::new(&portable(&self.0.model)).node(&[])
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
        Ok(Printer::new(&portable(&model)).node(&left_out))
    }
}

struct Printer<'m> {
    model: &'m Model,
    identifiers: Identifiers,
    /// Each enum as it was declared, and with the names that are printed.
    enums: Vec<(&'m Enumeration, Enumeration)>,
    /// The node's name.
    node: String,
    /// For each variable, the text that reads it: an identifier, or for a cell perhaps `pre x`.
    names: Vec<String>,
    /// The cell that is true in the first step, which a plain `->` stands for.
    first: Option<VarId>,
    /// The name and the type of each local that is printed.
    locals: Vec<(String, String)>,
}

impl<'m> Printer<'m> {
    fn new(model: &'m Model) -> Self {
        let nodes = model.trees().flat_map(Tree::nodes);
        let mut declared = Vec::<&Enumeration>::new();
        for ty in model.streams.iter().map(|it| it.variable.ty()).chain(nodes.map(|it| &it.ty)) {
            if let Type::Enum(listed) = ty
                && !declared.contains(&listed)
            {
                declared.push(listed);
            }
        }
        // All names share one space. Variables come first, so they keep their spelling where they can.
        let mut identifiers = Identifiers::new(is_reserved);
        let variants = declared.iter().flat_map(|listed| listed.variants().map(|(name, _)| name));
        let mut names =
            identifiers.all(&model.streams.iter().map(|it| it.variable.name()).chain(variants).collect::<Vec<_>>());
        let mut variants = names.split_off(model.streams.len()).into_iter();
        let node = identifiers.fresh(&model.name);
        let rename = |listed: &'m Enumeration| {
            let renamed = listed.variants().map(|(_, value)| (variants.next().unwrap_or_default(), value));
            (listed, Enumeration::new(identifiers.fresh(listed.name()), renamed))
        };
        let enums = declared.into_iter().map(rename).collect();
        Self { model, identifiers, enums, node, names, first: model.first_step(), locals: Vec::new() }
    }

    fn renamed(&self, ty: &Type) -> Type {
        let found = self.enums.iter().find(|(declared, _)| matches!(ty, Type::Enum(listed) if listed == *declared));
        found.map_or_else(|| ty.clone(), |(_, renamed)| Type::Enum(renamed.clone()))
    }

    /// Only an input keeps its subrange. Elsewhere JKind wants it to follow from the types of the operands.
    fn ty(&self, id: VarId) -> String {
        match (self.model.variable(id).range(), self.model.variable(id).ty()) {
            (Some((low, high)), _) if self.model.purpose(id) == Purpose::Input => {
                format!("subrange [{low}, {high}] of int")
            }
            (_, Type::F64) => "real".to_owned(),
            (_, ty) => self.renamed(ty).name().to_owned(),
        }
    }

    fn declared(&self, purpose: Purpose) -> impl Iterator<Item = (String, String)> {
        let ids = self.model.ids().filter(move |id| self.model.purpose(*id) == purpose);
        ids.map(|id| (self.names[id.index()].clone(), self.ty(id)))
    }

    /// The tree as Lustre. Under `condact`, `->` has a first-step cell of its own, and becomes an `if` on that.
    fn text(&self, tree: &Tree) -> String {
        let mut stack: Vec<Tree> = Vec::new();
        for node in tree.nodes() {
            let mut kind = node.kind.clone();
            let mut operands = stack.split_off(stack.len() - node.kind.arity());
            if let Kind::Arrow(first) = kind
                && Some(first) != self.first
            {
                operands.insert(0, Tree::leaf(Kind::Read(first), Type::Bool, node.line));
                kind = Kind::If;
            }
            stack.push(Tree::new(kind, self.renamed(&node.ty), node.line, operands));
        }
        stack[0].print(stack[0].root(), true, &|id| &self.names[id.index()])
    }

    /// Spells each cell with `pre`, and puts that into `names`. Returns, for each variable, the name that its equation
    /// assigns to, if it is printed, and the statements that the cells need.
    ///
    /// The tools disagree on which unguarded `pre`s share a start value. So each is written once, on a variable, and
    /// gets a variable of its own.
    fn cells(&mut self) -> (Vec<Option<String>>, String) {
        let model = self.model;
        let definitions = self.model.definitions();
        let unguarded = self.model.unguarded_reads();
        let mut targets = vec![None; model.streams.len()];
        let mut body = String::new();
        let mut spelt = HashSet::new();
        for id in model.ids().filter(|id| Some(*id) != self.first) {
            let (Purpose::State(initial), Some(position)) = (model.purpose(id), definitions[id.index()]) else {
                targets[id.index()] = Some(self.names[id.index()].clone());
                continue;
            };
            let tree = &model.equations[position].tree;
            let name = self.names[id.index()].clone();
            let is_unguarded = unguarded[id.index()] > 0;
            let variable = tree.top().read().filter(|read| !model.is_cell(*read));
            let is_spelt = |read: VarId| !model.is_cell(read) || read < id || Some(read) == self.first;
            // `pre` is put straight on the cell's expression if that reads only what has been spelt already. Otherwise
            // the expression gets a variable `next_…`.
            let can_be_operand =
                initial.is_none() && tree.reads().all(is_spelt) && (variable.is_some() || !is_unguarded);
            let is_short = |text: &String| text.len() <= LONGEST_REPEATED || tree.nodes().len() == 1;
            let delayed =
                match can_be_operand.then(|| self.text(tree)).filter(|it| is_short(it) && spelt.insert(it.clone())) {
                    Some(text) if text.contains([' ', '-']) => format!("pre ({text})"),
                    Some(text) => format!("pre {text}"),
                    None => {
                        let next = self.identifiers.fresh(&format!("next_{name}"));
                        self.locals.push((next.clone(), self.ty(id)));
                        format!("pre {}", targets[id.index()].insert(next))
                    }
                };
            // If the start value cannot matter, the `pre` is written out wherever the cell is read.
            if initial.is_none() && !is_unguarded {
                self.names[id.index()] = delayed;
                continue;
            }
            let start = initial.map(|it| literal(it, model.variable(id).ty()) + " -> ").unwrap_or_default();
            body += &format!("  {name} = {start}{delayed};\n");
            // The tools assume a subrange only of an input, so any other bound on the start value becomes an assertion.
            let has_input_type =
                targets[id.index()].is_none() && variable.is_some_and(|it| model.purpose(it) == Purpose::Input);
            if let Some((low, high)) = model.variable(id).range().filter(|_| !has_input_type) {
                body += &format!("  assert ({low} <= {name} and {name} <= {high}) -> true;\n");
            }
            self.locals.push((name, self.ty(id)));
        }
        (targets, body)
    }

    /// The whole text. A trap is a property that fails when an obligation is met. `left_out` names the obligations that
    /// no trap can state, which become comments.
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
        // JKind refuses a variable that is a property twice.
        let mut claimed = HashSet::new();
        for (property, number) in model.properties.iter().zip(1_usize..) {
            let mut name = self.text(&property.tree);
            let variable = property.tree.top().read().filter(|id| !model.is_cell(*id));
            if !variable.is_some_and(|id| model.variable(id).name() == property.name && claimed.insert(id)) {
                let text = std::mem::replace(&mut name, self.identifiers.fresh(&format!("property_{number}")));
                body += &format!("{}  {name} = {text};\n", comment("  ", &property.name));
                self.locals.push((name.clone(), "bool".to_owned()));
            }
            body += &format!("  --%PROPERTY {name};\n");
        }
        body.extend(left_out.iter().map(|name| comment("  ", &format!("no trap can say: {name}"))));

        let mut text = String::new();
        for (_, listed) in &self.enums {
            let variants: Vec<&str> = listed.variants().map(|(name, _)| name).collect();
            text += &format!("type {} = enum {{ {} }};\n\n", listed.name(), variants.join(", "));
        }
        let [inputs, outputs] = [Purpose::Input, Purpose::Output].map(|purpose| {
            self.declared(purpose).map(|(name, ty)| format!("\n  {name}: {ty}")).collect::<Vec<_>>().join(";")
        });
        text += &format!("node {}({inputs}\n) returns ({outputs}\n);\n", self.node);
        if !self.locals.is_empty() {
            text += "var\n";
            text.extend(self.locals.iter().map(|(name, ty)| format!("  {name}: {ty};\n")));
        }
        text + "let\n" + &body + "tel;\n"
    }
}
