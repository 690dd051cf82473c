// Adds each of many images as a new painting, with progress. It goes on across views.

import { button, byId, fill, h } from "../common/dom.js";
import { folderOf } from "./files.js";
import { freeId, idsFor, idWithFolder, shows } from "./naming.js";
import { announceChange, currentKey, formData, write } from "./session.js";
import { done, takeBack } from "./undo.js";
import { action, notify, number, plural } from "./widgets.js";

const AT_ONCE = 2;
const REDRAW_GRID_MS = 2000;

const waiting = [];
let batch = null; // {total, done, changes, workers, redrawnAt, and the panel's parts}

export function upload(files, room) {
  if (!currentKey()) return; // a folder can take a while to read
  if (!files.length) return notify("There are no images in that folder.", true);
  batch ??= begin();
  batch.total += files.length;
  idsFor(files).forEach((id, index) => waiting.push({ file: files[index], id, room }));
  batch.progress.max = batch.total;
  report();
  while (batch.workers < Math.min(AT_ONCE, waiting.length + batch.workers)) work();
}

function begin() {
  const panel = byId("uploads");
  const parts = {
    summary: h("p", { role: "status" }),
    progress: h("progress", { value: 0, "aria-label": "Images sent" }),
    remarks: h("ul", { tabindex: 0, "aria-label": "Remarks" }),
    undo: h("span"),
    stop: button("Stop", () => (batch ? waiting.splice(0) : (panel.hidden = true))),
  };
  fill(panel, h("div", { class: "row between" }, parts.summary, h("div", { class: "row" }, parts.undo, parts.stop)), parts.progress, parts.remarks);
  panel.hidden = false;
  return { total: 0, done: 0, changes: [], workers: 0, redrawnAt: Date.now(), ...parts };
}

async function work() {
  batch.workers++;
  while (waiting.length) {
    await add(waiting.shift());
    batch.progress.value = ++batch.done;
    report();
    if (waiting.length && Date.now() - batch.redrawnAt > REDRAW_GRID_MS) {
      batch.redrawnAt = Date.now();
      announceChange();
    }
  }
  if (--batch.workers) return;
  const { changes, total } = batch;
  const left = total - changes.length;
  const undo = action(async () => {
    await takeBack(changes);
    byId("uploads").hidden = !batch;
  });
  batch.summary.textContent = `Added ${plural(changes.length, "painting")}${left ? `; ${number(left)} not added` : ""}`;
  fill(batch.undo, changes.length > 0 && button("Undo", undo));
  batch.stop.textContent = "Done";
  batch = null;
  announceChange();
}

const report = () => (batch.summary.textContent = `Adding images: ${number(batch.done)} of ${number(batch.total)}`);

const create = (id, { file, room }) =>
  write("POST", "/paintings", { body: formData({ id, title: id.replaceAll("_", " "), room, image: file }) });

/** What the curator can do with a file whose name is another painting's id. */
function waysOn(item) {
  const way = (label, send) => button(label, action(async () => {
    const { reply, change } = await send();
    fill(ways, `Since added to ${reply.id}.`);
    done(`Added ${item.file.name} to ${reply.id}.`, change);
  }), { class: "link" });
  const ways = h("span", { class: "row" },
    way("Add as a new painting", async () => create(await freeId(item.id), item)),
    way(`Add as a reference of ${item.id}`, () => write("POST", "/references", { body: formData({ painting_id: item.id, image: item.file }) })));
  return ways;
}

async function add(item) {
  const { file, id } = item;
  const folder = folderOf(file);
  const remark = (kind, ...words) => batch.remarks.append(h("li", { class: kind }, h("b", null, folder && `${folder}/`, file.name), " ", words));
  try {
    const { reply, change } = await create(id, item).catch(async (error) => {
      // Another folder's 001.jpg is another work. The same folder dropped twice is not.
      if (error.status !== 409 || !folder || (await shows(file, id))) throw error;
      return create(idWithFolder(file), item);
    });
    batch.changes.push(change);
    if (reply.id !== id) remark("", `was added as ${reply.id}, since the id ${id} is taken.`);
    if (reply.walk?.gap) remark("", `was added, but the walk left a gap. ${reply.walk.gap}`);
    if (reply.lookalikes.length) remark("", `was added, but looks like ${reply.lookalikes.join(", ")}.`);
  } catch (error) {
    if (error.status === 409) remark("problem", "was not added. The catalogue has a painting of that name.", waysOn(item));
    else remark("problem", `was not added. ${error.message.replace(`${file.name}: `, "")}`);
    // With the server, the key or the disk gone, the rest would fail alike.
    if ([0, 401, 507].includes(error.status)) waiting.splice(0);
  }
}

addEventListener("signed-out", () => waiting.splice(0));
addEventListener("beforeunload", (event) => batch && event.preventDefault());
