// One painting: its references beside its fields.

import { button, fill, h, webLink } from "../common/dom.js";
import { titleOf } from "../common/tile.js";
import { previewCard } from "./card-preview.js";
import { quoted } from "./conflicts.js";
import { restoreButton } from "./deleted.js";
import { detailsPane } from "./details.js";
import { allDrafts, keepDraft } from "./drafts.js";
import { Editing } from "./editing.js";
import { paintingFields } from "./fields.js";
import { showHistory } from "./history.js";
import { printLabels } from "./labels.js";
import { offerMerge } from "./merge.js";
import { firstProblem, refusal } from "./problems.js";
import { learnRecordings, requireSent } from "./recording.js";
import { referencesPane } from "./references.js";
import { fetchRooms } from "./rooms.js";
import { call, fetchWork, paintingPath, write } from "./session.js";
import { done } from "./undo.js";
import { asPatch, asTyped, labelOf } from "./values.js";
import { action, confirmed, followWhileOpen, notify, openDialog, showProblem } from "./widgets.js";

const GONE = "This painting has been deleted or merged. Your changes are still here, but can be saved only once it is restored.";

const isOpen = (work) => [...document.querySelectorAll("dialog[open]")].some(({ dataset }) => dataset.work === work);

export async function edit(id) {
  const [painting, rooms, { languages }] = await Promise.all([call("GET", paintingPath(id)), fetchRooms(), call("GET", "/languages")]);
  if (isOpen(painting.work)) return notify("That painting is already open, behind this one.");
  learnRecordings(painting);
  const fields = paintingFields(rooms, languages, () => editing.painting.id);
  const editing = new Editing(painting, fields);
  const references = referencesPane(painting, edit);
  const details = detailsPane(painting, languages);
  const state = h("p", { class: "muted note" });
  const link = h("span");

  function draw() {
    state.textContent = editing.isEdited ? "Not saved yet" : "";
    fields.showInferred(editing.painting);
    fill(link, webLink(editing.painting.link, "Open its link"));
    dialog.ariaLabel = dialog.querySelector("h2").textContent = titleOf(editing.painting);
  }

  /** Catches up with the catalogue. False if the painting has left it. */
  async function refresh() {
    const latest = await fetchWork(painting.work);
    // Replies can overtake each other.
    if (!dialog.open || !latest || latest.revision < editing.painting.revision) return Boolean(latest);
    learnRecordings(latest);
    editing.follow(latest);
    details.draw(latest);
    references.draw(latest);
    draw();
    return true;
  }

  function finish(message, change) {
    editing.discard();
    dialog.close();
    done(message, change);
  }

  const sayGone = () => notify(GONE, true, restoreButton(editing.painting, { class: "offer" }));
  const mistake = () => firstProblem(fields.read(), asTyped(editing.seen));

  async function save() {
    requireSent(form);
    const found = mistake();
    if (found) return showProblem(fields.controlOf(found.key), found.message, () => mistake()?.message === found.message);
    if (!editing.isEdited) return finish("Nothing was changed.");
    state.textContent = "Saving…";
    const { id: before } = editing.painting;
    try {
      const saved = await editing.save();
      if (saved && editing.isEdited) done("Saved, except for what you have typed since.", saved.change);
      else if (saved) finish(editing.painting.id === before ? "Saved." : `Saved. Its id is now ${editing.painting.id}.`, saved.change);
    } catch (error) {
      if ([404, 409, 412].includes(error.status)) {
        if (!(await refresh())) return sayGone();
        if (editing.painting.id !== before) return await save(); // a colleague renamed it
      }
      const refused = refusal(error, Object.keys(editing.edits));
      const control = refused && fields.controlOf(refused.key);
      if (!control) throw error;
      const { value } = control;
      showProblem(control, refused.message, () => control.value === value && !control.closest(".extra"));
    } finally {
      draw();
    }
  }

  const mayClose = async () => {
    if (editing.isEdited && !(await confirmed("Discard your changes?", "They have not been saved.", "Discard"))) return false;
    editing.discard();
    return true;
  };
  const remove = action(async () => {
    if (editing.isEdited && !(await confirmed("Delete it, and discard your changes?", "The painting can be restored, but not what you have just typed.", "Delete"))) return;
    if (!(await refresh())) return finish("It had been deleted already.");
    const { change } = await write("DELETE", paintingPath(editing.painting.id));
    finish(`Deleted “${titleOf(editing.painting)}”.`, change);
  });
  const merge = action(() => {
    if (editing.isEdited) throw new Error("Save or discard your changes before merging.");
    return offerMerge(editing.painting, finish);
  });

  const preview = action(() => {
    const { id: _, ...changes } = asPatch(editing.edits);
    return previewCard(editing.painting, changes);
  });

  const idBox = fields.controlOf("id");
  const form = h("form", { class: "stack", onsubmit: action(save), oninput: () => (editing.keep(), draw()) },
    h("div", { class: "row end" }, link,
      button("Preview card", preview, { class: "link" }),
      button("Print label", action(() => printLabels([editing.painting.id])), { class: "link" }),
      button("History", action(() => showHistory(editing.painting)), { class: "link" }),
      button("Rename", () => (idBox.focus(), idBox.select()), { class: "link", title: "Change its id" }),
      button("Merge with another", merge, { class: "link" })),
    fields.element,
    h("footer", { class: "row between" },
      button("Delete painting", remove, { class: "link problem" }),
      h("div", { class: "row" }, state, h("button", { class: "primary" }, "Save"))));
  const dialog = openDialog(titleOf(painting), h("div", { class: "editor" }, h("div", { class: "beside-fields" }, references.element, details.element), form), { kind: "large", mayClose });
  dialog.dataset.work = painting.work;
  draw();

  followWhileOpen(dialog, async () => {
    if ((await refresh()) || !dialog.open) return;
    if (editing.isEdited) sayGone();
    else dialog.close();
  });
}

/** A draft whose painting has gone is shown, so that its text can still be copied. */
function showOrphan({ work, seen, edits }) {
  const discard = () => (keepDraft(work, null), dialog.close());
  const dialog = openDialog(`Unsaved changes to “${titleOf(seen)}”`, h("div", { class: "stack" },
    h("p", { class: "caution" }, GONE),
    Object.entries(edits).map(([key, value]) => h("p", null, h("b", null, labelOf(key)), quoted(value))),
    h("div", { class: "row end" }, button("Discard", discard), restoreButton({ ...seen, work }, { class: "primary" }))));
  dialog.dataset.work = work;
  followWhileOpen(dialog, async () => {
    const painting = await fetchWork(work);
    if (!painting) return;
    dialog.close();
    await edit(painting.id);
  });
}

/** Opens again what was being edited before a reload, or before the key was refused. */
export async function resumeDrafts() {
  for (const draft of allDrafts().filter(({ work }) => !isOpen(work))) {
    const painting = await fetchWork(draft.work);
    if (!painting) showOrphan(draft);
    else await edit(painting.id).then(() => allDrafts().length && notify("Your unsaved changes are back."));
  }
}
