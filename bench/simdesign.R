# Prints SimDesign's microseconds per trivial replicate: ten normal values and
# their mean.
#
#   Rscript bench/simdesign.R REPLICATES

replicates <- as.integer(commandArgs(trailingOnly = TRUE)[1])
setwd(tempdir())
simulate <- function(replicates) {
  SimDesign::runSimulation(
    design = SimDesign::createDesign(n = 10),
    replications = replicates,
    generate = function(condition, fixed_objects) rnorm(10),
    analyse = function(condition, dat, fixed_objects) c(mean = mean(dat)),
    summarise = function(condition, results, fixed_objects) colMeans(results),
    verbose = FALSE, progress = FALSE
  )
}
invisible(simulate(100))
time <- system.time(simulate(replicates))
cat(sprintf(
  "SimDesign %s, %d replicates: %.1f us of CPU each\n",
  packageVersion("SimDesign"), replicates,
  1e6 * (time[["user.self"]] + time[["sys.self"]]) / replicates
))
