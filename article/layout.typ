// The look of the page. It uses only the fonts that come with Typst.

#let report(title: none, author: none, date: none, body) = {
  set document(title: title, author: author, date: date)
  set page(paper: "a4", margin: (x: 2.3cm, top: 2.1cm, bottom: 2.3cm), numbering: "1")
  set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", region: "gb")
  set par(justify: true, leading: 0.58em, spacing: 0.95em)
  set enum(spacing: 0.8em)
  set list(spacing: 0.8em)
  set heading(numbering: "1.1")
  show heading.where(level: 1): set text(size: 12.5pt)
  show heading.where(level: 2): set text(size: 11pt)
  show heading: set block(above: 1.3em, below: 0.7em)
  set figure(placement: auto, gap: 0.7em)
  set figure.caption(separator: [. ])
  show figure.where(kind: table): set figure.caption(position: top)
  show figure.caption: caption => align(left, text(size: 9.5pt, caption))
  show table: set text(size: 9pt)
  show table: set par(justify: false)
  show bibliography: set text(size: 9pt)
  show raw: box
  show bibliography: set par(spacing: 0.6em)

  align(center, {
    par(justify: false, text(size: 17pt, weight: "bold", title))
    v(0.3em)
    par(text(size: 11pt, author))
    par(text(size: 9pt)[A replication report, not peer reviewed. #date.display("[month repr:long] [year]").])
  })
  body
}

#let abstract(body) = pad(x: 1cm, y: 0.5em, text(size: 10pt)[*Abstract.* #body])

// A table with a rule above, a rule below and one under its headings.
#let ruled(headings, rows, ..options) = table(
  columns: headings.len(),
  stroke: none,
  align: left,
  inset: (x: 3.5pt, y: 2.8pt),
  ..options,
  table.hline(stroke: 0.7pt),
  table.header(..headings.map(strong)),
  table.hline(stroke: 0.4pt),
  ..rows.flatten(),
  table.hline(stroke: 0.7pt),
)

#let notes(body) = block(width: 100%, above: 0.6em, align(left, text(size: 8.5pt, body)))
