# Time bigstatsr's cross-validated lasso: Rscript this PREFIX FAMILY THREADS. Prints JSON.
arguments <- commandArgs(TRUE)
prefix <- arguments[1]
family <- arguments[2]
threads <- as.integer(arguments[3])
suppressMessages(library(bigsnpr))
options(bigstatsr.ncores.max = threads)

study <- read.csv(paste0(prefix, ".csv"))
genotypes <- snp_attach(snp_readBed(paste0(prefix, ".bed"), backingfile = tempfile()))$genotypes
regression <- if (family == "normal") big_spLinReg else big_spLogReg
seconds <- system.time(
  model <- regression(genotypes, study[[family]], K = 5, ind.sets = study$fold, ncores = threads)
)[["elapsed"]]
selected <- attr(model, "ind.col")[summary(model)$beta[[1]] != 0] - 1
cat(sprintf(
  '{"seconds": %f, "selected": [%s], "version": "%s"}\n',
  seconds, paste(as.integer(selected), collapse = ", "), packageVersion("bigstatsr")
))
