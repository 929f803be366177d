"use strict";
const collator = new Intl.Collator("en", { numeric: true });

function sortBy(head) {
  const direction = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of head.parentNode.cells) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const numeric = head.classList.contains("number");
  const key = (row) => {
    const cell = row.cells[head.cellIndex];
    return numeric ? cell.dataset.value : cell.textContent;
  };
  const body = head.closest("table").tBodies[0];
  const rows = [...body.rows].sort((first, second) => {
    const [a, b] = [key(first), key(second)];
    if (!a || !b) return !a - !b; // blanks go last either way
    return direction * (numeric ? a - b : collator.compare(a, b));
  });
  body.append(...rows);
}

for (const head of document.querySelectorAll("table.sortable th")) {
  const button = document.createElement("button");
  button.append(...head.childNodes);
  button.addEventListener("click", () => sortBy(head));
  head.append(button);
}

for (const link of document.querySelectorAll("a[href^='#']")) {
  link.addEventListener("click", () => (document.querySelector(link.hash).open = true));
}
