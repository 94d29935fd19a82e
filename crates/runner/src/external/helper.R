# Serves the functions of a user's R script over the worker protocol.
# It needs base R only.

# JSON's strings and numbers are valid R, so only its punctuation is rewritten.
from_json <- function(line) {
  pattern <- '"(\\\\.|[^"\\\\])*"|[][{}:,]|[^][{}:,"]+'
  tokens <- regmatches(line, gregexpr(pattern, line, perl = TRUE))[[1]]
  as_r <- c(
    "{" = "list(", "}" = ")", "[" = "c(", "]" = ")", ":" = "=",
    true = "TRUE", false = "FALSE", null = "NULL"
  )
  known <- tokens %in% names(as_r)
  tokens[known] <- as_r[tokens[known]]
  eval(str2lang(paste(tokens, collapse = "")), baseenv())
}

json_text <- function(text) {
  text <- gsub('(["\\\\])', "\\\\\\1", enc2utf8(text))
  paste0('"', gsub("[[:cntrl:]]+", " ", text), '"')
}

json_numbers <- function(x) {
  x <- as.double(x)
  text <- rep("0", length(x))
  text[!is.finite(x)] <- "null"
  text[which(x == 1)] <- "1"
  others <- which(is.finite(x) & x != 0 & x != 1)
  text[others] <- sprintf("%.17g", x[others])
  text
}

# A reply stays in pieces until it is written, since joining long texts is slow.
enclose <- function(open, items, close) {
  pieces <- unlist(Map(c, ",", items), use.names = FALSE)
  c(open, pieces[-1], close)
}

json_object <- function(names, values) {
  enclose("{", Map(c, json_text(names), ":", values), "}")
}

# Printing numbers is slow, and one triangle of a symmetric network is enough.
json_matrix <- function(x, is_network) {
  x <- as.matrix(x)
  if (is_network && nrow(x) == ncol(x)) x[which(lower.tri(x) & x == t(x))] <- 0
  c("[", paste(json_numbers(x), collapse = ","), "]")
}

encode_field <- function(name, value) {
  if (name %in% c("edges", "probabilities", "groups")) {
    if (!is.list(value) || is.data.frame(value)) value <- list(value)
    return(enclose("[", lapply(value, json_matrix, name != "groups"), "]"))
  }
  if (name == "numbers") {
    value <- unlist(value)
    if (is.null(names(value))) stop("`numbers` must have names")
    return(json_object(names(value), json_numbers(value)))
  }
  if (length(value) != 1) stop("`", name, "` must be a single value")
  if (is.logical(value) && !is.na(value)) {
    return(tolower(value))
  }
  json_numbers(value)
}

answer <- function(request, groups) {
  name <- request[["function"]]
  f <- get0(name, globalenv(), mode = "function", inherits = FALSE)
  if (is.null(f)) stop("the script defines no function ", name)
  set.seed(request$seed)
  settings <- request[c("seed", "paired")]
  settings[names(request$settings)] <- request$settings
  result <- if (request$task == "fit") {
    f(groups, settings)
  } else {
    f(request$p, request$n, settings)
  }
  if (!is.list(result) || is.null(names(result))) {
    stop("the function must return a named list")
  }
  result <- result[lengths(result) > 0]
  Map(encode_field, names(result), result)
}

# Answers requests until the input ends. What the script prints is diverted.
serve <- function(path) {
  input <- file("stdin", "rb")
  sink(stderr())
  source(path)
  while (length(line <- readLines(input, 1, encoding = "UTF-8")) > 0) {
    request <- from_json(line)
    read_group <- function(n) {
      matrix(readBin(input, "double", n * request$p, endian = "little"), n)
    }
    groups <- if (request$task == "fit") lapply(request$n, read_group)
    fields <- tryCatch(
      answer(request, groups),
      error = function(error) c(error = json_text(conditionMessage(error)))
    )
    fields <- c(fields, id = json_text(request$id))
    while (sink.number() > 0) sink()
    reply <- c(json_object(names(fields), fields), "\n")
    writeLines(reply, sep = "", useBytes = TRUE)
    flush(stdout())
    sink(stderr())
  }
}

serve(Sys.getenv("GAUSSNET_SCRIPT"))
