library(testthat)
library(gpuvec)

test_check("gpuvec")
