#let doc = json("document.json")
#let soft = rgb("#56606b")
#let rule = 0.4pt + rgb("#cfd5db")
#let tones = (good: rgb("#e3f4ea"), warn: rgb("#fdf2d7"), bad: rgb("#fbe5e2"), muted: rgb("#f1f3f5"))

#set document(title: doc.title, author: doc.issuer)
#set text(font: ("DejaVu Sans", "Noto Sans CJK SC"), size: 8.5pt, fill: rgb("#1b2229"))
#set page(
  paper: doc.paper,
  margin: (x: 18mm, top: 16mm, bottom: 20mm),
  footer: context {
    set text(size: 7pt, fill: soft)
    let number = [Page #counter(page).display() of #counter(page).final().first()]
    grid(columns: (1fr, auto), column-gutter: 4mm, doc.reference, number)
  },
  foreground: if doc.watermark != "" {
    rotate(-40deg, text(size: 72pt, weight: "bold", fill: rgb(0, 0, 0, 16), doc.watermark))
  },
)
#show heading.where(level: 1): set text(size: 11.5pt)
#show heading.where(level: 2): set text(size: 9.5pt)
#show heading: set block(above: 1.6em, below: 0.9em)

#let picture(name, ..size) = image(read(name, encoding: none), ..size)

#let fitted(name, height) = layout(room => {
  let natural = measure(picture(name))
  picture(name, width: calc.min(room.width, height * (natural.width / natural.height)))
})

// What might not fit on one page has to be allowed to break.
#let is-long(words) = words.len() > 1000 or words.split("\n").len() > 20

#let blocks = (
  Heading: it => {
    if it.on_new_page { pagebreak(weak: true) }
    heading(level: it.level, it.text)
  },
  Paragraph: it => {
    if it.tone == "" { par(it.text) }
    else if it.tone == "muted" { par(text(size: 7.5pt, fill: soft, it.text)) }
    else { block(width: 100%, inset: 7pt, radius: 2pt, fill: tones.at(it.tone), it.text) }
  },
  Facts: it => block(breakable: is-long(it.pairs.flatten().sum(default: "")), grid(
    columns: (32mm, 1fr) * it.columns,
    column-gutter: 3mm,
    row-gutter: 2.4mm,
    ..it.pairs.map(((label, value)) => (text(fill: soft, label), value)).flatten(),
  )),
  Table: it => {
    set text(size: 7.5pt)
    table(
      columns: range(it.headings.len()).map(at => if at in it.wide { 1fr } else { auto }),
      align: (x, y) => if x in it.numbers { right } else { left },
      inset: (x: 4pt, y: 3.5pt),
      stroke: (x, y) => (bottom: if y == 0 { 0.7pt + soft } else { rule }),
      fill: (x, y) => if y > 0 { tones.at(it.tones.at(y - 1, default: ""), default: none) },
      table.header(..it.headings.map(strong)),
      ..it.rows.flatten(),
    )
  },
  Pictures: it => block(breakable: not it.on_one_page, grid(
    columns: (1fr,) * it.columns,
    gutter: 4mm,
    ..it.pictures.map(((name, caption)) => block(breakable: false, stack(
      spacing: 1.5mm,
      fitted(name, it.height_mm * 1mm),
      text(size: 7.5pt, fill: soft, caption),
    ))),
  )),
)

#grid(
  columns: (1fr, auto),
  column-gutter: 6mm,
  stack(
    spacing: 2.6mm,
    text(fill: soft, doc.issuer),
    text(size: 17pt, weight: "bold", doc.title),
    text(size: 10pt, doc.subtitle),
  ),
  if doc.logo != none { box(width: 45mm, align(right, fitted(doc.logo, 18mm))) },
)
#line(length: 100%, stroke: 1.2pt + rgb("#f2b705"))

#for each in doc.blocks { blocks.at(each.kind)(each) }
