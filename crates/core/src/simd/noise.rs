//! Random numbers made eight at a time and handed out from pools.

use std::f32::consts::FRAC_PI_4;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};
use rand::RngExt;

use super::math::{ln, sin_cos};
use crate::Seed;

const SIGN: u32 = 1 << 31;

/// A stream of normal, uniform and gamma variates for one chain.
///
/// Eight xoshiro128++ generators (Blackman and Vigna 2021), seeded from the chain's ChaCha stream,
/// run side by side. Variates have single precision, so a normal one never exceeds 6.7.
#[derive(Debug, Clone)]
pub struct Noise {
    state: [[u32; 8]; 4],
    normals: Pool,
    uniforms: Pool,
}

#[derive(Debug, Clone)]
struct Pool {
    values: Vec<f32>,
    used: usize,
}

impl Pool {
    /// How far a reader of whole vectors may look past the values that it takes.
    const SLACK: usize = 7;

    #[inline(always)]
    fn lacks(&self, count: usize) -> bool {
        self.used + count + Self::SLACK > self.values.len()
    }

    #[inline(always)]
    fn take(&mut self, count: usize) -> &[f32] {
        self.used += count;
        &self.values[self.used - count..]
    }
}

impl Noise {
    /// A stream from which up to `most` variates of a kind can be taken at once.
    pub fn new(seed: Seed, most: usize) -> Self {
        let length = (8 * most).max(512).next_multiple_of(16);
        let pool = Pool { values: vec![0.0; length], used: length };
        Self { state: seed.rng().random(), normals: pool.clone(), uniforms: pool }
    }

    /// Takes `count` standard normal and `count` uniform variates.
    ///
    /// Each slice goes on to the end of a vector. What lies past `count` must not be used.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, count: usize) -> (&[f32], &[f32]) {
        if self.uniforms.lacks(count) {
            self.refill_uniforms(simd);
        }
        if self.normals.lacks(count) {
            self.refill_normals(simd);
        }
        (self.normals.take(count), self.uniforms.take(count))
    }

    /// Takes `count` standard normal variates.
    #[inline(always)]
    pub fn normals<S: Simd>(&mut self, simd: S, count: usize) -> &[f32] {
        if self.normals.lacks(count) {
            self.refill_normals(simd);
        }
        &self.normals.take(count)[..count]
    }

    /// A gamma variate of unit rate (Marsaglia and Tsang 2000).
    #[inline(always)]
    pub fn gamma<S: Simd>(&mut self, simd: S, shape: f64) -> f64 {
        let boost = shape < 1.0;
        let d = shape + if boost { 2.0 / 3.0 } else { -1.0 / 3.0 };
        let c = 1.0 / (9.0 * d).sqrt();
        loop {
            let (z, u) = self.take(simd, 1);
            let (e, u) = (c * f64::from(z[0]), f64::from(u[0]));
            let (root, square) = (1.0 + e, e * e);
            // The log acceptance ratio is 3d times ln(1 + e) less three terms of its series.
            // Bounding that remainder accepts nearly every draw without a logarithm.
            let squeezed = 0.75 * d * square * square < (1.0 - u) * root.min(1.0);
            let remainder = || libm::log1p(e) - e + square / 2.0 - square * e / 3.0;
            if squeezed || root > 0.0 && libm::log(u) < 3.0 * d * remainder() {
                let draw = d * root * root * root;
                return match boost {
                    false => draw,
                    true => draw * libm::pow(self.take(simd, 1).1[0].into(), 1.0 / shape),
                };
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn refill_uniforms<S: Simd>(&mut self, simd: S) {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut generators = Xoshiro::load(simd, &self.state);
                for out in self.uniforms.values.as_chunks_mut().0 {
                    // Midpoints of 2²³ cells, so that neither u nor 1 − u is zero.
                    let cell = f32x8::float_from((generators.next() >> 9).bitcast::<i32x8<S>>());
                    ((cell + 0.5) * (1.0 / (1 << 23) as f32)).store_array(out);
                }
                self.state = generators.state();
            },
        );
        self.uniforms.used = 0;
    }

    /// Box and Muller's transform, with an angle in one quadrant and two random signs.
    #[cold]
    #[inline(never)]
    fn refill_normals<S: Simd>(&mut self, simd: S) {
        const UNIT: f32 = 1.0 / SIGN as f32;
        simd.vectorize(
            #[inline(always)]
            || {
                let mut generators = Xoshiro::load(simd, &self.state);
                for [first, second] in self.normals.values.as_chunks_mut().0.as_chunks_mut().0 {
                    let (a, b) = (generators.next(), generators.next());
                    let u = (f32x8::float_from((a & !SIGN).bitcast::<i32x8<S>>()) + 0.5) * UNIT;
                    let angle = f32x8::float_from((b << 1).bitcast::<i32x8<S>>());
                    let (sin, cos) = sin_cos(angle * (FRAC_PI_4 * UNIT));
                    let radius = (-ln(u)).sqrt();
                    let x = (radius * (cos - sin)).bitcast::<u32x8<S>>() ^ (a & SIGN);
                    let y = (radius * (cos + sin)).bitcast::<u32x8<S>>() ^ (b & SIGN);
                    x.bitcast::<f32x8<S>>().store_array(first);
                    y.bitcast::<f32x8<S>>().store_array(second);
                }
                self.state = generators.state();
            },
        );
        self.normals.used = 0;
    }
}

struct Xoshiro<S: Simd>([u32x8<S>; 4]);

impl<S: Simd> Xoshiro<S> {
    #[inline(always)]
    fn load(simd: S, state: &[[u32; 8]; 4]) -> Self {
        let mut words = [u32x8::splat(simd, 0); 4];
        for k in 0..4 {
            words[k] = u32x8::load_array_ref(simd, &state[k]);
        }
        Self(words)
    }

    #[inline(always)]
    fn state(&self) -> [[u32; 8]; 4] {
        self.0.map(u32x8::to_array)
    }

    #[inline(always)]
    fn next(&mut self) -> u32x8<S> {
        let [a, b, c, d] = self.0;
        let (sum, c, d) = (a + d, c ^ a, d ^ b);
        self.0 = [a ^ d, b ^ c, c ^ (b << 9), (d << 11) | (d >> 21)];
        ((sum << 7) | (sum >> 25)) + a
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;
    use statrs::distribution::{ContinuousCDF, Gamma, Normal};

    use super::*;

    /// Asserts that Kolmogorov's distance is below its 0.1% critical value.
    fn assert_follows(cdf: impl Fn(f64) -> f64, mut draw: impl FnMut(&mut Noise) -> f64) {
        let (mut noise, n) = (Noise::new(Seed::new(1), 1), 200_000);
        let mut u: Vec<f64> = (0..n).map(|_| cdf(draw(&mut noise))).collect();
        u.sort_by(f64::total_cmp);
        let gap = |(k, u): (usize, &f64)| (u - k as f64 / f64::from(n)).abs();
        let distance = u.iter().enumerate().map(gap).fold(0.0, f64::max);
        assert!(distance < 1.95 / f64::from(n).sqrt(), "{distance}");
    }

    #[test]
    fn variates_follow_their_distributions() {
        crate::vectorized!(Level::new(), simd => {
            let normal = |x| Normal::standard().cdf(x);
            assert_follows(|u| u, |noise| noise.take(simd, 1).1[0].into());
            assert_follows(normal, |noise| noise.normals(simd, 1)[0].into());
            // Sixteen in a row include both halves of each Box-Muller pair.
            let mut sum = |noise: &mut Noise| (0..16).map(|_| noise.normals(simd, 1)[0]).sum::<f32>();
            assert_follows(normal, |noise| f64::from(sum(noise)) / 4.0);
            for shape in [0.5, 1.0, 2.5, 26.0, 5e5] {
                let gamma = Gamma::new(shape, 1.0).unwrap();
                assert_follows(|x| gamma.cdf(x), |noise| noise.gamma(simd, shape));
            }
        });
    }
}
