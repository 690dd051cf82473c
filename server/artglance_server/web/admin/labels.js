// A sheet of labels to print, each with a QR code that opens the work, and its number for the keypad.

import { button, fill, h } from "../common/dom.js";
import { titleOf } from "../common/tile.js";
import { announceChange, call } from "./session.js";
import { action, field, openDialog, plural } from "./widgets.js";

const AT_ONCE = 500; // what the server takes in one request
const KEPT_AS = "artglance.labels.1";

const label = (item) =>
  h("li", null,
    h("img", { src: item.picture, alt: `QR code for ${titleOf(item)}` }),
    h("div", null,
      h("p", { class: "keypad-number" }, item.number),
      h("p", { class: "named", dir: "auto" }, titleOf(item)),
      h("p", { class: "note", dir: "auto" }, item.artist)));

export async function printLabels(ids) {
  const health = await call("GET", "/health");
  const address = h("input", {
    type: "url", required: true, pattern: "https?://[^#\\s]+", maxlength: 200,
    value: localStorage.getItem(KEPT_AS) ?? `${location.origin}/`,
  });
  const shown = h("ul", { class: "wall-labels" });
  // A dialog does not break across pages, so a copy outside it is what gets printed.
  const printed = h("ul", { class: "wall-labels", id: "printed" });
  const local = h("p", { class: "caution", hidden: true }, "That address leads to this computer only. Give the one that visitors’ phones can reach.");
  const printButton = button("Print", () => print(), { class: "primary", hidden: true });
  const forget = () => (fill(shown), fill(printed), (printButton.hidden = true));

  async function make() {
    const { href, hostname } = new URL(address.value);
    const items = [];
    forget();
    for (let start = 0; start < ids.length; start += AT_ONCE) {
      items.push(...(await call("POST", "/labels", { json: { ids: ids.slice(start, start + AT_ONCE), address: href } })).items);
    }
    localStorage.setItem(KEPT_AS, href);
    local.hidden = !/^(localhost|127\.|\[::1\])/.test(hostname);
    for (const list of [shown, printed]) fill(list, items.map(label));
    printButton.hidden = false;
    printButton.focus();
    announceChange();
  }

  const dialog = openDialog(`Print ${plural(ids.length, "label")}`,
    h("form", { class: "stack", onsubmit: action(make), oninput: forget },
      h("p", { class: "muted" }, "A painting that has no number yet gets one, and keeps it."),
      !health.public && h("p", { class: "caution" }, "The server is not public, so these codes will not open on visitors’ phones until it runs with ", h("code", null, "--public"), "."),
      field("Address of the visitors’ page", address),
      local,
      h("div", { class: "row end" }, h("button", null, "Make labels"), printButton),
      shown),
    { kind: "medium" });
  document.body.append(printed);
  dialog.addEventListener("close", () => printed.remove());
}
