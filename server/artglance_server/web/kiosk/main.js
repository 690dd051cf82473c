// The visitor's page: wires the controls, and starts the loop.

import { byId } from "../common/dom.js";
import { titleOf } from "../common/tile.js";
import { openDialog } from "./dialogs.js";
import * as gallery from "./gallery.js";
import { icon } from "./icons.js";
import * as keypad from "./keypad.js";
import { takeLink, workLink } from "./links.js";
import { follow, run } from "./loop.js";
import * as myVisit from "./my-visit.js";
import { showWays } from "./pairing.js";
import * as panel from "./panel.js";
import { ownRoom, visitor } from "./settings.js";
import { share } from "./sharing.js";
import * as source from "./source.js";
import * as viewing from "./viewing.js";
import { applyChoices, choose } from "./visitor.js";

const all = (selector) => document.querySelectorAll(selector);
const on = (id, event, action) => byId(id).addEventListener(event, action);

on("language", "change", ({ target }) => choose({ language: target.value }));
on("larger", "click", () => choose({ largeText: !visitor().largeText }));
on("close-card", "click", viewing.close);
on("keep", "click", () => myVisit.toggle(panel.current()));
on("share", "click", () => share(titleOf(panel.current()), workLink(panel.current().code)));
on("my-visit", "click", myVisit.open);
on("live", "click", source.useCamera);
on("begin", "click", source.useCamera);
on("choose", "click", () => byId("file").click());
on("file", "change", ({ target }) => {
  if (target.files.length) source.usePhoto(target.files[0]);
  target.value = "";
});
on("pairing", "submit", (event) => {
  event.preventDefault();
  follow({ key: event.target.elements.key.value.trim(), room: ownRoom() });
  event.target.reset();
});
for (const way of all("[data-opens]")) way.addEventListener("click", { gallery, keypad }[way.dataset.opens].open);
for (const closer of all("[data-closes]")) closer.addEventListener("click", () => closer.closest("dialog").close());
addEventListener("keydown", ({ key }) => key === "Escape" && !openDialog() && viewing.close());
addEventListener("hashchange", () => follow(takeLink()));

for (const element of all("[data-icon]")) element.prepend(icon(element.dataset.icon));
applyChoices();
showWays();
follow(takeLink());
run();
