import { answerText } from "./answer.js";
import { get, session } from "./api.js";
import { badge, h, put, table } from "./dom.js";
import { t } from "./words.js";

export async function trace(view, id) {
  if (!id) return recent(view);
  const [answer, { messages, temporal_url }] = await Promise.all([get(`questions/${id}`), get(`questions/${id}/trace`)]);
  const longest = Math.max(1, ...messages.map((message) => message.milliseconds));
  put(view,
    h("h1", {}, answer.question),
    h("p", { class: "muted" }, badge(answer.status), ` ${id} `, temporal_url && h("a", { href: temporal_url, target: "_blank" }, t("Open in the Temporal UI"))),
    h("div", { class: "card" }, answerText(answer)),
    h("ol", { class: "timeline" }, messages.map((message) => step(message, longest))),
  );
}

function step(message, longest) {
  const calls = message.calls.map((call) => [call.purpose, call.model, `${call.tokens_in} → ${call.tokens_out}`, `${Math.round(call.milliseconds)} ms`]);
  return h("li", {}, h("details", {},
    h("summary", {},
      h("strong", {}, t(message.sender)), h("span", { class: "muted" }, message.type), h("span", {}, message.status !== "completed" && badge(message.status)),
      h("div", { class: "bar wide" }, h("i", { style: { width: `${(100 * message.milliseconds) / longest}%` } })),
      h("span", { class: "muted" }, `${message.milliseconds.toFixed(1)} ms`)),
    calls.length > 0 && table(["purpose", "model", "tokens", ""], calls),
    message.payload?.code && h("pre", {}, message.payload.code),
    h("pre", {}, message.payload ? JSON.stringify(message.payload, null, 1) : t("Not shown: it was not released.")),
  ));
}

async function recent(view) {
  const { questions } = await get(`questions?everyone=${session.is("admin", "reviewer")}`);
  const row = (answer) => [h("a", { href: `#trace/${answer.id}` }, answer.question), answer.route && t(answer.route), badge(answer.status)];
  put(view, h("h1", {}, t("trace")), table(["question", "route", "state"], questions.map(row)));
}
