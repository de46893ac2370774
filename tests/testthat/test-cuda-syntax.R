kernels_in <- function(code) {
  found <- find_functions(tokenize(code), function(text) text == "__global__")
  found <- Filter(function(kernel) !is.null(kernel$name), found)
  setNames(lapply(found, function(k) argument_names(k$parameters)), vapply(found, `[[`, "", "path"))
}

test_that("kernels are found past comments, strings, directives and attributes", {
  code <- '
    // __global__ void a(int no) {} \\
       __global__ void b(int no) {}
    /* __global__ void c(int no) {} */
    #define K __global__ void d(int no) \\
      {}
    const char* s = "__global__ void e(int no) {} \\" "; char q = \'"\';
    const char* r = R"x( )" __global__ void f(int no) {} )x";
    int big = 1\'000;
    extern "C" __global__ void __launch_bounds__(256, 2) one(
        double* __restrict__ y /* , no */, const unsigned long n = max(1, 2)) {}
    namespace p::q { namespace { template <class T, int N = 2>
    static __global__ auto two(Pair<T, N> pair, const T x[], ns::type, unsigned int) -> void {} } }
    void __global__ three(void) {}'
  expect_same(kernels_in(code), list(
    one = c("y", "n"), `p::q::two` = c("pair", "x", "arg3", "arg4"), three = character()
  ))
})

test_that("markers give their line, names and plain defaults", {
  unit <- list(label = "a.cu", text = '// caf\u00e9
    namespace n {
    // [[gpuvec::export]]
    // A comment.
    std::pair<int, int> f(int a, double b = -1e-3f, bool c = true, std::string d = "x y",
                          T* e = nullptr, int f = 010, int g = 1 << 3) { return {}; }
    }')
  export <- find_exports(unit, NULL)[[1]]
  expect_same(export[c("path", "line")], list(path = "n::f", line = 3L))
  expected <- function(a, b = 0, c = TRUE, d = "x y", e = NULL, f, g, ...) NULL
  formals(expected)$b <- -1e-3
  expect_same(formals(export_function(export, NULL)), formals(expected))
})

test_that("a marker in the wrong place is an error with its line", {
  misplaced <- function(text) find_exports(list(label = "a.cu", text = text), NULL)
  refuses(misplaced("\n// [[gpuvec::export]]"), "line 2 of a.cu must stand before a function")
  refuses(misplaced("// [[gpuvec::export]]\nint x = 1;"), "before a function")
  refuses(misplaced("// [[gpuvec::export]]\n__global__ void k() {}"), "host function")
  refuses(misplaced("// [[gpuvec::export(x)]]\nvoid f() {}"), "no options")
})

test_that("any jumble of C is read or refused, with no other error and no warning", {
  withr::local_seed(1)
  pieces <- c(
    "__global__", "// [[gpuvec::export]]\n", "void", "f", "int", "x", "const", "namespace", "::",
    "(", "(", ")", ")", "{", "}", "<", ">", "[", "]", ",", ";", "=", "*", "->", "\"", "'", "R\"(",
    "/*", "*/", "//", "\\", "\n", "#include", "\u00e9", "1e+", "...", "decltype"
  )
  whole <- "namespace n { // [[gpuvec::export]]\n void f ( int x = 1 , T < 1 > y ) { } }"
  whole <- strsplit(whole, " ")
  for (round in 1:600) {
    text <- if (round %% 2 == 0) sample(pieces, sample(0:25, 1), TRUE) else whole[[1]]
    text[sample(length(text), min(2, length(text)))] <- sample(pieces, 1)
    code <- paste(text, collapse = " ")
    read <- function() {
      kernels_in(code)
      find_includes(tokenize(code))
      lapply(find_exports(list(label = "a.cu", text = code), NULL), export_function, NULL)
      "read"
    }
    found <- tryCatch(read(), gpuvec_bad_argument = function(e) "read", condition = identity)
    expect_same(found, "read", info = code)
  }
})

test_that("long comments and strings do not exhaust the matcher", {
  long <- strrep("a * b \\x ", 1e5)
  code <- sprintf('/* %1$s */ // %1$s\n "%1$s" R"(%1$s)" #if %1$s\n', long)
  expect_same(kernels_in(paste(code, "__global__ void k(int n) {}")), list(k = "n"))
})
