// Reading the results and writing their numbers. `make article` puts data/results/ and package.json beside this file.

#let package = json("package.json")
#let name-of(method) = package.labels.at(method, default: method)

// Stops the build rather than print a sentence that is no longer true.
#let expect(holds, sentence) = assert(holds, message: "the results no longer bear out that " + sentence)

#let NUMBER = regex("^-?[0-9.]+(e[-+]?[0-9]+)?$")
#let typed(cell) = if NUMBER in cell { float(cell) } else { cell }

#let result(file) = csv("results/" + file + ".csv", row-type: dictionary).map(row => {
  row.pairs().map(((key, cell)) => (key, typed(cell))).to-dict()
})

// The rows that have the given value, or one of the given values, in each named column. There must be some.
#let where(rows, ..wanted) = {
  for (key, values) in wanted.named() {
    rows = rows.filter(row => row.at(key) in (values,).flatten())
  }
  assert(rows.len() > 0, message: "no result has " + repr(wanted.named()))
  rows
}

#let one(rows, ..wanted) = {
  let found = where(rows, ..wanted)
  assert(found.len() == 1, message: "several results have " + repr(wanted.named()))
  found.first()
}

#let column(rows, key) = rows.map(row => row.at(key))
#let distinct(rows, key) = column(rows, key).dedup()
#let least(rows, key) = calc.min(..column(rows, key))
#let most(rows, key) = calc.max(..column(rows, key))
#let count(rows, test) = rows.filter(test).len()

#let replicated(row) = row.verdict == "replicated"
#let refuted(row) = row.verdict == "not replicated"

#let fixed(value, decimals) = {
  let (whole, ..fraction) = str(calc.round(value, digits: decimals)).split(".")
  if decimals == 0 { return whole }
  whole + "." + (fraction.join() + "0" * decimals).slice(0, decimals)
}

// Two decimals for a small number, and fewer for a large one.
#let number(value) = fixed(value, if value < 10 { 2 } else if value < 100 { 1 } else { 0 })
#let rough(value) = fixed(value, if value < 10 { 1 } else { 0 })
#let percent(share, decimals: 0) = fixed(100 * share, decimals) + "%"
#let fine-percent = percent.with(decimals: 1)

// An effect is the logarithm of a ratio of errors.
#let ratio(effect) = number(calc.exp(effect))
#let rough-ratio(effect) = rough(calc.exp(effect))
#let fine-ratio(effect) = fixed(calc.exp(effect), 3)

#let span(values, write: str) = (calc.min(..values), calc.max(..values)).map(write).dedup().join(" to ")
#let out-of(part, whole) = if part == 0 { "none of the " } else { str(part) + " of " } + str(whole)
#let share-of(rows, test) = out-of(count(rows, test), rows.len())
#let listing(items) = if items.len() == 0 { "none" } else { items.join(", ", last: " and ") }

// A value with its interval, which never breaks across lines.
#let bracketed(value, low, high, write) = box(write(value) + " [" + write(low) + ", " + write(high) + "]")
#let interval(row, prefix: "", write: ratio) = {
  bracketed(..("effect", "low", "high").map(key => row.at(prefix + key)), write)
}
#let relative(row) = bracketed(row.relative_error, row.low, row.high, number)

#let claims = result("claims_in_words")
