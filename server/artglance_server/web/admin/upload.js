// Adds each of many images as a new painting, with progress. It goes on across views.

import { button, byId, fill, h } from "../common/dom.js";
import { announceChange, call, formData } from "./session.js";
import { notify, number, plural } from "./widgets.js";

const AT_ONCE = 2;
const REDRAW_GRID_MS = 2000;

const waiting = [];
let batch = null; // {total, done, added, workers, redrawnAt, and the panel's parts}

export function upload(files, room) {
  if (!files.length) return notify("There are no images in that folder.", true);
  batch ??= begin();
  batch.total += files.length;
  for (const file of files) waiting.push({ file, room });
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
    stop: button("Stop", () => (batch ? waiting.splice(0) : (panel.hidden = true))),
  };
  fill(panel, h("div", { class: "row between" }, parts.summary, parts.stop), parts.progress, parts.remarks);
  panel.hidden = false;
  return { total: 0, done: 0, added: 0, workers: 0, redrawnAt: Date.now(), ...parts };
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
  const left = batch.total - batch.added;
  batch.summary.textContent = `Added ${plural(batch.added, "painting")}${left ? `; ${number(left)} not added` : ""}`;
  batch.stop.textContent = "Done";
  batch = null;
  announceChange();
}

const report = () => (batch.summary.textContent = `Adding images: ${number(batch.done)} of ${number(batch.total)}`);

async function add({ file, room }) {
  const remark = (text, kind) => batch.remarks.append(h("li", { class: kind }, h("b", null, file.name), " ", text));
  // macOS spells accents in file names apart from their letters.
  const id = file.name.normalize().replace(/(.)\.[^.]+$/, "$1");
  try {
    const body = formData({ id, title: id.replaceAll("_", " "), room, image: file });
    const { lookalikes } = await call("POST", "/paintings", { body });
    batch.added++;
    if (lookalikes.length) remark(`was added, but looks like ${lookalikes.join(", ")}.`);
  } catch (error) {
    remark(`was not added. ${error.message.replace(`${file.name}: `, "")}`, "problem");
    // With the server, the key or the disk gone, the rest would fail alike.
    if ([0, 401, 507].includes(error.status)) waiting.splice(0);
  }
}

addEventListener("beforeunload", (event) => batch && event.preventDefault());
