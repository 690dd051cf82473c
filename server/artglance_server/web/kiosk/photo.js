// Recognizing a photo that the visitor chose, in place of the camera.

import { byId } from "../common/dom.js";
import { jpeg } from "./frames.js";
import { namedBy } from "./labels.js";
import { recognize, server } from "./service.js";
import { hint, showStatus } from "./stage.js";
import * as viewing from "./viewing.js";

const PHOTO_SIDE = 1920;

const preview = byId("photo");
let unanswered = null; // a photo to send again when the server is back

export function clear() {
  URL.revokeObjectURL(preview.src);
  preview.removeAttribute("src");
  preview.hidden = true;
  unanswered = null;
  byId("stage").classList.remove("still");
  viewing.reset();
  showStatus(null);
}

export async function show(file) {
  clear();
  byId("stage").classList.add("still");
  showStatus("looking");
  const source = (preview.src = URL.createObjectURL(file));
  // The server reads formats that this browser may not, such as HEIC: those go as they are.
  const readable = await preview.decode().then(() => true, () => false);
  const image = readable ? await jpeg(PHOTO_SIDE, preview) : file;
  if (preview.src !== source) return;
  preview.hidden = !readable;
  await look(image);
}

export const refresh = () => unanswered && look(unanswered);

async function look(image) {
  const source = preview.src;
  const isCurrent = () => preview.src === source;
  unanswered = null;
  try {
    const reply = await viewing.look(image);
    if (!reply) return;
    if (reply.matches.length) return showStatus(null);
    // The miss is counted, and the label tried.
    const reading = await recognize(image, { count: true, read_label: server.reads_labels });
    if (!isCurrent()) return;
    const named = namedBy(reading);
    if (named.length) viewing.takeLabel(reading, named);
    const verdict = named.length || reply.suggestions.length ? null : (hint(reply.hint) ?? "unknown");
    showStatus(verdict, { missed: !reading.matches.length });
  } catch (error) {
    if (!isCurrent()) return;
    const refused = [400, 413, 415, 422].includes(error.status);
    if (error.status === 0 || error.status === 401) unanswered = image;
    showStatus(refused ? "badPhoto" : error.status === 401 ? null : "tryLater", { missed: refused });
  }
}
