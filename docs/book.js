// What a style sheet cannot do: fit tables and equations to the screen, and rank an exact name first in the search.

const LONG = 26; // characters of a cell that takes a whole line of its card
const REMEDIES = ["grouped", "tight", "stacked"]; // for a table that does not fit, the mildest first

function labelCells(table) {
  const rows = [...(table.tHead?.rows ?? [])];
  const headings = rows.map((row) => [...row.cells].flatMap((cell) => Array(cell.colSpan).fill(cell.textContent)));
  for (const row of table.tBodies[0]?.rows ?? []) {
    // Counted from the right, since a label that spans rows leaves its place empty on the left.
    [...row.cells].reverse().forEach((cell, fromRight) => {
      cell.dataset.heading = headings.map((texts) => texts.at(-1 - fromRight)).filter(Boolean).join(", ");
      cell.classList.toggle("number", /^([^a-z]|\de| to )+$/i.test(cell.textContent));
      if (cell.textContent.endsWith(" ★")) {
        cell.textContent = cell.textContent.replace(" ★", "\u00a0★");
        cell.classList.add("best");
      }
    });
    // A table of results leaves out a label that repeats the one above, which a card needs.
    for (const cell of table.matches(".dataframe") ? row.cells : []) {
      const above = row.previousElementSibling?.cells[cell.cellIndex];
      if (cell.textContent || !above) break;
      cell.dataset.label = above.dataset.label ?? above.textContent;
    }
  }
  let widest = 8;
  for (const cell of table.querySelectorAll("[data-heading]")) {
    const length = (cell.dataset.label ?? cell.textContent).length;
    if (length > LONG) cell.classList.add("long");
    else widest = Math.max(widest, length);
  }
  table.style.setProperty("--column", `min(${widest + 2}ch, 50%)`);
}

// A sentence that labels several rows of results can stand above them, and leave its column's room to the others.
function liftLabels(table) {
  const labels = [...table.rows].map((row) => row.cells[0]);
  if (table.tHead?.rows.length !== 1 || !labels.some((cell) => cell.dataset.label?.length > LONG)) return;
  labels.forEach((cell) => cell.classList.add("lowered"));
  for (const cell of labels.slice(1).filter((cell) => cell.textContent)) {
    const row = cell.parentElement;
    row.insertAdjacentHTML("beforebegin", `<tr class="lifted"><th colspan="${row.cells.length - 1}">${cell.innerHTML}</th></tr>`);
  }
}

function countLines(cell) {
  const text = document.createRange();
  text.selectNodeContents(cell);
  return Math.round(text.getBoundingClientRect().height / parseFloat(getComputedStyle(cell).lineHeight));
}

// Whether some cell runs down the page at a word or two a line.
function isCramped(table) {
  return [...table.querySelectorAll("td")].some((cell) => {
    const lines = countLines(cell);
    return lines > 3 && cell.textContent.split(" ").length < 3 * lines;
  });
}

function room(element) {
  const article = element.closest("section").getBoundingClientRect();
  return article.right - Math.max(article.left, element.parentElement.getBoundingClientRect().left);
}

function fit() {
  const tables = [...document.querySelectorAll("article section table")];
  tables.forEach((table) => table.classList.remove(...REMEDIES));
  for (const remedy of REMEDIES) {
    const wide = tables.filter((table) => table.scrollWidth > room(table) + 1 || isCramped(table));
    wide.forEach((table) => table.classList.add(remedy));
  }
  for (const equation of document.querySelectorAll("article section div.math mjx-math")) {
    equation.style.fontSize = "";
    const scale = (room(equation.closest("div.math")) - 8) / equation.offsetWidth;
    if (scale < 1) equation.style.fontSize = `${Math.floor(100 * scale)}%`;
  }
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("article table").forEach(labelCells);
  document.querySelectorAll("article table.dataframe").forEach(liftLabels);
  fit();
  const query = new URLSearchParams(location.search).get("q")?.trim().toLowerCase();
  if (window.Scorer) Scorer.score = ([, name, , , score]) => score + (name.toLowerCase() === query ? 100 : 0);
});

window.addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  fit();
  // Typesetting has moved whatever a link pointed at. A reader who comes back keeps their own place.
  if (performance.getEntriesByType("navigation")[0].type === "navigate") {
    document.querySelector(":target")?.scrollIntoView({ behavior: "instant" });
  }
  let width = innerWidth;
  window.addEventListener("resize", () => innerWidth !== width && ((width = innerWidth), fit()));
  document.documentElement.dataset.fitted = "";
});
