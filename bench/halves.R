#!/usr/bin/env Rscript
# How often `compare` calls two random halves of one real group different.
# A file's columns are an id, a group and the variables.
# Usage: bench/halves.R PROGRAM SPLITS FILE...

arguments <- commandArgs(trailingOnly = TRUE)
program <- normalizePath(arguments[1], mustWork = TRUE)
splits <- as.integer(arguments[2])
halves <- tempfile(fileext = ".csv")
out <- tempfile()
set.seed(1)

rejects <- function(seed, rows) {
  half <- sample(rep_len(c("a", "b"), nrow(rows)))
  write.csv(cbind(half, rows), halves, row.names = FALSE)
  status <- system2(program, stdout = FALSE, stderr = FALSE, c(
    "compare", halves, "--group half --test-only --threads 1 --seed", seed,
    "--set permutations=199 --out", out
  ))
  stopifnot(status == 0)
  jsonlite::read_json(file.path(out, "result.json"))$differential
}

for (file in arguments[-(1:2)]) {
  data <- na.omit(read.csv(file))
  rates <- vapply(split(data[-(1:2)], data[[2]]), function(rows) {
    mean(vapply(seq_len(splits), rejects, TRUE, rows))
  }, 0)
  cat(basename(file), sprintf("mean %.3f:", mean(rates)), rates, "\n")
}
