//! Vector primitives for the samplers' inner loops.
//!
//! Widths are fixed and every multiply-add is fused, so each instruction set gives the same bits.
//! Functions here are inlined into a caller that was entered through [`vectorized!`](crate::vectorized).

mod math;
mod noise;

use std::ops::{Index, IndexMut};

use fearless_simd::f64x4;
use fearless_simd::prelude::*;
pub use math::{exp, ln};
pub use noise::Noise;

/// Evaluates an expression with `$simd` bound to the best instructions that `$level` allows:
/// AVX2 with FMA, NEON, or plain scalar code. Other levels would add nothing at these widths.
/// With `wide` first it prefers AVX-512, for loops over vectors of eight doubles.
#[macro_export]
macro_rules! vectorized {
    (wide $level:expr, $simd:ident => $body:expr) => {{
        let level: fearless_simd::Level = $level;
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let widest = level.as_avx512();
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let widest = None::<fearless_simd::Fallback>;
        match widest {
            Some($simd) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            ),
            None => $crate::vectorized!(level, $simd => $body),
        }
    }};
    ($level:expr, $simd:ident => $body:expr) => {{
        let level: fearless_simd::Level = $level;
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let best = level.as_avx2();
        #[cfg(target_arch = "aarch64")]
        let best = level.as_neon();
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
        let best = None::<fearless_simd::Fallback>;
        match best {
            Some($simd) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            ),
            None => {
                let $simd = fearless_simd::Fallback::new();
                $body
            }
        }
    }};
}

/// Four numbers in memory, aligned for one vector load.
#[derive(Debug, Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub struct Lanes(pub [f64; 4]);

impl Lanes {
    /// The numbers as a vector.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f64x4<S> {
        f64x4::load_array_ref(simd, &self.0)
    }

    /// Consecutive lanes as plain numbers.
    #[inline]
    pub fn flatten(lanes: &[Self]) -> &[f64] {
        bytemuck::cast_slice(lanes)
    }

    /// Consecutive lanes as plain numbers that can be changed.
    #[inline]
    pub fn flatten_mut(lanes: &mut [Self]) -> &mut [f64] {
        bytemuck::cast_slice_mut(lanes)
    }

    /// Replaces the numbers with a vector's.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, vector: f64x4<S>) {
        vector.store_array(&mut self.0);
    }
}

impl Index<usize> for Lanes {
    type Output = f64;

    #[inline(always)]
    fn index(&self, lane: usize) -> &f64 {
        &self.0[lane]
    }
}

impl IndexMut<usize> for Lanes {
    #[inline(always)]
    fn index_mut(&mut self, lane: usize) -> &mut f64 {
        &mut self.0[lane]
    }
}
