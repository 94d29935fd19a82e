#!/usr/bin/env Rscript
# The permutation test beside NetworkComparisonTest (NCT), which must be
# installed. Run it from the repository's root.
# Usage: bench/nct.R PROGRAM [speed] [power]

arguments <- commandArgs(trailingOnly = TRUE)
program <- normalizePath(arguments[1], mustWork = TRUE)
cases <- if (length(arguments) > 1) arguments[-1] else c("speed", "power")
work <- tempfile()
set.seed(1)

gaussnet <- function(...) {
  status <- system2(program, c(..., "--threads 1 --quiet"), stdout = FALSE)
  stopifnot(status == 0)
}

cpu_seconds <- function(expression) {
  sum(system.time(expression)[-3], na.rm = TRUE)
}

# Both tests take a file whose columns are an id, a group and the variables.
ours <- function(file, paired, permutations) {
  gaussnet(
    "compare", file, "--group", names(read.csv(file, nrows = 1))[2],
    if (paired) "--paired" else "--unpaired", "--test-only --out", work,
    sprintf("--set permutations=%d", permutations)
  )
  jsonlite::read_json(file.path(work, "result.json"))$p_value
}

nct <- function(file, paired, permutations) {
  data <- read.csv(file)
  data <- data[order(data[[1]]), ]
  groups <- split(data[-(1:2)], data[[2]])
  fit <- suppressMessages(NetworkComparisonTest::NCT(
    groups[[1]], groups[[2]],
    it = permutations, paired = paired, progressbar = FALSE, verbose = FALSE
  ))
  c(structure = fit$nwinv.pval, strength = fit$glstrinv.pval)
}

# The difference between two runs leaves out loading, reading and reporting.
per_permutation <- function(test, file, few, many) {
  test(file, TRUE, few)
  long <- cpu_seconds(test(file, TRUE, many))
  (long - cpu_seconds(test(file, TRUE, few))) / (many - few)
}

if ("speed" %in% cases) {
  gaussnet("example --out", work)
  file <- file.path(work, "simulated-cpgs.csv")
  own <- per_permutation(ours, file, 999, 49999)
  peer <- per_permutation(nct, file, 5, 105)
  cat(sprintf(
    "310 pairs x 22, CPU per permutation: gaussnet %.3f ms, NCT %.1f ms, %s\n",
    1000 * own, 1000 * peer, sprintf("ratio %.0f", peer / own)
  ))
}

# Both tests get the first replicates of a study's cell, and 99 permutations.
if ("power" %in% cases) {
  for (truth in c("truth=identical", paste0("changed_edges=", 1:3))) {
    cell <- paste0("generator=chain,p=10,n=100,", truth)
    p_values <- vapply(1:100, function(replicate) {
      gaussnet(
        "replay few-edges --method permutation --cell", cell,
        "--replicate", replicate, "--out", file.path(work, "study"),
        "--to", work
      )
      file <- file.path(work, "data.csv")
      c(gaussnet = ours(file, FALSE, 99), nct(file, FALSE, 99))
    }, numeric(3))
    cat(cell, "\n")
    print(rowMeans(p_values <= 0.05))
  }
}
