# susieR's 95% credible sets for one whitened trait: a line of SNP numbers, from 0, for each set.
arguments <- commandArgs(trailingOnly = TRUE)
n <- as.integer(arguments[2])
read_matrix <- function(name) {
  path <- file.path(arguments[1], name)
  matrix(readBin(path, "double", file.size(path) / 8), n)
}
whitened <- read_matrix("whitened")
fit <- susieR::susie(whitened[, -1], whitened[, 1], L = 12, intercept = FALSE,
                     standardize = FALSE, coverage = NULL, min_abs_corr = NULL)
cat(as.character(packageVersion("susieR")), "\n")
for (set in susieR::susie_get_cs(fit, X = read_matrix("genotypes"))$cs) cat(set - 1, "\n")
