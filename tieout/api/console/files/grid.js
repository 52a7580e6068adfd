import { button, h, openPanel, table } from "./dom.js";
import { amountOf, place, showSource } from "./source.js";
import { t } from "./words.js";

const name = (column) => column.label || column.measure;
const dated = (column) => [name(column), column.period].filter(Boolean).join(" ");

function explain(answer, title, cell) {
  const cited = cell.citations.map(({ n }) => answer.citations[n - 1]);
  if (cited.length === 1 && !cell.notes.length && !cell.missing) return showSource(cited[0]);
  const back = () => explain(answer, title, cell);
  openPanel(
    title,
    h("p", { class: "formula" }, cell.value ? amountOf(cell.value) : cell.text ?? cell.missing),
    cell.notes.map((note) => h("p", { class: "warning" }, note)),
    h("ol", { class: "sources" }, cited.map((each) => h("li", {}, button(place(each), () => showSource(each, back), "link"), h("q", {}, each.quote)))),
  );
}

function entry(answer, company, column, cell) {
  const shown = (cell.figure ?? cell.text ?? "–") + (cell.notes.length ? " *" : "");
  const open = () => explain(answer, [company, dated(column)].filter(Boolean).join(" · "), cell);
  return cell.missing || cell.citations.length ? button(shown, open, cell.missing ? "quiet" : "figure") : shown;
}

// One company has its lines down and the periods across. A statement may have two lines of one name.
function byLine(answer, { columns, rows: [row] }) {
  const periods = [...new Set(columns.map((column) => column.period))];
  const [lines, seen] = [new Map(), new Map()];
  columns.forEach((column, at) => {
    const where = JSON.stringify([column.measure, column.label, column.period]);
    seen.set(where, (seen.get(where) ?? 0) + 1);
    const key = JSON.stringify([column.measure, column.label, seen.get(where)]);
    const label = h(column.is_total ? "strong" : "span", { style: { marginLeft: `${column.level}em` } }, name(column));
    if (column.section && !lines.has(column.section)) lines.set(column.section, [h("span", { class: "muted" }, column.section)]);
    if (!lines.has(key)) lines.set(key, [label, ...periods.map(() => "")]);
    lines.get(key)[1 + periods.indexOf(column.period)] = entry(answer, row.company, column, row.cells[at]);
  });
  return [[row.company, ...periods], [...lines.values()]];
}

function byCompany(answer, { columns, rows }) {
  const line = ({ company, cells }) => [company, ...cells.map((cell, at) => entry(answer, company, columns[at], cell))];
  return [["", ...columns.map(dated)], rows.map(line)];
}

export function grid(answer) {
  const { rows, totals, notes, left_out: leftOut } = answer.table;
  const [headings, lines] = (rows.length === 1 && answer.table.columns.length ? byLine : byCompany)(answer, answer.table);
  return h("figure", { class: "result" },
    lines.length > 0 && table(headings.map((heading) => h("span", {}, heading)), lines),
    totals.map(({ column, cell, companies }) => h("p", {}, `${dated(column)} (n=${companies}): `, entry(answer, null, column, cell))),
    notes.map((note) => h("p", { class: "warning" }, note)),
    leftOut.length > 0 && h("details", { open: leftOut.length <= 10 }, h("summary", {}, `${t("left out")} (${leftOut.length})`),
      h("ul", {}, leftOut.map(({ company, reason }) => h("li", {}, `${company}: ${reason}`)))),
  );
}
