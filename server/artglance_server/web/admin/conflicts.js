// Two people changed the same field: both texts are shown, and the curator chooses.

import { button, h } from "../common/dom.js";
import { inWords, isLong, labelOf } from "./values.js";
import { openDialog } from "./widgets.js";

export const quoted = (value) =>
  h("span", { class: inWords(value) ? "quoted" : "quoted muted", dir: "auto" }, inWords(value) || "(empty)");

function choices(key, theirs, mine) {
  const choice = (index, ...label) =>
    h("label", { class: "choice" }, h("input", { type: "radio", name: key, value: index, required: true }), h("span", null, label));
  return h("fieldset", { class: "versions" },
    h("legend", null, labelOf(key)),
    choice(0, h("b", null, "Keep theirs"), quoted(theirs)),
    choice(1, h("b", null, "Keep mine"), quoted(mine)),
    isLong(key) && theirs && mine && choice(2, h("b", null, "Keep both, theirs first")));
}

/** Resolves to the value chosen for each of `keys`, or to null if the curator goes back to editing. */
export const settle = (keys, theirs, mine) =>
  new Promise((resolve) => {
    const onsubmit = (event) => {
      event.preventDefault();
      const picked = new FormData(event.target);
      resolve(Object.fromEntries(keys.map((key) =>
        [key, [theirs[key] ?? null, mine[key], `${theirs[key]}\n\n${mine[key]}`][picked.get(key)]])));
      dialog.close();
    };
    const dialog = openDialog("Someone else changed this too", h("form", { class: "stack", onsubmit },
      h("p", { class: "muted" }, "They saved while you were editing. Choose what to keep. Your other changes are saved with it."),
      keys.map((key) => choices(key, theirs[key], mine[key])),
      h("div", { class: "row end" }, button("Back to editing", () => dialog.close()), h("button", { class: "primary" }, "Save choice")),
    ), { kind: "medium" });
    dialog.addEventListener("close", () => resolve(null));
  });
