//! Edge probabilities that can be relied on when there are few subjects for the variables.
//!
//! A posterior's false calls are as many as it expects only if its prior is right, and with few
//! subjects a variable the data can neither check the prior nor overrule it. So every edge's prior
//! odds are lowered by one factor, until few of the calls are expected to be false. Lowering one
//! edge's prior odds lowers its posterior odds by as much, so no chain has to run again.

/// The expected share of false calls may be this much for each subject a variable, and this at least.
const FALSE_SHARE: (f64, f64) = (1.0 / 9.0, 0.025);

/// Lowers the probabilities of a network of `p` variables and `n` subjects, if that is needed.
pub(super) fn temper(probabilities: &mut [f64], n: usize, p: usize) {
    let allowed = (FALSE_SHARE.0 * n as f64 / p as f64).max(FALSE_SHARE.1);
    let mut called: Vec<f64> = probabilities.iter().copied().filter(|&x| x > 0.5).collect();
    called.sort_unstable_by(|a, b| b.total_cmp(a));
    let mut excess = 0.0;
    let too_many = |x: &&f64| {
        excess += 1.0 - **x - allowed;
        excess > 0.0
    };
    let Some(&last) = called.iter().find(too_many) else { return };
    // The first edge that cannot be afforded falls just under one half.
    let factor = 0.999 * (1.0 - last) / last;
    probabilities.iter_mut().for_each(|x| *x = factor * *x / (factor * *x + (1.0 - *x)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubtful_calls_go_only_when_subjects_are_few() {
        let before = [1.0, 0.6, 0.95, 0.0, 0.8, 0.55, 0.3];
        let after = |n: usize| {
            let mut probabilities = before;
            temper(&mut probabilities, n, 10);
            probabilities
        };
        assert_eq!(after(30), before);
        // A tenth may be false: 0.25 of the three likeliest, but not 0.65 of four.
        assert_eq!(after(9).map(|x| x > 0.5), [true, false, true, false, true, false, false]);
        assert!((after(9)[4] - 8.0 / 11.0).abs() < 1e-3 && after(9)[0] == 1.0);
    }
}
