//! The blocks of bytes of a whole test as C objects, with the pointer that leads to each.
//!
//! Reports and drivers both take their names from here.

mod object;
mod parts;

use std::collections::VecDeque;

pub(crate) use self::object::{Object, Setting};
#[cfg(feature = "report")]
pub(crate) use self::parts::{Part, Selector, is_flexible, width};
pub(crate) use self::parts::{Root, moved, size};
use super::function::Function;
use crate::procedure::{BlockId, BlockOrigin, Scalar, Test};

/// The first pointer that leads to a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lead {
    /// The block that holds the pointer, and its position among the settings there.
    pub holder: BlockId,
    pub setting: usize,
    /// How far into the block it points.
    pub offset: i64,
}

#[derive(Debug)]
pub(crate) struct Objects {
    /// By [`BlockId`].
    pub all: Vec<Object>,
    /// Likewise. Only pointees and stubs have one.
    pub leads: Vec<Option<Lead>>,
    /// The blocks that can be reached: arguments, then variables, then what stubs give. Each is followed by those that
    /// it leads to.
    pub order: Vec<BlockId>,
}

impl Objects {
    pub(crate) fn new(function: &Function, test: &Test) -> Self {
        let all: Vec<Object> =
            test.blocks.iter().map(|block| Object::new(function.unit(), block, function.c_type(block.ty))).collect();
        let rank = |id: &BlockId| match test.blocks[id.index()].origin {
            BlockOrigin::Argument(position) => Some((0, position)),
            BlockOrigin::Global(_) | BlockOrigin::Registers(_) => Some((1, 0)),
            BlockOrigin::Result(call) | BlockOrigin::Output { call, .. } => Some((2, call)),
            BlockOrigin::Pointee | BlockOrigin::Function => None,
        };
        let mut roots: Vec<BlockId> = (0..all.len()).map(BlockId::new).filter(|id| rank(id).is_some()).collect();
        roots.sort_by_key(|id| (test.blocks[id.index()].step, rank(id)));
        let (mut leads, mut order) = (vec![None; all.len()], Vec::new());
        for root in roots {
            let mut pending = VecDeque::from([root]);
            while let Some(holder) = pending.pop_front() {
                order.push(holder);
                for (setting, it) in all[holder.index()].settings.iter().enumerate() {
                    if let Scalar::Address(target, offset) = it.datum.value
                        && rank(&target).is_none()
                        && leads[target.index()].is_none()
                    {
                        leads[target.index()] = Some(Lead { holder, setting, offset });
                        pending.push_back(target);
                    }
                }
            }
        }
        Self { all, leads, order }
    }
}
