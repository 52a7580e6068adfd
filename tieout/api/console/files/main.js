import { admin } from "./admin.js";
import { api, get, session } from "./api.js";
import { ask } from "./ask.js";
import { documents } from "./documents.js";
import { button, closePanel, field, form, guarded, h, put } from "./dom.js";
import { reviews } from "./reviews.js";
import { trace } from "./trace.js";
import { language, t } from "./words.js";

const PAGES = { ask, documents, reviews, trace, admin };
const page = document.getElementById("page");
const root = document.documentElement;

function remember(name, value) {
  localStorage.setItem(name, value);
  location.reload();
}

function bar(current) {
  const names = !session.caller ? [] : ["ask", "documents", session.is("admin", "reviewer") && "reviews", "trace", session.is("admin") && "admin"];
  const links = names.filter(Boolean).map((name) => h("a", { href: `#${name}`, "aria-current": name === current && "page" }, t(name)));
  const other = root.dataset.theme === "dark" ? "light" : "dark";
  put(
    document.getElementById("bar"),
    h("span", { class: "brand" }, h("img", { src: "console/icon.svg", alt: "" }), "tieout"),
    h("nav", {}, links),
    h("span", { class: "tools" },
      session.caller && h("span", { class: "muted wide" }, `${session.caller.workspace} · ${t(session.caller.role)}`),
      button(language === "zh" ? "EN" : "中文", () => remember("language", language === "zh" ? "en" : "zh"), "quiet"),
      button(t(other), () => remember("theme", other), "quiet"),
      session.caller && button(t("sign out"), () => api("DELETE", "session").then(() => location.reload()), "quiet"),
    ),
  );
}

function signIn() {
  session.caller = null;
  bar();
  const enter = ({ key }) => api("POST", "session", { key: key.trim() }).then(start);
  put(page, form({ class: "card sign-in" }, enter,
    h("h1", {}, t("Every figure, tied to its source.")),
    field("key", h("input", { name: "key", type: "password", required: true, autofocus: true })),
    h("button", { class: "primary" }, t("sign in")),
    h("p", { class: "muted" }, t("An admin can make you a key.")),
  ));
}

async function show() {
  if (!session.caller) return;
  const [name, id] = location.hash.slice(1).split("/");
  const current = Object.hasOwn(PAGES, name) ? name : "ask";
  const view = h("div", { class: current });
  closePanel();
  bar(current);
  put(page, view);
  await PAGES[current](view, id && encodeURIComponent(decodeURIComponent(id)));
}

async function start() {
  session.caller = await get("me").catch(() => null);
  await show();
}

root.lang = language === "zh" ? "zh-CN" : "en";
root.dataset.theme = localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
addEventListener("hashchange", guarded(show));
addEventListener("signedout", signIn);
addEventListener("keydown", (event) => event.key === "Escape" && closePanel());
guarded(start)();
