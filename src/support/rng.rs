//! Seeded random choices that are the same on every platform.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use rand_xoshiro::SplitMix64;

/// The numbers that a seed gives must not change: users keep seeds to reproduce their suites.
pub(crate) struct Rng<Source = ChaCha8Rng>(Source);

/// For the solvers' inner loops. It costs nothing to seed, and a few instructions for each number.
pub(crate) type FastRng = Rng<SplitMix64>;

impl FastRng {
    pub(crate) fn fast(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }
}

impl Rng {
    pub(crate) fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// Each stream of one seed is independent of the others.
    #[cfg(feature = "lustre")]
    pub(crate) fn with_stream(seed: u64, stream: usize) -> Self {
        let mut rng = Self::new(seed);
        rng.0.set_stream(stream as u64);
        rng
    }
}

impl<Source: RngCore> Rng<Source> {
    pub(crate) fn next_u32(&mut self) -> u32 {
        self.0.next_u32()
    }

    pub(crate) fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number from 0 up to `end`, which is left out.
    pub(crate) fn below(&mut self, end: usize) -> usize {
        (self.next_u64() % end as u64) as usize
    }

    #[cfg(feature = "lustre")]
    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
