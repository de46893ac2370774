# Draws the results of run-jobs.R.
#
#   Rscript plot-jobs.R results.csv plot.png

arguments <- commandArgs(trailingOnly = TRUE)
results <- read.csv(arguments[1])
results <- results[order(results$ratio), ]
rows <- seq_len(nrow(results))
colours <- c(later = "#0072B2", first = "#D55E00")

png(arguments[2], width = 1200, height = 860, res = 150)
par(mar = c(4, 8, 0.5, 1), las = 1, cex = 0.85, bty = "n")
plot(
  results$ratio, rows,
  type = "n", log = "x", axes = FALSE, xlim = range(0.5, results[c("ratio", "first_ratio")]),
  xlab = "Speed under gpu_run(), in times that of base R", ylab = ""
)
ticks <- c(0.5, 1, 3, 10, 30, 100, 300, 1000)
abline(h = rows, v = ticks, col = "grey92")
abline(v = 1, col = "grey35")
axis(1, ticks, as.character(ticks))
axis(2, rows, gsub("_", " ", results$job), tick = FALSE, gap.axis = -1)
points(results$ratio, rows, pch = 19, col = colours[["later"]])
points(results$first_ratio, rows, pch = 1, col = colours[["first"]], lwd = 1.5)
legend(
  "bottomright", c("later runs", "first run, with its compiles"),
  pch = c(19, 1), col = colours, bg = "white", box.col = "grey92"
)
invisible(dev.off())
