// Saying that something was done, with a button that takes it back.

import { button } from "../common/dom.js";
import { announceChange, call } from "./session.js";
import { action, notify, number } from "./widgets.js";

const MOST_EXPLAINED = 3;

const offer = (label, changes, message) =>
  changes.some(Boolean) && button(label, action(() => takeBack(changes, message)), { class: "offer" });

/** Reports an action. `changes` are the ids of what it wrote, oldest first. */
export function done(message, ...changes) {
  announceChange();
  notify(message, false, offer("Undo", changes));
}

/** A change that cannot be undone, or has been already, must not hold up the others. */
const undo = (change) =>
  call("POST", `/history/${change}/undo`).catch((error) => {
    if (![404, 409].includes(error.status)) throw error;
    return { change: null, kept: [{ message: error.message }] };
  });

/** Undoes changes, the latest first, and says what was kept because of a later one. */
export async function takeBack(changes, message) {
  const replies = [];
  try {
    for (const change of changes.filter(Boolean).reverse()) replies.push(await undo(change));
  } finally {
    announceChange();
  }
  const kept = replies.flatMap((reply) => reply.kept.map((each) => each.message));
  const undoings = replies.map((reply) => reply.change);
  if (!kept.length) return notify(message ?? "Undone.", false, !message && offer("Redo", undoings, "Redone."));
  const more = kept.length > MOST_EXPLAINED ? [`And ${number(kept.length - MOST_EXPLAINED)} more.`] : [];
  notify([undoings.some(Boolean) ? "Partly undone." : "Not undone.", ...kept.slice(0, MOST_EXPLAINED), ...more].join(" "), true);
}
