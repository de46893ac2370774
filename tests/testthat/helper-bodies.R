# A seeded writer of random loop bodies, with branches, loops, a helper and awkward values.

one_of_these <- function(...) {
  choices <- as.list(substitute(list(...)))[-1]
  eval(choices[[sample.int(length(choices), 1)]], parent.frame())
}

written_leaf <- function() {
  one_of_these(
    quote(i), quote(a), quote(b), quote(a), quote(b), quote(odd[i]), quote(whole[i]), 2L, 0.5, -3,
    TRUE, 0L, one_of_these(NA, 1L, 7, Inf, 2e9)
  )
}

# Only operations that give R's very bits, so that both take the same branches.
written_number <- function(depth = 3) {
  if (depth == 0) {
    return(written_leaf())
  }
  part <- function() written_number(sample.int(depth, 1) - 1)
  operate <- function(names) call(sample(names, 1), part(), part())
  one_of_these(
    operate(c("+", "-", "*")), operate(c("+", "-", "*", "/", "%/%")),
    operate(c("<", "==", ">=", "&", "|")), operate(c("max", "min", "helper")),
    call(sample(c("-", "abs", "floor", "!", "is.na", "as.integer"), 1), part()),
    call("if", written_test(depth - 1), part(), part()), call("ifelse", part(), part(), part()),
    call(sample(c("length", "max", "anyNA"), 1), call("c", written_vector(depth - 1), 1L)),
    bquote(c(.(written_vector(depth - 1)), 0L)[i %% 3 + 1])
  )
}

written_test <- function(depth) {
  test <- function() {
    call("isTRUE", call(sample(c("<", ">", "!="), 1), written_number(depth), written_leaf()))
  }
  one_of_these(test(), test(), call("&&", test(), test()), call("||", test(), test()))
}

written_vector <- function(depth) {
  if (depth == 0) {
    return(one_of_these(quote(v), quote(v), quote(w), quote(1:3), quote(seq_len(i %% 4))))
  }
  part <- written_vector(depth - 1)
  one_of_these(
    call(sample(c("+", "*", ">"), 1), part, written_number(depth - 1)),
    call("c", part, written_number(depth - 1)),
    call(sample(c("rev", "sort", "order", "abs"), 1), part), bquote(.(part)[-1]), quote(v[v > a]),
    quote(w + rev(w)),
    call("if", written_test(0), part, written_vector(0))
  )
}

written_statement <- function(depth, in_loop = FALSE) {
  block <- function(in_loop) {
    as.call(c(as.name("{"), replicate(sample.int(3, 1), written_statement(depth - 1, in_loop))))
  }
  plain <- function() {
    one_of_these(
      call("<-", one_of_these(quote(a), quote(b)), written_number()),
      call("<-", one_of_these(quote(a), quote(b)), written_number()),
      call("<-", one_of_these(quote(v), quote(w)), written_vector(2)),
      bquote(v[i %% 4 + 1] <- .(written_number(2))), quote(w <- v), quote(b <- a),
      if (in_loop) {
        call("if", written_test(1), one_of_these(quote(break), quote(next)))
      } else {
        call("if", written_test(1), quote(return(list(b, a, w, v))))
      }
    )
  }
  if (depth == 0) {
    return(plain())
  }
  turn <- as.name(paste0("turn", depth))
  one_of_these(
    plain(), call("if", written_test(2), block(in_loop), block(in_loop)),
    call("if", written_test(2), block(in_loop)),
    call("for", turn, quote(seq_len(i %% 3)), block(TRUE)),
    call("{", call("<-", turn, 0), call("while", bquote((.(turn) <- .(turn) + 1) < 4), block(TRUE)))
  )
}

# A function of `i`, from 1 to 24.
random_body <- function(seed) {
  statements <- withr::with_seed(seed, replicate(4, written_statement(2)))
  start <- expression(a <- i, b <- odd[25 - i], v <- c(1L, i, 3L), w <- v / 2)
  scope <- list2env(parent = globalenv(), list(
    odd = rep(c(0, -1.5, 2, NA, 1e300, -Inf, 0.25, 7), 3),
    whole = rep(c(0L, -1L, NA, 2147483647L, 4L, 9L), 4)
  ))
  scope$helper <- eval(quote(function(x, y, z = x - 1L) if (is.na(y)) z else y + z), scope)
  as.function(
    c(
      formals(function(i) NULL),
      as.call(c(as.name("{"), start, statements, quote(list(a, b, v, w))))
    ), scope
  )
}

# The library that g++ builds from C++ `texts`, with gpuvec's own headers and flags.
built_library <- function(texts, frame = parent.frame()) {
  folder <- withr::local_tempdir(.local_envir = frame)
  utils::untar(
    system.file("tools", "sources.tar.gz", package = "gpuvec"), exdir = folder, tar = "internal"
  )
  paths <- file.path(folder, c("bodies.cpp", "bodies.so"))
  writeLines(texts, paths[1])
  flags <- c(
    "-std=c++17", "-O1", "-ffp-contract=off", "-w", "-shared", "-fPIC",
    paste0("-I", file.path(folder, "gpuvec", "src"))
  )
  testthat::expect_identical(
    system2("g++", shQuote(c(flags, paths[1], "-o", paths[2])), env = "LD_PRELOAD="), 0L
  )
  dyn.load(paths[2])
}
