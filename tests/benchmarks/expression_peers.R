# Run limma, edgeR, DESeq2 and sva as their manuals do, on the studies listed in <folder>/jobs.tsv.
# Each job's values are doubles in <folder>/<study>.bin, by column, with the first group first.
# Needs Debian's r-bioc-edger, r-bioc-deseq2, r-bioc-sva and r-cran-statmod.

suppressMessages({library(edgeR); library(DESeq2); library(sva)})
folder <- commandArgs(trailingOnly = TRUE)[1]

filtered <- function(y, X) {
  d <- DGEList(y)
  calcNormFactors(d[filterByExpr(d, X), , keep.lib.sizes = FALSE])
}
listed <- function(p) as.integer(names(which(p.adjust(p, "BH") <= 0.05)))
by_limma <- function(y, X, counts) {
  listed(eBayes(lmFit(if (counts) voom(y, X) else y, X))$p.value[, 2])
}
methods <- list(
  limma = function(y, g, X, counts) by_limma(if (counts) filtered(y, X) else y, X, counts),
  edgeR = function(y, g, X, counts) {
    test <- glmQLFTest(glmQLFit(estimateDisp(filtered(y, X), X), X, robust = TRUE), 2)$table
    listed(setNames(test$PValue, rownames(test)))
  },
  DESeq2 = function(y, g, X, counts) {
    data <- DESeqDataSetFromMatrix(filtered(y, X)$counts, data.frame(g), ~g)
    test <- results(DESeq(data, quiet = TRUE), alpha = 0.05)
    as.integer(rownames(test)[which(test$padj <= 0.05)])
  },
  sva = function(y, g, X, counts) {
    if (counts) y <- filtered(y, X)
    set.seed(1)
    found <- sva(if (counts) cpm(y, log = TRUE) else y, X, X[, 1, drop = FALSE])
    by_limma(y, if (found$n.sv) cbind(X, found$sv) else X, counts)
  }
)

jobs <- read.delim(file.path(folder, "jobs.tsv"))
is_timed <- nrow(jobs) < 20  # collecting garbage first takes longer than most jobs
for (row in seq_len(nrow(jobs))) {
  job <- jobs[row, ]
  g <- factor(rep(0:1, c(job$first, job$second)))
  values <- readBin(file.path(folder, paste0(job$study, ".bin")), "double", job$genes * length(g))
  y <- matrix(values, job$genes, dimnames = list(seq_len(job$genes) - 1, NULL))
  run <- function() methods[[job$method]](y, g, model.matrix(~g), job$counts == 1)
  jobs$seconds[row] <- system.time(rows <- suppressMessages(run()), gcFirst = is_timed)[["elapsed"]]
  jobs$rows[row] <- paste(rows, collapse = " ")
  jobs$version[row] <- as.character(packageVersion(job$method))
}
write.table(jobs, file.path(folder, "done.tsv"), sep = "\t", row.names = FALSE)
