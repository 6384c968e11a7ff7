//! Has the build's compiler check the types and constants that a function's proofs rest on.
//!
//! `claims` lists what lowering took for granted, such as "`x + 1u` computes as `u32`". `program` writes the
//! preprocessed file again with a *probe* for each claim: a declaration that compiles only if the claim holds.
//! `compiler` reads which probes fail. Nothing is linked or run, so this serves any target.

mod claims;
mod compiler;
mod program;

use std::sync::{Arc, OnceLock};

use self::claims::Claim;
use self::compiler::Reply;
use self::program::ProbedFunction;
use super::SourceFile;
use super::ast::{Definition, Unit};
use super::stack::on_large_stack;
use crate::ir::{Provenance, TypeCheck, VarId};

/// One run of the compiler checks functions with about this many tokens in all, which is some thousands of lines. In
/// a larger file, only the parts that have a proof are checked.
const BATCH_TOKENS: u32 = 30_000;

/// Functions of one unit that are checked together, when the first of them has a proof.
#[derive(Debug)]
struct Batch {
    source: Arc<SourceFile>,
    unit: Arc<Unit>,
    definitions: Vec<Arc<Definition>>,
    results: OnceLock<Vec<TypeCheck>>,
}

/// A handle by which the compiler's check of one function can be asked for.
#[derive(Clone, Debug)]
pub(crate) struct Prober {
    batch: Arc<Batch>,
    index: usize,
}

/// What the proofs about one decision rest on.
#[derive(Debug)]
pub(crate) struct Grounds {
    /// It is `None` if the built-in preprocessor read the file.
    pub prober: Option<Prober>,
    /// The variables that are `const` objects, taken to keep their values across a call or a write.
    pub reread_constants: Vec<VarId>,
}

impl Provenance for Grounds {
    fn check_types(&self) -> TypeCheck {
        let Some(Prober { batch, index }) = &self.prober else { return TypeCheck::Passed };
        batch.results.get_or_init(|| on_large_stack(|| batch.check()))[*index].clone()
    }

    fn is_reread_constant(&self, variable: VarId) -> bool {
        self.reread_constants.contains(&variable)
    }
}

/// A prober for each definition. No compiler is run yet.
pub(crate) fn probers(source: &SourceFile, unit: &Arc<Unit>, definitions: &[Arc<Definition>]) -> Vec<Prober> {
    let source = Arc::new(source.clone());
    let mut groups: Vec<Vec<Arc<Definition>>> = Vec::new();
    let mut tokens = 0;
    for definition in definitions {
        match groups.last_mut() {
            Some(group) if tokens < BATCH_TOKENS => group.push(definition.clone()),
            _ => {
                groups.push(vec![definition.clone()]);
                tokens = 0;
            }
        }
        tokens += definition.range.last - definition.range.first;
    }
    let mut probers = Vec::new();
    for definitions in groups {
        let batch =
            Arc::new(Batch { source: source.clone(), unit: unit.clone(), definitions, results: OnceLock::new() });
        probers.extend((0..batch.definitions.len()).map(|index| Prober { batch: batch.clone(), index }));
    }
    probers
}

impl Batch {
    fn check(&self) -> Vec<TypeCheck> {
        let functions: Vec<ProbedFunction<'_>> = self
            .definitions
            .iter()
            .map(|definition| ProbedFunction { definition, claims: claims::of(&self.unit, definition) })
            .collect();
        let replies = match self.compile(&functions) {
            Ok(replies) => replies,
            Err(why) => return vec![unchecked(&why); functions.len()],
        };
        functions.iter().zip(&replies).map(|(function, reply)| self.judge(function, reply)).collect()
    }

    fn compile(&self, functions: &[ProbedFunction<'_>]) -> Result<Vec<Reply>, String> {
        compiler::run(&self.source, self.unit.target, &program::write(&self.unit, functions), functions)
    }

    /// What the compiler has said of a function, as a verdict on its proofs.
    fn judge(&self, function: &ProbedFunction<'_>, reply: &Reply) -> TypeCheck {
        // The types of the expressions around a mistyped one are wrong only because of it.
        let refuted = reply.refuted.iter().map(|at| &function.claims[*at]);
        if let Some(claim) = refuted.min_by_key(|claim| claim.range.last - claim.range.first) {
            let correction = self.correction(function.definition, claim);
            return TypeCheck::Failed(claim.disagreement(&self.unit, correction.as_ref()));
        }
        match (&reply.undecided, &reply.failure) {
            _ if reply.has_own_errors => TypeCheck::Incomplete,
            (Some((at, message)), _) => {
                let what = function.claims[*at].describe(&self.unit);
                TypeCheck::Failed(format!("the compiler could not check {what}: {message}"))
            }
            (None, Some(why)) => unchecked(why),
            (None, None) => TypeCheck::Passed,
        }
    }

    /// What the compiler would agree to in place of a claim that it refutes. That takes a run of its own.
    fn correction(&self, definition: &Definition, claim: &Claim) -> Option<Claim> {
        let function = [ProbedFunction { definition, claims: claim.alternatives() }];
        let claims = &function[0].claims;
        if claims.is_empty() {
            return None;
        }
        let refuted = self.compile(&function).ok()?.pop()?.refuted;
        let accepted: Vec<usize> = (0..claims.len()).filter(|at| !refuted.contains(at)).collect();
        if let [only] = accepted[..] { Some(claims[only].clone()) } else { None }
    }
}

fn unchecked(why: &str) -> TypeCheck {
    TypeCheck::Failed(format!("the compiler could not check the types: {why}"))
}
