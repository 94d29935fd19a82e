# The spike-and-slab sampler beside ssgraph, on one core, on the same data and
# posterior: the time of a sweep, and the time to equal Monte Carlo error.
#
#   Rscript bench/ssgraph.R target/release/gaussnet [P...]
#
# ssgraph must be installed already.
arguments <- commandArgs(trailingOnly = TRUE)
program <- normalizePath(arguments[1])
sizes <- as.integer(arguments[-1])
if (length(sizes) == 0) sizes <- c(10, 30, 100)
data_file <- tempfile(fileext = ".csv")
out <- tempfile()

# 200 standardised rows from a strong chain, or from a sparse random graph.
simulate <- function(graph, p) {
  set.seed(p)
  if (graph == "chain") {
    sigma <- exp(-0.1 * as.matrix(dist(cumsum(runif(p, 0.5, 1)))))
  } else {
    weights <- runif(p^2, 0.5, 1) * sample(c(-1, 1), p^2, replace = TRUE)
    omega <- upper.tri(diag(p)) * (runif(p^2) < 2 / (p - 1)) * weights
    omega <- omega + t(omega)
    sigma <- solve(omega + (0.5 - min(eigen(omega)$values)) * diag(p))
  }
  x <- scale(matrix(rnorm(200 * p), 200) %*% chol(sigma))
  colnames(x) <- paste0("V", seq_len(p))
  x
}

# Each sampler discards half of its sweeps, and gives its edge probabilities.
theirs <- function(x, sweeps, seed) {
  set.seed(seed)
  capture.output(fit <- ssgraph::ssgraph(
    crossprod(x),
    n = nrow(x), iter = sweeps, var1 = 0.02^2, var2 = 1, lambda = 1,
    g.prior = 2 / (ncol(x) - 1), g.start = "empty",
    sig.start = diag(ncol(x)), cores = 1, verbose = FALSE
  ))
  t(fit$p_links)[lower.tri(fit$p_links)]
}

ours <- function(x, sweeps, seed) {
  settings <- c(
    "nu0=0.02", "nu1=1", "diagonal_rate=0.5", "chains=1",
    sprintf("pi=%.17g", 2 / (ncol(x) - 1)), sprintf("iterations=%d", sweeps)
  )
  status <- system2(program, stdout = FALSE, stderr = FALSE, c(
    "fit", data_file, "--transform none --threads 1 --seed", seed,
    "--out", out, paste("--set", settings)
  ))
  stopifnot(status == 0)
  read.csv(file.path(out, "edges.csv"))$probability
}

cpu_seconds <- function(work) {
  sum(system.time(work)[c("user.self", "sys.self", "user.child", "sys.child")])
}

# The median over three runs, less the cost of starting and of writing results.
microseconds_a_sweep <- function(sampler, x, sweeps) {
  once <- function(seed) {
    long <- cpu_seconds(sampler(x, sweeps + sweeps %/% 10, seed))
    long - cpu_seconds(sampler(x, sweeps %/% 10, seed))
  }
  1e6 * median(vapply(1:3, once, 0)) / sweeps
}

compare <- function(graph, p) {
  x <- simulate(graph, p)
  write.csv(x, data_file, row.names = FALSE)
  sweeps <- ceiling(4e6 / p^2.2)
  times <- c(
    microseconds_a_sweep(theirs, x, sweeps),
    microseconds_a_sweep(ours, x, 40 * sweeps)
  )
  sweeps <- max(sweeps, 1000)
  seeds <- seq_len(max(5, 300 %/% p))
  runs <- lapply(c(theirs, ours), function(sampler) {
    sapply(seeds, function(seed) sampler(x, sweeps, seed))
  })
  error <- vapply(runs, function(run) sum(apply(run, 1, var)), 0)
  data.frame(
    graph, p,
    ssgraph_us = times[1], gaussnet_us = times[2],
    per_sweep = times[1] / times[2], sweeps, seeds = length(seeds),
    variance_ratio = error[1] / error[2],
    at_equal_error = times[1] * error[1] / (times[2] * error[2]),
    mean_gap = mean(abs(rowMeans(runs[[1]]) - rowMeans(runs[[2]])))
  )
}

cat("ssgraph", format(packageVersion("ssgraph")), sessionInfo()$BLAS, "\n")
options(width = 120)
cases <- expand.grid(graph = c("chain", "sparse"), p = sizes)
print(do.call(rbind, Map(compare, cases$graph, cases$p)), digits = 3)
