// Recognizing a photo that the visitor chose, in place of the camera.

import { byId } from "../common/dom.js";
import { shrink } from "./camera.js";
import { namedBy } from "./labels.js";
import { recognize } from "./service.js";
import { hint, showStatus } from "./stage.js";
import * as visit from "./visit.js";

const PHOTO_SIDE = 1920;

const preview = byId("photo");

export const isShown = () => byId("stage").classList.contains("still");

export function clear() {
  URL.revokeObjectURL(preview.src);
  preview.removeAttribute("src");
  preview.hidden = true;
  byId("stage").classList.remove("still");
  visit.reset();
  showStatus(null);
}

export async function show(file, readsLabels) {
  clear();
  byId("stage").classList.add("still");
  showStatus("looking");
  preview.src = URL.createObjectURL(file);
  // The server reads formats that this browser may not, such as HEIC: those go as they are.
  preview.hidden = !(await preview.decode().then(() => true, () => false));
  const image = preview.hidden ? file : await shrink(PHOTO_SIDE, preview);
  try {
    const reply = await visit.look(image);
    if (reply) showStatus(reply.matches.length ? null : await lookHarder(image, reply, readsLabels));
  } catch (error) {
    showStatus([400, 413, 415, 422].includes(error.status) ? "badPhoto" : "tryLater");
  }
}

/** Counts the miss and tries the label. Returns what is left to say. */
async function lookHarder(image, miss, readsLabels) {
  const source = preview.src;
  const reply = await recognize(image, { count: true, read_label: readsLabels });
  if (preview.src !== source) return null;
  const named = namedBy(reply);
  if (named.length) visit.takeLabel(reply, named);
  return named.length || miss.suggestions.length ? null : (hint(miss.hint) ?? "unknown");
}
