// The parts that every admin view is made of.

import { button, byId, fill, h, icon } from "../common/dom.js";

const NOTICE_MS = 4000;

export const number = (count) => count.toLocaleString("en");
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const dateTime = (iso) =>
  new Date(iso).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** Says something briefly or, if it is a problem, until it is dismissed. */
export function notify(message, problem = false) {
  // The page behind a dialog can be neither seen nor heard.
  const place = [...document.querySelectorAll("dialog[open] > .notices")].at(-1) ?? byId("notices");
  const notice = h("p", { class: problem ? "notice bad" : "notice" }, h("span", null, message),
    problem && button(icon("close"), () => notice.remove(), { class: "bare", "aria-label": "Dismiss" }));
  fill(place, notice);
  if (!problem) setTimeout(() => notice.remove(), NOTICE_MS);
  return notice;
}

/** An event handler that shows its failure, and ignores a second press while it works. */
export function action(work) {
  let busy = false;
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    if (busy) return;
    busy = true;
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
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Asks before something that cannot be undone. */
export const confirmed = (question, consequence, verb) =>
  new Promise((resolve) => {
    const dialog = openDialog(question, h("div", { class: "stack" },
      h("p", null, consequence),
      h("div", { class: "row end" },
        button("Cancel", () => dialog.close(), { autofocus: true }),
        button(verb, () => dialog.close("yes"), { class: "danger" }))));
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });

export const field = (label, control, kind = "") =>
  h("label", { class: `field ${kind}` }, h("span", null, label), control);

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

/** A text box that offers the rooms that exist, and takes a new one too. */
export function roomInput(rooms, attributes) {
  const list = `rooms-${Math.random().toString(36).slice(2)}`;
  return [
    h("input", { name: "room", list, autocomplete: "off", ...attributes }),
    h("datalist", { id: list }, rooms.map(({ name }) => h("option", { value: name }))),
  ];
}
