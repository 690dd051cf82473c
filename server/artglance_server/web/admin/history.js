// Who changed what, and when: for the catalogue or one painting. Each change can be undone.

import { button, fill, h } from "../common/dom.js";
import { titleOf } from "../common/tile.js";
import { quoted } from "./conflicts.js";
import { growingList } from "./paging.js";
import { takeBack } from "./undo.js";
import { inWords, labelOf } from "./values.js";
import { action, badge, dateTime, followWhileOpen, heading, number, openDialog, plural } from "./widgets.js";

const row = (label, ...content) => h("div", null, h("dt", null, label), h("dd", null, content));

const textRow = ({ path, before, after }) =>
  row(labelOf(path.join("/")),
    inWords(before) && h("del", null, h("span", { class: "unseen" }, "Was: "), quoted(before)),
    h("ins", null, h("span", { class: "unseen" }, "Became: "), quoted(after)));

/** Pictures and the painting's own coming and going are told in words, since their keys mean nothing. */
function fieldsOf({ fields }) {
  const under = (name) => fields.filter(({ path }) => path[0] === name);
  const [id] = under("id");
  const came = id && id.before === null;
  const went = id && id.after === null;
  const pictures = [["before", "added"], ["after", "removed"]].flatMap(([side, verb]) => {
    const { length } = under("references").filter((field) => field[side] === null);
    return length ? `${number(length)} ${verb}` : [];
  });
  const texts = fields.filter((field) => !["references", "card"].includes(field.path[0]) && !(field === id && (came || went)));
  return h("dl", { class: "differences" },
    (came || went) && row(came ? "Added" : "Deleted", id.after ?? id.before),
    texts.map(textRow),
    pictures.length > 0 && row("References", pictures.join(", ")),
    under("card").length > 0 && row("On the card", "Another picture"));
}

function particulars({ paintings, count }, work) {
  if (work) return paintings.filter((painting) => painting.work === work).map(fieldsOf);
  return h("details", null, h("summary", null, "What changed"),
    h("div", { class: "stack" },
      paintings.map((painting) => h("div", null, count > 1 && h("p", { dir: "auto" }, h("b", null, titleOf(painting))), fieldsOf(painting))),
      count > paintings.length && h("p", { class: "muted" }, `And ${number(count - paintings.length)} more.`)));
}

function entry(change, work) {
  // From one painting's history, it must be plain that the others change back too.
  const label = work && change.count > 1 ? `Undo for ${plural(change.count, "painting")}` : "Undo";
  const title = !work && change.count === 1 && change.paintings[0]?.title;
  return h("li", { class: change.undone_by && "undone" },
    h("div", { class: "what" },
      h("p", { class: "summary", dir: "auto" }, change.summary),
      h("p", { class: "muted note" }, [title, dateTime(change.time), change.author, `change ${change.id}`].filter(Boolean).join(" · "))),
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
