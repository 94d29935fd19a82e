# `groups` is a list of matrices, each with a row per subject. `settings` holds
# the study's `settings.*`, and `paired`. The random seed is already set.
# Return any of: edges, probabilities (a matrix per group), differential,
# p_value, numbers (a named vector of your own).
fit <- function(groups, settings) {
  partial <- lapply(groups, function(x) -cov2cor(solve(cov(x))))
  gap <- max(abs(partial[[1]] - partial[[2]]))
  list(
    edges = lapply(partial, function(r) abs(r) > settings$cutoff),
    differential = gap > 2 * settings$cutoff,
    numbers = c(largest_gap = gap)
  )
}
