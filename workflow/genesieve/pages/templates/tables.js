// Turns each listing's JSON into a DataTable. A cell is text, a number, null, or the three parts of
// a sentence whose middle is marked.

const escape = DataTable.util.escapeHtml;

function display(cell) {
  if (Array.isArray(cell)) return `${escape(cell[0])}<mark>${escape(cell[1])}</mark>${escape(cell[2])}`;
  if (typeof cell !== "number") return escape(cell ?? "");
  return cell !== 0 && Math.abs(cell) < 0.001 ? cell.toExponential() : String(cell);
}

function render(cell, purpose) {
  if (purpose === "display") return display(cell);
  if (purpose === "sort" && typeof cell === "number") return cell;
  const text = Array.isArray(cell) ? cell.join("") : String(cell ?? "");
  // The search reads its text as HTML.
  return purpose === "filter" ? text.replaceAll("&", "&amp;").replaceAll("<", "&lt;") + "&#32;" : text;
}

// Empty cells go last, whichever way a column is sorted.
const byNumber = (sign) => (a, b) => (a === "" || b === "" ? (a === "") - (b === "") : sign * (a - b));
DataTable.type("number", { className: "dt-right", order: { asc: byNumber(1), desc: byNumber(-1) } });

for (const table of document.querySelectorAll("table.listing")) {
  const { columns, rows } = JSON.parse(table.previousElementSibling.textContent);
  new DataTable(table, {
    data: rows,
    columns: columns.map(({ name, kind }) => ({
      title: escape(name).replace(/[_/:]/g, "$&<wbr>"),
      type: kind === "number" ? "number" : "string",
      className: kind === "prose" ? "prose" : "",
      render,
    })),
    order: [],
    autoWidth: false,
    language: { emptyTable: "None" },
    paging: rows.length > 10,
    layout: { topStart: "search", topEnd: "pageLength" },
  });
}
