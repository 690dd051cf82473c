// The admin page: signing in, and choosing the view from the address.

import { button, byId, fill, h, takeFragment } from "../common/dom.js";
import { countsView } from "./counts.js";
import { deletedView } from "./deleted.js";
import { devicesView } from "./devices.js";
import { allDrafts } from "./drafts.js";
import { resumeDrafts } from "./editor.js";
import { historyView } from "./history.js";
import { importView } from "./import.js";
import { keysView } from "./keys.js";
import { paintingsView } from "./paintings.js";
import { currentKey, signIn, signOut, watchSession } from "./session.js";
import { tryView } from "./try.js";
import { confirmed, notify } from "./widgets.js";

// A view fills the element it is given, and may return a function that refreshes it.
const VIEWS = new Map([
  ["#/paintings", paintingsView],
  ["#/import", importView],
  ["#/try", tryView],
  ["#/history", historyView],
  ["#/deleted", deletedView],
  ["#/counts", countsView],
  ["#/devices", devicesView],
  ["#/keys", keysView],
]);

let refresh = null;

function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

function showSignIn(needed, problem = "") {
  byId("sign-in").hidden = !needed;
  byId("masthead").hidden = needed;
  byId("sign-in-problem").textContent = problem;
  if (!needed) return;
  refresh = null;
  // Nothing of the catalogue may stay on the screen. Unsaved text waits in its draft.
  for (const id of ["view", "notices", "uploads"]) fill(byId(id));
  byId("uploads").hidden = true;
  closeDialogs();
  byId("sign-in").elements.key.focus();
}

async function enter(proof, stay) {
  try {
    await signIn(proof, stay);
  } catch (error) {
    return showSignIn(true, error.message);
  }
  byId("sign-in").reset();
  await route();
}

async function route(event) {
  const link = takeFragment();
  if (link?.key || link?.once) return enter(link, false);
  showSignIn(!currentKey());
  if (!currentKey()) return;
  const hash = VIEWS.has(location.hash) ? location.hash : "#/paintings";
  for (const tab of document.querySelectorAll("#masthead a")) {
    tab.ariaCurrent = tab.hash === hash ? "page" : null;
    if (tab.hash === hash) document.title = `${tab.textContent} · Artglance`;
  }
  if (event) fill(byId("notices")); // an Undo from another screen would be pressed unawares
  if (event && !allDrafts().length) closeDialogs(); // Back leaves an editor, unless it holds unsaved text
  const root = h("div", { class: "view" });
  fill(byId("view"), root);
  try {
    const refreshView = await VIEWS.get(hash)(root);
    if (root.isConnected) refresh = refreshView;
    if (event) root.querySelector("h1").focus();
    await resumeDrafts();
  } catch (error) {
    fill(root, h("div", { class: "sheet stack" }, h("p", { class: "problem", role: "alert" }, error.message),
      h("div", null, button("Try again", route))));
  }
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const { key, stay } = event.target.elements;
  enter({ key: key.value.trim() }, stay.checked);
});
byId("sign-out").addEventListener("click", async () => {
  if (!allDrafts().length || (await confirmed("Discard your changes?", "Some have not been saved.", "Discard and sign out"))) signOut();
});
addEventListener("signed-out", ({ detail }) => showSignIn(true, detail && allDrafts().length ? `${detail} Your unsaved changes will then come back.` : detail));
addEventListener("catalogue-changed", () => refresh?.().catch((error) => notify(error.message, true)));
addEventListener("hashchange", route);
watchSession(() => !byId("masthead").hidden);
route();
