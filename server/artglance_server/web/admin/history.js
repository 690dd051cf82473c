// Who changed what, and when: for the catalogue or one painting. Each change can be undone.

import { button, fill, h } from "../common/dom.js";
import { titleOf } from "../common/tile.js";
import { quoted } from "./conflicts.js";
import { growingList } from "./paging.js";
import { takeBack } from "./undo.js";
import { inWords, labelOf } from "./values.js";
import { action, badge, dateTime, followWhileOpen, heading, number, openDialog } from "./widgets.js";

function fieldRow({ path, before, after }) {
  if (path[0] === "id" && !(before && after)) return h("div", null, h("dt", null, after ? "Added" : "Deleted"), h("dd", null, after ?? before));
  return h("div", null,
    h("dt", null, labelOf(path.join("/"))),
    h("dd", null,
      inWords(before) && h("del", null, h("span", { class: "unseen" }, "Was: "), quoted(before)),
      h("ins", null, h("span", { class: "unseen" }, "Became: "), quoted(after))));
}

const fieldsOf = ({ fields }) => h("dl", { class: "differences" }, fields.map(fieldRow));

function particulars({ paintings, count }, work) {
  if (work) return paintings.filter((painting) => painting.work === work).map(fieldsOf);
  return h("details", null, h("summary", null, "What changed"),
    h("div", { class: "stack" },
      paintings.map((painting) => h("div", null, count > 1 && h("p", { dir: "auto" }, h("b", null, titleOf(painting))), fieldsOf(painting))),
      count > paintings.length && h("p", { class: "muted" }, `And ${number(count - paintings.length)} more.`)));
}

function entry(change, work) {
  // From one painting's history, it must be plain that the others change back too.
  const label = change.count > 1 ? `Undo for all ${number(change.count)}` : "Undo";
  return h("li", { class: change.undone_by && "undone" },
    h("div", { class: "what" },
      h("p", { class: "summary", dir: "auto" }, change.summary),
      h("p", { class: "muted note" }, `${dateTime(change.time)} · ${change.author}`)),
    change.undone_by
      ? badge("Undone")
      : button(label, action(() => takeBack([change.id])), { "aria-label": `${label}: ${change.summary}` }),
    particulars(change, work));
}

const changeList = (work) =>
  growingList({ path: "/history", query: { work }, kind: "changes", item: (change) => entry(change, work), whenEmpty: "No changes have been recorded yet." });

export async function showHistory(painting) {
  const { element, load } = changeList(painting.work);
  await load();
  followWhileOpen(openDialog(`History of “${titleOf(painting)}”`, element, { kind: "medium" }), load);
}

export async function historyView(root) {
  const { element, load } = changeList();
  await load();
  fill(root, h("div", { class: "reading" }, heading("History"),
    h("p", { class: "muted lead" }, "Any change can be undone. Where a later one touched the same field, the later one is kept."),
    element));
  return load;
}
