import { post } from "./api.js";
import { charts } from "./charts.js";
import { badge, button, field, form, h, openPanel, table, toast } from "./dom.js";
import { grid } from "./grid.js";
import { amountOf, place, showSource } from "./source.js";
import { t } from "./words.js";

const cite = (answer, n) => () => showSource(answer.citations[n - 1]);
const figure = (answer, claim) =>
  button(claim.figure, claim.calculation ? () => showCalculation(answer, claim) : cite(answer, claim.citations[0]), "figure");

function showCalculation(answer, claim) {
  const { expression, inputs, code } = claim.calculation;
  const back = () => showCalculation(answer, claim);
  const open = (input) => () => showSource(answer.citations[input.citation - 1], back);
  openPanel(
    `${claim.subject} = ${claim.figure}`,
    h("p", { class: "formula" }, expression),
    table(["input", "value"], inputs.map((input) => [input.name, input.citation ? button(amountOf(input.value), open(input), "figure") : amountOf(input.value)])),
    code && h("pre", {}, code),
  );
}

function withMarks(answer, text) {
  return text.split(/\[(\d+)\]/).map((piece, position, pieces) => {
    if (position % 2 === 0) return piece;
    const before = pieces[position - 1].slice(-12);
    const isFootnote = before.trim() && answer.citations.some((cited) => cited.quote.includes(`${before}[${piece}]`));
    return answer.citations[piece - 1] && !isFootnote ? button(piece, cite(answer, piece), "mark") : `[${piece}]`;
  });
}

// A figure must stand on its own: "5%" is not the end of "15%", nor "20" the start of "2024".
function find(text, shown, from) {
  for (let at = text.indexOf(shown, from); at >= 0; at = text.indexOf(shown, at + 1)) {
    if (!/[\d.,-]/.test(text[at - 1] ?? "") && !/^[.,]?\d/.test(text.slice(at + shown.length))) return at;
  }
  return -1;
}

export function answerText(answer) {
  const pieces = [];
  let done = 0;
  for (const claim of answer.claims.filter((each) => each.figure && each.citations.length)) {
    const at = find(answer.text, claim.figure, Math.max(done, answer.text.indexOf(claim.text)));
    if (at < 0) continue;
    pieces.push(withMarks(answer, answer.text.slice(done, at)), figure(answer, claim));
    done = at + claim.figure.length;
  }
  return h("div", { class: "text" }, pieces, withMarks(answer, answer.text.slice(done)));
}

export function sources(answer) {
  const item = (cited) => h("li", {}, button(`[${cited.n}] ${place(cited)}`, cite(answer, cited.n), "link"), h("q", {}, cited.quote), cited.notice && h("em", {}, cited.notice));
  return answer.citations.length > 0 && h("details", {}, h("summary", {}, `${t("sources")} (${answer.citations.length})`), h("ol", { class: "sources" }, answer.citations.map(item)));
}

async function copy(answer) {
  const cited = answer.citations.map((each) => `[${each.n}] ${place(each)}: ${each.quote}`);
  await navigator.clipboard.writeText([answer.text, ...cited].join("\n"));
  toast(t("Copied, with sources."));
}

function markWrong(answer) {
  const send = async ({ comment, expected }) => {
    await post(`questions/${answer.id}/feedback`, { comment, expected: expected || null });
    openPanel(t("mark as wrong"), h("p", {}, t("Thank you. It is on record.")));
  };
  openPanel(t("mark as wrong"), form({ class: "stack" }, send,
    field("right answer", h("input", { name: "expected" })),
    field("comment", h("textarea", { name: "comment", rows: 4 })),
    h("button", { class: "primary" }, t("send")),
  ));
}

export function answerCard(answer, send) {
  const isTabular = answer.table && answer.status === "answered" && !answer.value;
  const caption = isTabular && answer.table.caption;
  return h("article", { class: "card" },
    answer.status !== "answered" && badge(answer.status),
    caption ? h("div", { class: "text" }, caption) : answerText(answer),
    answer.choices.length > 0 && h("div", { class: "row" }, answer.choices.map((choice) => button(choice, () => send(choice)))),
    answer.offers.length > 0 && h("div", { class: "row" }, answer.offers.map(({ label, query }, at) => button(`${at + 1}. ${label}`, () => send({ ...query, as_of: answer.as_of })))),
    (!caption && charts(answer, (claim) => figure(answer, claim))) || (isTabular && grid(answer)),
    answer.degraded.map((note) => h("p", { class: "warning" }, note)),
    sources(answer),
    h("div", { class: "row actions" },
      isSecureContext && button(t("copy"), () => copy(answer), "quiet"),
      h("a", { class: "quiet", href: `v1/questions/${answer.id}/export`, download: true }, t("export")),
      h("a", { class: "quiet", href: `#trace/${answer.id}` }, t("trace")),
      button(t("mark as wrong"), () => markWrong(answer), "quiet"),
    ),
  );
}
