# Finds functions' names and their parameters' names in CUDA source. Types are left to the compiler,
# and so is every error: what cannot be read here is passed over.

token_pattern <- paste0("(?s)", paste(collapse = "|", c(
  line_comment = "//(?:[^\\\\\n]++|\\\\\r?\n?)*+",
  block_comment = "/\\*(?:[^*]++|\\*(?!/))*+(?:\\*/)?",
  directive = "#(?:[^\\\\\n/]++|\\\\\r?\n?|/\\*(?:[^*]++|\\*(?!/))*+|/)*+",
  raw_string = "(?:u8|[uUL])?R\"([^ ()\\\\\n]{0,16})\\(.*?(?:\\)\\1\"|\\z)",
  string = "\"(?:[^\"\\\\\n]++|\\\\.)*+\"?",
  number = "[.]?[0-9](?:[eEpP][-+]|['.\\w])*+",
  character = "'(?:[^'\\\\\n]++|\\\\.)*+'?",
  word = "[A-Za-z_$\\x80-\\xff][\\w$\\x80-\\xff]*+",
  symbol = "::|->|\\S"
)))

# The text of each token, and the line that it starts on.
tokenize <- function(code) {
  Encoding(code) <- "bytes"
  find <- function(pattern) gregexpr(pattern, code, perl = TRUE, useBytes = TRUE)[[1]]
  starts <- find(token_pattern)
  if (starts[1] < 0) {
    return(list(text = character(), line = integer()))
  }
  text <- substring(code, starts, starts + attr(starts, "match.length") - 1)
  Encoding(text) <- "UTF-8"
  breaks <- find("\n")
  list(text = text, line = findInterval(starts, breaks[breaks > 0]) + 1L)
}

matches <- function(pattern, text) {
  grepl(pattern, text, perl = TRUE, useBytes = TRUE)
}

is_code <- function(text) {
  !matches("^(//|/\\*|#)", text)
}

is_word <- function(text) {
  matches("^[A-Za-z_$\\x80-\\xff][^\"]*$", text)
}

# How many of these brackets enclose each token. A bracket lies outside itself.
nesting <- function(text, opening = c("(", "[", "{"), closing = c(")", "]", "}")) {
  opens <- text %in% opening
  cumsum(opens - text %in% closing) - opens
}

# The words that may have parentheses and are not a function's name.
specifiers <- c(
  "__launch_bounds__", "__maxnreg__", "__cluster_dims__", "__attribute__", "__declspec", "alignas",
  "decltype", "noexcept", "throw"
)

qualifiers <- c(
  "const", "volatile", "__restrict__", "__restrict", "__grid_constant__", "register", "struct",
  "class", "enum", "typename"
)

type_words <- c("bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double")

# A parameter's text, its name (NA if it has none) and its default's tokens.
read_parameter <- function(text) {
  equals <- match("=", text, length(text) + 1)
  declared <- text[seq_len(equals - 1)]
  outside <- declared[nesting(declared, c("(", "[", "<"), c(")", "]", ">")) == 0]
  words <- which(is_word(outside) & !outside %in% c(qualifiers, specifiers))
  last <- words[length(words)]
  is_named <- length(words) > 1 && !outside[last] %in% type_words && outside[last - 1] != "::"
  shown <- gsub(" ?(::|<|\\[) ?| ([]*&,>])", "\\1\\2", paste(declared, collapse = " "))
  name <- if (is_named) outside[last] else NA_character_
  list(text = shown, name = name, default = text[-seq_len(equals)])
}

read_parameters <- function(text) {
  if (length(text) == 0 || identical(text, "void")) {
    return(list())
  }
  # `<` opens a template's arguments only if a `>` closes it.
  angles <- if (sum(text == "<") == sum(text == ">")) nesting(text, "<", ">") else 0
  is_comma <- text == "," & nesting(text) == 0 & angles == 0
  unname(lapply(split(text[!is_comma], cumsum(is_comma)[!is_comma]), read_parameter))
}

# `text` is all that stands before a function's body or semicolon. NULL if it is no function.
read_declaration <- function(text) {
  depth <- nesting(text)
  before_arrow <- cumsum(text == "->" & depth == 0) == 0
  previous <- c("", text)[seq_along(text)]
  opening <- which(text == "(" & depth == 0 & before_arrow)
  opening <- opening[is_word(previous[opening]) & !previous[opening] %in% specifiers]
  if (length(opening) == 0) {
    return(NULL)
  }
  opening <- max(opening)
  inside <- seq_along(text) > opening & cumsum(seq_along(text) > opening & depth <= 0) == 0
  first <- opening - 1
  while (first > 2 && text[first - 1] == "::" && is_word(text[first - 2])) first <- first - 2
  list(
    name = text[opening - 1], path = paste(text[first:(opening - 1)], collapse = ""),
    head = text[seq_len(first - 1)], parameters = read_parameters(text[inside])
  )
}

# For each of the positions `at`, the namespaces around it, as "a::b::".
namespaces_at <- function(text, at) {
  braces <- which(text %in% c("{", "}"))
  open <- character()
  prefixes <- character(length(braces))
  for (k in seq_along(braces)) {
    if (text[braces[k]] == "}") {
      open <- open[-length(open)]
    } else {
      first <- braces[k] - 1
      while (first > 2 && text[first - 1] == "::") first <- first - 2
      is_named <- first > 1 && text[first - 1] == "namespace"
      own <- if (is_named) paste(c(text[first:(braces[k] - 1)], "::"), collapse = "")
      open[length(open) + 1] <- paste0("", open[length(open)], own)
    }
    prefixes[k] <- paste0("", open[length(open)])
  }
  c("", prefixes)[findInterval(at, braces) + 1]
}

# The functions that follow the tokens that `is_mark` picks. Each has its `name`, its `path` through
# the namespaces, the `head` before its name, its `parameters`, the mark's `line`, and whether it
# `is_defined` there. One that cannot be read has only a line.
find_functions <- function(tokens, is_mark) {
  marked <- is_mark(tokens$text)
  kept <- is_code(tokens$text)
  text <- tokens$text[kept]
  starts <- cumsum(kept)[marked] + !kept[marked]
  ends <- c(which(text %in% c("{", ";") & nesting(text, "(", ")") <= 0), length(text) + 1)
  ends <- ends[findInterval(starts - 1, ends) + 1]
  # A declaration ends before the next, so that the work is linear whatever the text.
  limits <- pmin(ends, c(starts[-1], Inf)[seq_along(starts)])
  Map(function(start, limit, scope, line) {
    found <- read_declaration(text[seq(start, length.out = limit - start)])
    if (!is.null(found)) found$path <- paste0(scope, found$path)
    c(found, list(line = line, is_defined = identical(text[limit], "{")))
  }, starts, limits, namespaces_at(text, starts - 1), tokens$line[marked])
}

# What the directives name: `quoted` between quotes, and `bracketed` between angle brackets.
find_includes <- function(tokens) {
  named <- function(open, close) {
    pattern <- sprintf("(?s)^#\\s*include\\s*%1$s([^%2$s\n]+)%2$s.*", open, close)
    sub(pattern, "\\1", tokens$text[matches(pattern, tokens$text)], perl = TRUE, useBytes = TRUE)
  }
  list(quoted = named("\"", "\""), bracketed = named("<", ">"))
}
