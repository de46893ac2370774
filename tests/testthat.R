library(testthat)
library(gpuvec)

test_check("gpuvec", filter = Sys.getenv("GPUVEC_TEST_EXCEPT", "^$"), invert = TRUE)
