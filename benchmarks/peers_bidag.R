# One chain of BiDAG's order MCMC, for peers.py. Arguments: folder, nodes, fan-in, seed.
# It reads a number of draws, and answers with its CPU seconds so far and then a DAG a line.
suppressMessages(library(BiDAG))
arguments <- commandArgs(trailingOnly = TRUE)
values <- read.csv(file.path(arguments[1], "values.csv"), header = FALSE)
gram <- as.matrix(read.csv(file.path(arguments[1], "gram.csv"), header = FALSE))
nodes <- as.integer(arguments[2])
fan_in <- as.integer(arguments[3])
set.seed(as.integer(arguments[4]))
steps_a_draw <- nodes
columns <- ncol(values)
cpu <- function() sum(proc.time()[1:2])

# Only the sampling loop is timed, so that a chain made in pieces pays for its tables once.
sampling <- 0
invisible(capture.output(suppressMessages(trace(
  "orderMCMCplus1", quote(entered <<- cpu()), quote(sampling <<- sampling + cpu() - entered),
  print = FALSE, where = asNamespace("BiDAG")
))))
entered <- started <- cpu()
score <- scoreparameters("bge", values, bgnodes = if (columns > nodes) (nodes + 1):columns)
score$TN <- unname(gram[, 1:columns])
score$awpN <- columns + gram[1, columns + 1]
# BiDAG has no fan-in limit, but its score has a term for each number of parents.
score$scoreconstvec <- gram[, columns + 2] - 1e4 * (seq_len(columns) > fan_in + 1)
sample_orders <- function(draws, ...) {
  orderMCMC(score, MAP = FALSE, chainout = TRUE, compress = FALSE, stepsave = steps_a_draw,
            iterations = draws * steps_a_draw, hardlimit = 20, ...)
}

input <- file("stdin", "r")
wanted <- as.integer(readLines(input, 1))

# The first chain finds the search space for all. PC's skeleton alone misses sure edges.
saved <- file.path(arguments[1], "space.rds")
if (!file.exists(saved)) {
  space <- iterativeMCMC(score, iterations = 100 * nodes, stepsave = nodes, scoreout = TRUE,
                         verbose = FALSE)$scoretable
  invisible(sample_orders(1, scoretable = space))
  saveRDS(list(space = space, set_up = entered - started), saved, compress = FALSE)
  sampling <- 0
}
saved <- readRDS(saved)

order <- sample(score$labels[1:nodes])
while (length(wanted)) {
  dags <- list()
  while (length(dags) < wanted) {
    # orderMCMC stops silently at 1,000 saved draws, of which the first is the start.
    draws <- min(wanted - length(dags), 999)
    piece <- sample_orders(draws, scoretable = saved$space, startorder = order)$traceadd
    order <- piece$orders[[draws + 1]]
    dags <- c(dags, piece$incidence[-1])
  }
  cells <- vapply(dags, function(dag) intToUtf8(48 + dag[, 1:nodes]), "")
  writeLines(c(paste(saved$set_up, sampling), cells))
  flush(stdout())
  wanted <- as.integer(readLines(input, 1))
}
