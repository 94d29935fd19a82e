//! Elementary functions of eight single-precision numbers, to about six digits.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

/// Horner's rule, with the constant term first.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f32x8<S>, coefficients: [f32; N]) -> f32x8<S> {
    let mut sum = f32x8::splat(x.simd, coefficients[N - 1]);
    for k in (0..N - 1).rev() {
        sum = sum.mul_add_precise(x, coefficients[k]);
    }
    sum
}

/// The natural logarithm of positive normal numbers.
#[inline(always)]
pub fn ln<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    // x = (1 + f) · 2^e with 1 + f in [1/√2, √2). These are the coefficients of f, f², … in a
    // least-squares fit of ln(1 + f) at Chebyshev nodes, whose error is below 2.4e-7.
    const C: [f32; 7] = [
        1.000_004,
        -0.500_014_5,
        0.332_989_45,
        -0.248_980_8,
        0.206_739_29,
        -0.187_796_13,
        0.114_493_11,
    ];
    let bits: i32x8<S> = x.bitcast();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let f = (bits - (exponent << 23)).bitcast::<f32x8<S>>() - 1.0;
    // Estrin's scheme, since the kernel waits for this result.
    let square = f * f;
    let low = f.mul_add_precise(C[0], f32x8::float_from(exponent) * LN_2);
    let low = f.mul_add_precise(C[2], C[1]).mul_add_precise(square, low);
    let high = f.mul_add_precise(C[6], C[5]).mul_add_precise(square, f.mul_add_precise(C[4], C[3]));
    high.mul_add_precise(square * square, low)
}

/// The exponential, with its argument clamped to ±80.
#[inline(always)]
pub fn exp<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    let x = x.max(-80.0).min(80.0);
    let exponent = (x * LOG2_E).round_ties_even();
    let rest = exponent.mul_add_precise(-LN_2, x);
    let series = polynomial(rest, [1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0]);
    (series.bitcast::<i32x8<S>>() + (i32x8::truncate_from(exponent) << 23)).bitcast()
}

/// The sine and cosine of angles within ±π/4.
#[inline(always)]
pub(super) fn sin_cos<S: Simd>(x: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let square = x * x;
    let sin = polynomial(square, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]);
    let cos = polynomial(square, [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0]);
    (x * sin, cos)
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;

    #[test]
    fn functions_match_the_scalar_ones() {
        crate::vectorized!(Level::new(), simd => for step in -1000..=1000 {
            let t = step as f32 / 1000.0;
            let at = |x: f32| f32x8::splat(simd, x);
            let (power, angle) = (t * 60.0, t * std::f32::consts::FRAC_PI_4);
            let (sin, cos) = sin_cos(at(angle));
            assert!((exp(at(power))[0] / power.exp() - 1.0).abs() < 1e-6);
            assert!((ln(at(power.exp()))[0] - power).abs() < 4e-7 * (1.0 + power.abs()));
            assert!((sin[0] - angle.sin()).abs() < 2e-7 && (cos[0] - angle.cos()).abs() < 2e-7);
        });
    }
}
