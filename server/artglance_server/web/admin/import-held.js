// What imports have held back, for a curator to accept or dismiss.

import { button, h, thumbnail } from "../common/dom.js";
import { growingList } from "./paging.js";
import { announceChange, call, write } from "./session.js";
import { done } from "./undo.js";
import { action } from "./widgets.js";

// What accepting does, by the kind of doubt.
const ACCEPT = {
  conflict: "Take the source’s value",
  removed: "Add it again",
  picture: "Use the new picture",
  replaced: "It is the same work",
  shared_id: "Add as a separate work",
  other_work: "Add as a separate work",
  twin: "Add as a separate work",
  stopped: "Let the next import go ahead",
};

const figure = (url, caption) => h("figure", null, thumbnail(url), h("figcaption", { class: "muted note" }, caption));

function pictures(hold) {
  const row = h("div", { class: "pictures" }, hold.thumbnail_url && figure(hold.thumbnail_url, "Ours"));
  if (hold.pictures) {
    call("GET", `/imports/held/${hold.id}/pictures`).then(
      ({ items }) => row.append(...items.map((url) => figure(url, "New"))),
      () => row.append(figure(null, "Not loaded")));
  }
  return row;
}

function entry(hold) {
  const name = hold.name || "The whole import";
  const decide = (label, verb, message, json) =>
    button(label, action(async () => {
      try {
        done(message, (await write("POST", `/imports/held/${hold.id}/${verb}`, { json })).change);
      } catch (error) {
        announceChange(); // a colleague may have decided already
        throw error;
      }
    }), { class: verb === "dismiss" && "link", "aria-label": `${label}: ${name}` });
  const clashes = hold.kind === "other_work";
  return h("li", null,
    h("div", null,
      h("p", { class: "summary", dir: "auto" }, name),
      h("p", { dir: "auto" }, hold.reason),
      h("p", { class: "muted note" }, hold.source)),
    pictures(hold),
    h("div", { class: "row" },
      (!clashes || hold.pictures > 0) && decide(ACCEPT[hold.kind] ?? "Accept", "accept", "Accepted."),
      clashes && decide("It is the same work", "accept", "Accepted.", { same_work: true }),
      decide("Dismiss", "dismiss", "Dismissed. It will not be raised again.")));
}

export const heldList = () =>
  growingList({ path: "/imports/held", kind: "held", item: entry, whenEmpty: "Nothing is waiting for a decision." });
