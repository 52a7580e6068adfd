import { answerText, sources } from "./answer.js";
import { get, post, session } from "./api.js";
import { badge, dated, form, h, put } from "./dom.js";
import { grid } from "./grid.js";
import { t } from "./words.js";

export async function reviews(view) {
  const queue = (await get("reviews")).reviews;
  put(view, h("h1", {}, t("reviews")), queue.length ? queue.map(card) : h("p", { class: "muted" }, t("Nothing waits for review.")));
}

function card(review) {
  const outcome = h("div", { role: "status" });
  // The card stays where it is: were the list drawn again, a second click would land on the next draft.
  async function decide(fields, element) {
    const disable = (disabled) => [...element.elements].forEach((control) => (control.disabled = disabled));
    disable(true);
    try {
      put(outcome, result(fields.decision, await post(`reviews/${review.id}?wait=30`, fields)));
    } catch (error) {
      put(outcome, h("p", { class: "warning" }, error.message));
      disable(error.status === 409);
    }
  }
  const concerns = [...(review.compliance?.rules ?? []), ...(review.checks?.failed ?? []), review.checks?.hold].filter(Boolean);
  return h("article", { class: "card" },
    h("h2", {}, review.question),
    h("p", { class: "muted" }, badge(review.reason), ` ${concerns.map(t).join(", ")} · ${review.asker} · ${t("deadline")} `, dated(review.deadline), " · ", h("a", { href: `#trace/${review.id}` }, t("trace"))),
    review.draft ? [answerText(review.draft), review.draft.table && grid(review.draft), sources(review.draft)] : h("p", {}, t("This is your own request. Another reviewer must decide.")),
    review.draft && session.is("reviewer") && form({ class: "row" }, decide,
      h("textarea", { name: "comment", rows: 1, placeholder: t("comment"), "aria-label": t("comment") }),
      h("button", { class: "primary", name: "decision", value: "approve" }, t("approve")),
      h("button", { class: "danger", name: "decision", value: "reject" }, t("reject")),
    ),
    outcome,
  );
}

function result(decision, answer) {
  if (decision === "reject") return h("p", {}, t("Rejected. The asker does not get it."));
  if (answer.status === "pending_review") return h("p", {}, t("Approved. It is being checked once more."));
  const isReleased = answer.citations.length > 0 || answer.status === "answered";
  return isReleased ? h("p", {}, t("Approved and released.")) : h("p", { class: "warning" }, t("Approved, but not released."), " ", answer.text);
}
