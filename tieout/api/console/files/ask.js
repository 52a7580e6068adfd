import { answerCard } from "./answer.js";
import { get, post } from "./api.js";
import { button, field, form, h, put } from "./dom.js";
import { language, t } from "./words.js";

function conversation(fresh) {
  if (fresh || !sessionStorage.getItem("conversation")) {
    sessionStorage.setItem("conversation", crypto.getRandomValues(new Uint32Array(2)).join("-"));
  }
  return sessionStorage.getItem("conversation");
}

export async function ask(view) {
  const turns = h("div", { class: "turns", "aria-live": "polite" });
  const text = h("input", { name: "text", required: true, maxlength: 2000, autocomplete: "off", "aria-label": t("question"), placeholder: t("Ask about a figure, a ratio or a disclosure") });
  const asOf = h("input", { type: "date" });
  const welcome = h("div", { class: "welcome" }, h("h1", {}, t("Every figure, tied to its source.")), h("p", { class: "muted" }, t("Click any figure in an answer to see its cell or its formula.")));

  // A question in words, or an offer's query.
  async function send(question) {
    // Most answers come within the wait, and need no stream of steps.
    const [path, asked] = typeof question === "string" ? ["questions", { text: question }] : ["queries", { ...question, language }];
    add(await post(`${path}?wait=0.2`, { conversation_id: conversation(), as_of: asOf.value || null, ...asked }));
    text.value = "";
  }

  function add(answer) {
    const slot = h("div");
    welcome.remove();
    turns.append(h("section", {}, h("p", { class: "question" }, answer.question), slot));
    follow(answer, slot, send);
  }

  put(view, put(turns, welcome), form({ class: "composer" }, (fields) => send(fields.text),
    h("div", { class: "row" }, text, h("button", { class: "primary" }, t("ask"))),
    h("div", { class: "row options" }, field("as of", asOf), button(t("new conversation"), () => (conversation(true), ask(view)), "quiet")),
  ));
  (await get(`questions?conversation_id=${conversation()}`)).questions.reverse().forEach(add);
  text.focus();
}

function follow(answer, slot, send) {
  if (answer.status !== "running") {
    put(slot, answerCard(answer, send)).scrollIntoView({ block: "nearest" });
    return answer.status === "pending_review" && awaitReview(answer, slot, send);
  }
  const step = h("p", { class: "muted working" }, t("intake"));
  const parts = h("div", { class: "text" });
  put(slot, h("div", { class: "card" }, parts, step, button(t("cancel"), () => post(`questions/${answer.id}/cancel`), "quiet")));
  const events = new EventSource(`v1/questions/${answer.id}/events`);
  events.addEventListener("message", ({ data }) => {
    const message = JSON.parse(data);
    put(step, t(message.sender));
    if (message.type === "Partial" && message.payload?.text) parts.append(h("p", {}, message.payload.text));
  });
  events.addEventListener("answer", ({ data }) => {
    events.close();
    follow(JSON.parse(data), slot, send);
  });
}

function awaitReview(answer, slot, send) {
  setTimeout(async () => {
    if (!slot.isConnected) return;
    const now = await get(`questions/${answer.id}`).catch(() => answer);
    now.status === "pending_review" ? awaitReview(answer, slot, send) : follow(now, slot, send);
  }, 3000);
}
