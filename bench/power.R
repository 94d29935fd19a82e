#!/usr/bin/env Rscript
# How close `gaussnet power` comes to the true power, over repeated pilots from
# known populations.
# Usage: bench/power.R PROGRAM [PILOTS]

arguments <- commandArgs(trailingOnly = TRUE)
program <- normalizePath(arguments[1], mustWork = TRUE)
pilots <- if (length(arguments) > 1) as.integer(arguments[2]) else 30
work <- tempfile()
dir.create(work)
setwd(work)

gaussnet <- function(...) {
  status <- system2(program, c(..., "--quiet"), stdout = FALSE)
  stopifnot(status == 0)
}

# The population's settings, in a study with the test that `power` plans for.
write_study <- function(settings, sizes) {
  writeLines(c(
    "replicates = 500", "[data]", "generator = 'chain'", "decay = 0.7", "p = 8",
    sprintf("n = [%s]", toString(sizes)), settings,
    "[[method]]", "kind = 'permutation'", "permutations = 199"
  ), "truth.toml")
}

true_power <- function() {
  gaussnet("run truth.toml --out truth")
  summary <- read.csv("truth/summary.csv")
  summary <- summary[summary$metric == "rejection", ]
  summary$value[order(summary$n)]
}

# One pilot's power curve, or NAs if it shows no difference to plan for.
planned_power <- function(pilot, n, sizes, pairing, replicates) {
  gaussnet(
    "replay truth.toml --out truth --to pilot",
    sprintf("--cell n=%d --replicate %d", n, pilot)
  )
  unlink("plan", recursive = TRUE)
  gaussnet(
    "power pilot/data.csv --group group --out plan", pairing, "--seed", pilot,
    "--n", paste(sizes, collapse = ","), "--replicates", replicates
  )
  read.csv("plan/power.csv")$power[seq_along(sizes)] + 0
}

scenario <- function(label, settings, n, pairing = "--unpaired") {
  sizes <- n * c(0.5, 1, 2)
  write_study(c("truth = 'differential'", settings), sizes)
  truth <- true_power()
  planned <- vapply(
    seq_len(pilots), planned_power, numeric(3), n, sizes, pairing, 40
  )
  cat(sprintf(
    "\n%s: %d of %d pilots of %d gave a plan\n",
    label, sum(!is.na(planned[1, ])), pilots, n
  ))
  quartiles <- t(apply(planned, 1, quantile, 1:3 / 4, na.rm = TRUE))
  print(cbind(n = sizes, truth, quartiles), digits = 2)
}

scenario("One edge", "changed_edges = 1", 60)
scenario("Three edges", "changed_edges = 3", 40)
scenario(
  "Two edges, paired", c("changed_edges = 2", "dependence = 'paired'"), 40,
  "--paired"
)

write_study("truth = 'identical'", c(20, 40))
planned <- vapply(
  seq_len(5 * pilots), planned_power, numeric(1), 40, 40, "--unpaired", 1
)
cat(sprintf(
  "\nIdentical networks: %d of %d pilots show no difference to plan for\n",
  sum(is.na(planned)), 5 * pilots
))
