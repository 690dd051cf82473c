// Making one painting of two records: choosing the other, and which of them stays.

import { button, fill, h, thumbnail } from "../common/dom.js";
import { tile, titleOf } from "../common/tile.js";
import { finder } from "./finder.js";
import { among } from "./results.js";
import { write } from "./session.js";
import { flatten, labelOf } from "./values.js";
import { action, openDialog, plural } from "./widgets.js";

const choice = (painting, checked, onchange) =>
  h("label", { class: "choice" },
    h("input", { type: "radio", name: "kept", checked, onchange }),
    thumbnail(painting.thumbnail_url),
    h("span", null, h("b", { dir: "auto" }, titleOf(painting)),
      h("span", { class: "quoted muted" }, [painting.id, painting.artist, painting.room].filter(Boolean).join(" · "))));

function consequences(source, target) {
  const [from, into] = [flatten(source), flatten(target)];
  const differing = Object.keys(from).filter((key) => key !== "id" && from[key] && into[key] && from[key] !== into[key]);
  return [
    h("p", null, `${target.id} gains ${plural(source.references.length, "reference")} and the counts of ${source.id}, and any text that it lacks. ${source.id} goes to Recently deleted.`),
    differing.length > 0 && h("p", { class: "caution" }, `They differ in: ${differing.map(labelOf).join(", ")}. There, the text of ${target.id} stays.`),
    source.hidden && !target.hidden && h("p", { class: "caution" }, `${source.id} is hidden, so the merged painting will be hidden too.`),
    source.picture_forbidden && !target.picture_forbidden &&
      h("p", { class: "caution" }, `Rights forbid showing the picture of ${source.id}, so the merged painting will show none.`),
  ];
}

/** `onMerged(message, change)` is called once the dialog has closed. */
export async function offerMerge(painting, onMerged) {
  function compare(other) {
    let source, target;
    const outcome = h("div", { class: "stack", role: "status" });
    const keep = (...pair) => {
      [target, source] = pair;
      fill(outcome, consequences(source, target));
    };
    const onsubmit = action(async () => {
      const { change } = await write("POST", "/merges", { json: { source: source.id, target: target.id } });
      dialog.close();
      onMerged(`Merged ${source.id} into ${target.id}.`, change);
    });
    keep(painting, other);
    fill(body, h("form", { class: "stack", onsubmit },
      h("fieldset", { class: "versions" }, h("legend", null, "Which record stays?"),
        choice(painting, true, () => keep(painting, other)), choice(other, false, () => keep(other, painting))),
      outcome,
      h("div", { class: "row end" }, button("Cancel", () => dialog.close()), h("button", { class: "primary" }, "Merge"))),
    ).querySelector("input").focus();
  }

  const candidate = (other) =>
    other.work !== painting.work && h("li", null, tile(other, () => compare(other), [other.id, other.artist].filter(Boolean).join(" · ")));
  const body = h("div", { class: "stack" }, finder("Which other record is the same work?", candidate, await among(painting.lookalikes, {})));
  const dialog = openDialog(`Merge “${titleOf(painting)}”`, body, { kind: "medium" });
  body.querySelector("input").focus();
}
