const table = document.getElementById("labels");
const rows = [...table.tBodies[0].rows];
const search = document.getElementById("search");
const dialog = document.querySelector("dialog");

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const words = new Map(rows.map((row) => {
  const cells = [...row.cells].filter((cell) => !cell.dataset.value);
  return [row, folded([row.dataset.id, ...cells.map((cell) => cell.textContent)].join(" "))];
}));

function filter() {
  const wanted = folded(search.value).split(/\s+/);
  for (const row of rows) row.hidden = !wanted.every((word) => words.get(row).includes(word));
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("count").textContent = shown < rows.length ? `${shown} of ${rows.length}` : "";
}

function sort(heading) {
  const numeric = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : numeric;
  const compare = (a, b) => numeric ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent);
  rows.sort((a, b) => (descending ? -1 : 1) * compare(a.cells[heading.cellIndex], b.cells[heading.cellIndex]));
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  table.tBodies[0].append(...rows);
}

search.addEventListener("input", filter);
table.tHead.addEventListener("click", (event) => sort(event.target.closest("th")));
table.tBodies[0].addEventListener("click", (event) => {
  const button = event.target.closest("tr").querySelector("button");
  document.getElementById("details").innerHTML = document.getElementById(`label-${button.dataset.label}`).textContent;
  // Closing the dialog returns the focus to what had it.
  button.focus();
  dialog.showModal();
  dialog.scrollTop = 0;
});
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
filter();
