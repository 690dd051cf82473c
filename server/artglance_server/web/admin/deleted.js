// Deleted paintings, which wait here until they are restored or purged.

import { button, fill, h, thumbnail } from "../common/dom.js";
import { titleOf } from "../common/tile.js";
import { growingList } from "./paging.js";
import { among } from "./results.js";
import { call, write } from "./session.js";
import { done, takeBack } from "./undo.js";
import { action, confirmed, dateTime, field, heading, openDialog, showProblem } from "./widgets.js";

const PURGED = "Its text, pictures and history are erased, and left out of later backups. Earlier backups keep them, as does any copy that a restore set aside. This cannot be undone.";

/** False if another painting has the id. */
async function restore(painting, id, onRestored) {
  try {
    const { reply, change } = await write("POST", `/deleted/${painting.work}/restore`, { json: id && { id } });
    onRestored?.();
    done(`Restored “${titleOf(reply)}”.`, change);
    return true;
  } catch (error) {
    if (error.status !== 409 || !(await among([id ?? painting.id], {})).length) throw error;
    return false;
  }
}

function askForId(painting) {
  const input = h("input", { required: true, autofocus: true, autocomplete: "off", value: `${painting.id}-restored` });
  const onsubmit = action(async () =>
    (await restore(painting, input.value, () => dialog.close())) || showProblem(input, "Another painting has this id too."));
  const dialog = openDialog(`Restore “${titleOf(painting)}”`, h("form", { class: "stack", onsubmit },
    h("p", null, `Another painting now has the id ${painting.id}, so this one needs a new id.`),
    field("New id", input),
    h("div", { class: "row end" }, button("Cancel", () => dialog.close()), h("button", { class: "primary" }, "Restore"))));
}

export const restoreButton = (painting, attributes) =>
  button("Restore", action(async () => (await restore(painting)) || askForId(painting)), attributes);

function entry(painting) {
  const title = titleOf(painting);
  const purge = action(async () => {
    if (!(await confirmed(`Purge “${title}”?`, PURGED, "Purge"))) return;
    await call("DELETE", `/deleted/${painting.work}`);
    done("Purged.");
  });
  const fate = painting.merged_into ? `Merged into ${painting.merged_into}` : "Deleted";
  return h("li", null,
    thumbnail(painting.thumbnail_url),
    h("div", { class: "what" },
      h("p", { class: "summary", dir: "auto" }, title),
      h("p", { class: "muted note" }, [painting.id, painting.artist, painting.room].filter(Boolean).join(" · ")),
      h("p", { class: "muted note" }, painting.time ? `${fate} on ${dateTime(painting.time)} · ${painting.author}` : "Deleted by an earlier release, so it cannot be restored")),
    h("div", { class: "row end" },
      painting.merged_into && painting.change
        ? button("Undo the merge", action(() => takeBack([painting.change])), { "aria-label": `Undo the merge of ${title}` })
        : painting.restorable && restoreButton(painting, { "aria-label": `Restore ${title}` }),
      button("Purge", purge, { class: "link problem", "aria-label": `Purge ${title}` })));
}

export async function deletedView(root) {
  const { element, load } = growingList({ path: "/deleted", kind: "deleted", item: entry, whenEmpty: "Nothing is waiting here." });
  await load();
  fill(root, h("div", { class: "reading" }, heading("Recently deleted"),
    h("p", { class: "muted lead" }, "Visitors no longer see these paintings. They are kept, whole, until you purge them."),
    element));
  return load;
}
