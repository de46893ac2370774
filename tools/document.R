# Regenerates the Rcpp glue, NAMESPACE and man/. Run it from the repository's root:
#   Rscript tools/document.R
Rcpp::compileAttributes()

# roxygen2 needs only the R code, so nothing is compiled.
load_r_code <- function(path) {
  code <- new.env()
  methods::setPackageName("gpuvec", code)
  for (file in list.files(file.path(path, "R"), full.names = TRUE)) sys.source(file, code)
  code
}
roxygen2::roxygenise(load_code = load_r_code)
