# Draws the results of run-sweep.R.
#
#   Rscript plot-sweep.R results.csv plot.png

arguments <- commandArgs(trailingOnly = TRUE)
results <- read.csv(arguments[1])
titles <- c(add = "x + y", chain = "exp(-x * x / 2) * y + 1", sum = "sum(x)")
styles <- data.frame(
  by = c("base R", "CuPy", "interpreted", "compiled"),
  label = c("base R", "CuPy", "gpuvec, interpreted", "gpuvec, compiled"),
  colour = c("grey35", "#D55E00", "#0072B2", "#0072B2"), type = c(1, 1, 3, 1)
)

png(arguments[2], width = 1500, height = 540, res = 150)
par(mfrow = c(1, 3), mar = c(4, 4.5, 2, 0.5), las = 1, cex = 0.8, bty = "l")
for (work in names(titles)) {
  plot(
    results$length, results$ms,
    type = "n", log = "xy", axes = FALSE, main = titles[[work]], xlab = "Length", ylab = ""
  )
  axis(1, 10^(2:9), parse(text = paste0("10^", 2:9)), gap.axis = 0)
  axis(2, 10^(-3:3), c("1 \u00b5s", "10 \u00b5s", "0.1 ms", "1 ms", "10 ms", "0.1 s", "1 s"))
  abline(h = 10^(-3:3), col = "grey90")
  for (k in seq_len(nrow(styles))) {
    shown <- results[results$work == work & results$by == styles$by[k], ]
    lines(shown$length, shown$ms, col = styles$colour[k], lty = styles$type[k], lwd = 2)
  }
  if (work == "sum") {
    legend("topleft", styles$label, col = styles$colour, lty = styles$type, lwd = 2, bty = "n")
  }
}
invisible(dev.off())
