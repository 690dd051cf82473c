// The parts that every admin view is made of.

import { button, byId, fill, h, icon } from "../common/dom.js";
import { currentKey } from "./session.js";

const NOTICE_MS = 4000;

let lastId = 0;
const uniqueId = () => `part-${++lastId}`;

export const number = (count) => count.toLocaleString("en");
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const day = (iso) => new Date(`${iso}T12:00`).toLocaleDateString("en-GB", { dateStyle: "medium" });
export const dateTime = (iso) =>
  new Date(iso).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** Text without case, accents or spare spaces, for comparing with what someone typed. */
export const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/\s+/g, " ").trim();

// The page behind a dialog can be neither seen nor heard.
const noticeBoard = () => [...document.querySelectorAll("dialog[open] > .notices")].at(-1) ?? byId("notices");

/** Says something briefly. A problem, or a notice with a button, stays until it is dismissed or replaced. */
export function notify(message, problem = false, offer = null) {
  const stays = problem || offer;
  const notice = h("p", { class: `notice ${problem ? "bad" : ""} ${stays ? "stays" : ""}` }, h("span", null, message), offer,
    stays && button(icon("close"), () => notice.remove(), { class: "bare", "aria-label": "Dismiss" }));
  // A reply may arrive after the key has gone, and the sign-in screen is for anyone's eyes.
  if (currentKey()) fill(noticeBoard(), notice);
  if (!stays) setTimeout(() => notice.remove(), NOTICE_MS);
  return notice;
}

const clearProblem = () => noticeBoard().querySelector(".bad")?.remove();
addEventListener("input", clearProblem);

/** Says what is wrong beneath a control, until its form is edited and `persists()` no longer holds. */
export function showProblem(control, message, persists = () => false) {
  const place = control.closest(".labelled, .entry, .row");
  const note = h("p", { class: "problem note mistake", role: "alert", id: uniqueId() }, message);
  document.getElementById(control.getAttribute("aria-describedby"))?.remove();
  place.append(note);
  control.ariaInvalid = "true";
  control.setAttribute("aria-describedby", note.id);
  control.closest("details")?.setAttribute("open", "");
  control.focus();
  const watching = new AbortController();
  control.form.addEventListener("input", () => {
    if (persists()) return;
    note.remove();
    control.ariaInvalid = null;
    control.removeAttribute("aria-describedby");
    watching.abort();
  }, { signal: watching.signal });
}

/** An event handler that shows its failure, and ignores a second press while it works. */
export function action(work) {
  let busy = false;
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    if (busy) return;
    busy = true;
    clearProblem();
    try {
      await work(event);
    } catch (error) {
      notify(error.message, true);
    } finally {
      busy = false;
    }
  };
}

/** Opens a modal dialog, which is removed once closed. `mayClose` can keep it open. */
export function openDialog(title, body, { kind = "small", mayClose = () => true } = {}) {
  const leave = async (event) => {
    if (event.type === "cancel" && event.target !== dialog) return; // a file chooser's
    event.preventDefault();
    if (await mayClose()) dialog.close();
  };
  const dialog = h("dialog", { class: kind, "aria-label": title, oncancel: leave, onclose: () => dialog.remove() },
    h("header", null, h("h2", { dir: "auto" }, title),
      button(icon("close"), leave, { class: "bare", "aria-label": "Close" })),
    body,
    h("div", { class: "notices", role: "status" }));
  if (currentKey()) document.body.appendChild(dialog).showModal();
  return dialog;
}

/** Calls `refresh` after each change to the catalogue, for as long as a dialog is open. */
export function followWhileOpen(dialog, refresh) {
  const onChange = () => dialog.open && refresh().catch((error) => notify(error.message, true));
  addEventListener("catalogue-changed", onChange);
  dialog.addEventListener("close", () => removeEventListener("catalogue-changed", onChange));
}

/** Asks first. What can be undone is not asked about. */
export const confirmed = (question, consequence, verb) =>
  new Promise((resolve) => {
    const dialog = openDialog(question, h("div", { class: "stack" },
      h("p", null, consequence),
      h("div", { class: "row end" },
        button("Cancel", () => dialog.close(), { autofocus: true }),
        button(verb, () => dialog.close("yes"), { class: "danger" }))));
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });

/** The wrapper holds any problem, which within the label would become part of the control's name. */
export const field = (label, control, kind = "") =>
  h("div", { class: `labelled ${kind}` }, h("label", { class: "field" }, h("span", null, label), control));

export const heading = (title, ...tools) =>
  h("div", { class: "heading" }, h("h1", { tabindex: -1 }, title), h("div", { class: "row" }, tools));

export const table = (label, columns, rows) =>
  h("div", { class: "scroller", role: "region", "aria-label": label, tabindex: 0 },
    h("table", null,
      h("thead", null, h("tr", null, columns.map((column) => h("th", { scope: "col" }, column)))),
      h("tbody", null, rows.map((cells) => h("tr", null, cells.map((cell) => h("td", null, cell)))))));

export const badge = (text, kind = "") => h("span", { class: `badge ${kind}` }, text);

export const WEAK_RATING = 2;

export const rating = (value) =>
  value != null &&
  h("span", {
    class: value <= WEAK_RATING ? "rating weak" : "rating",
    role: "img",
    "aria-label": `Rated ${value} of 5`,
    title: `Rated ${value} of 5`,
  }, [1, 2, 3, 4, 5].map((step) => h("i", { class: step <= value && "on" })));

/** A text box that offers some choices, and takes anything else too. */
export function suggesting(choices, attributes) {
  const list = uniqueId();
  return [
    h("input", { list, autocomplete: "off", ...attributes }),
    h("datalist", { id: list }, choices.map((value) => h("option", { value }))),
  ];
}
