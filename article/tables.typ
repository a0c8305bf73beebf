// The article's tables, each straight from the results.

#import "layout.typ": notes, ruled
#import "results.typ": *

#let MARKS = ("replicated": sym.checkmark, "not replicated": sym.times, "inconclusive": "?")

// Each change of reading that reverses a verdict in a table gets a letter, and a note beneath the table.
#let reversals(rows) = distinct(rows.filter(row => row.reverses_if != ""), "Reverses if")

#let letter(row, rows) = {
  let place = reversals(rows).position(words => words == row.at("Reverses if"))
  if place != none { super(typographic: false, size: 0.8em, numbering("a", place + 1)) }
}

#let reversal-notes(rows) = notes({
  [The verdict reverses under these changes of reading. ]
  for (place, words) in reversals(rows).enumerate(start: 1) {
    let changes = words.split(", plus ").len()
    if changes > 3 { words = "no fewer than " + str(changes) + " changes at once" }
    [#numbering("(a)", place)~#upper(words.first())#words.slice(1).replace("'", "’"). ]
  }
})

#let ensemble-table(rows) = {
  let cells(row) = (
    name-of(row.claim.trim("-beats-members")),
    row.series,
    interval(row, write: fine-ratio),
    [#row.Verdict#letter(row, rows)],
    interval(row, prefix: "control_", write: fine-ratio),
  )
  ruled(("Ensemble", "Series", "Its best network", "Verdict", "The control"), rows.map(cells))
  reversal-notes(rows)
}

#let fill-table(rows) = {
  let cell(claim, series) = {
    let row = rows.find(row => row.claim == claim and row.series == series)
    if row == none [not tested] else [#interval(row)~#MARKS.at(row.verdict)#letter(row, rows)]
  }
  let cells(series) = {
    let first = where(rows, series: series).first()
    (
      series.replace(" (stand-in)", "*"),
      ..distinct(rows, "claim").map(claim => cell(claim, series)),
      [#interval(first, prefix: "control_")#if first.control == "the previous value" [†]],
    )
  }
  let headings = ("Series", "Spline", "MI", "OCSFCM", "Strongest of all", "Control")
  ruled(headings, distinct(rows, "series").map(cells))
  reversal-notes(rows)
}

#let companion-table(rows) = {
  let signed(effect) = if effect > 0 { "+" } + fixed(effect, 3)
  let cells(statement) = {
    let own = where(rows, statement: statement)
    let by-series = own.map(row => (row.series, interval(row, write: signed), [#row.verdict#letter(row, rows)]))
    (table.hline(stroke: 0.3pt + gray), table.cell(rowspan: own.len(), statement.replace("'", "’")), by-series)
  }
  let headings = ("Claim, in our words", "Data", "Effect", "Verdict")
  ruled(headings, distinct(rows, "statement").map(cells), columns: (1fr, auto, auto, auto))
  reversal-notes(rows)
}

#let board(task) = result("10_leaderboard_" + lower(task))
#let against-default(task) = where(result("10_leaderboard_versus"), task: task)

#let board-table(task, heading) = {
  let marks = ("better": "<", "worse": ">", "not told apart": "≈")
  let cells(row) = (
    name-of(row.method),
    relative(row),
    if row.covered == "" [] else { percent(row.covered) },
    if row.method == "auto" [] else { marks.at(one(against-default(task), rival: row.method).verdict) },
  )
  let headings = (heading, "Relative MSE", "Covered", "Default")
  show table: set text(size: 8.5pt)
  ruled(headings, board(task).map(cells), columns: (1fr, auto, auto, auto), align: (left, left, right, center))
}
