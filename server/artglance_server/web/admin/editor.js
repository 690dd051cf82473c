// One painting: its references beside its fields.

import { button, h } from "../common/dom.js";
import { titleOf } from "../common/tile.js";
import { paintingForm } from "./fields.js";
import { referencesPane } from "./references.js";
import { announceChange, call, paintingPath } from "./session.js";
import { action, confirmed, notify, openDialog } from "./widgets.js";

export async function edit(id) {
  const path = paintingPath(id);
  const [painting, { rooms }] = await Promise.all([
    call("GET", path),
    call("GET", "/rooms", { query: { all: true } }),
  ]);
  const { form, changes } = paintingForm(painting, rooms);
  const isEdited = () => Object.keys(changes()).length > 0;
  const finish = (message) => {
    dialog.close();
    announceChange();
    notify(message);
  };

  form.addEventListener("submit", action(async () => {
    // Only what was edited is sent, so a colleague's change to another field survives.
    if (isEdited()) await call("PATCH", path, { json: changes() });
    finish("Saved.");
  }));
  const remove = action(async () => {
    const consequence = "Its text and references are removed for good. To take it off view for a while, hide it instead.";
    if (!(await confirmed(`Delete “${titleOf(painting)}”?`, consequence, "Delete"))) return;
    await call("DELETE", path);
    finish("Deleted.");
  });
  form.append(h("footer", { class: "row between" },
    button("Delete painting", remove, { class: "link problem" }),
    h("button", { class: "primary" }, "Save")));

  const dialog = openDialog(titleOf(painting), h("div", { class: "editor" }, referencesPane(painting, edit), form), {
    kind: "large",
    mayClose: () => !isEdited() || confirmed("Discard your changes?", "They have not been saved.", "Discard"),
  });
}
