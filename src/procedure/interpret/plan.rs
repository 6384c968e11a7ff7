//! What a run is to do: the calls to make, and what to choose for each input when it is read.
//!
//! An input has two *keys*. One stands for where it lies, as in "8 bytes into what the first argument leads to". The
//! other stands for how it is read, as in "the third new input that this load gets". The second keeps a value with its
//! use when an index changes, or when a stub is called once more on the way.

use hashbrown::HashMap;

use crate::procedure::GlobalId;

#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    /// The function that each step calls. An empty plan has none.
    pub entry: Option<GlobalId>,
    pub steps: Vec<StepPlan>,
}

/// One call, with inputs of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct StepPlan {
    /// By either key.
    pub choices: HashMap<u64, Choice>,
    /// How often the call is made after the first time.
    pub repeats: u32,
    pub filler: Filler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Number(u64),
    Null,
    /// A pointer to an object of its own, or an allocation that succeeds.
    Fresh,
    /// A pointer into the object that has this key.
    Into {
        object: u64,
        offset: i32,
    },
    /// A pointer to a function, or into a variable.
    Global {
        id: GlobalId,
        offset: i32,
    },
}

/// What the inputs get for which there is no choice. A global keeps its initial value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Filler {
    /// Numbers are zero, and pointers lead to objects unless that would make a list or an array endless.
    #[default]
    Zeros,
    Ones,
    /// Small numbers, from this seed.
    Random(u32),
    /// Numbers are zero and pointers null, as in the parts of a written test's objects that it does not set.
    Blank,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Keys {
    pub place: u64,
    /// The load, with the calls that lead to it.
    pub series: u64,
    /// How many new inputs that load has read before.
    pub ordinal: u32,
    /// Its place depends on other inputs, so its use says more.
    pub is_indexed: bool,
}

impl Keys {
    pub(crate) fn usage(self) -> u64 {
        mix(self.series, self.ordinal.into())
    }

    pub(crate) fn of_argument(position: usize) -> u64 {
        mix(1, position as u64)
    }

    pub(crate) fn of_global(id: GlobalId) -> u64 {
        mix(2, id.index() as u64)
    }

    /// The key of a place in a block. It is also the key of the block that a pointer there leads to.
    pub(crate) fn within(block: u64, offset: i64) -> u64 {
        mix(block, offset as u64)
    }

    /// The key of the use of a stub's result, the first time that the called function makes this call.
    pub(crate) fn of_first_result(call: usize) -> u64 {
        mix(Self::series_of_result(0, call), 0)
    }

    pub(super) fn series_of_result(context: u64, call: usize) -> u64 {
        mix(mix(context, 3), call as u64)
    }
}

impl Plan {
    /// One call in which every input gets the filler.
    pub(crate) fn of(entry: GlobalId, filler: Filler) -> Self {
        Self { entry: Some(entry), steps: vec![StepPlan { filler, ..StepPlan::default() }] }
    }
}

impl StepPlan {
    pub(super) fn choice(&self, keys: Keys) -> Option<Choice> {
        let (first, second) = if keys.is_indexed { (keys.usage(), keys.place) } else { (keys.place, keys.usage()) };
        self.choices.get(&first).or_else(|| self.choices.get(&second)).copied()
    }

    pub(crate) fn set(&mut self, keys: Keys, choice: Choice) {
        self.choices.insert(keys.place, choice);
        self.choices.insert(keys.usage(), choice);
    }

    pub(crate) fn unset(&mut self, keys: Keys) {
        self.choices.remove(&keys.place);
        self.choices.remove(&keys.usage());
    }
}

/// A hash of two numbers that is the same on every platform.
#[inline]
pub(crate) fn mix(left: u64, right: u64) -> u64 {
    let wide = u128::from(left ^ 0x243f_6a88_85a3_08d3) * u128::from(right ^ 0x9e37_79b9_7f4a_7c15);
    (wide >> 64) as u64 ^ wide as u64
}
