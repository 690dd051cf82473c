// A painting's card.

import { button, byId, fill, h, icon, webLink } from "../common/dom.js";
import { titleOf } from "../common/tile.js";
import { offerLanguages, say, write } from "./i18n.js";

const LONG_TITLE = 60;

const card = byId("card");
const presence = h("p", { class: "eyebrow" });
let drawn = null;

const joined = (parts, between) => parts.filter(Boolean).join(between);

function contents(painting, onClose) {
  const title = titleOf(painting);
  const text = (tag, attributes, value) =>
    value && h(tag, { dir: "auto", lang: painting.language, ...attributes }, value);
  const extra = Object.entries(painting.extra ?? {});
  const leave = () => {
    onClose();
    byId("reading").focus();
  };
  return [
    h("header", null, presence,
      button(icon("close"), leave, { class: "bare", "aria-label": say("close") })),
    h("div", { class: "heading" },
      painting.picture_url &&
        h("img", { src: painting.picture_url, alt: "", onerror: (event) => event.target.remove() }),
      h("div", null,
        text("h2", { tabindex: -1, class: title.length > LONG_TITLE && "long" }, title),
        text("p", { class: "artist" }, painting.artist),
        text("p", { class: "facts" }, joined([painting.date, painting.medium], " · ")))),
    h("div", { class: "story" },
      text("p", { class: "description" }, painting.description),
      extra.length > 0 &&
        h("dl", null, extra.map(([name, value]) => [h("dt", null, name), h("dd", null, value)])),
      webLink(painting.link, say("learnMore")),
      text("p", { class: "small" }, joined([painting.credit, painting.rights], " · "))),
  ];
}

export function show(painting, onClose) {
  const drawing = { id: painting.id, state: JSON.stringify([painting, say("close")]) };
  if (drawing.state === drawn?.state) return;
  const hadFocus = card.contains(document.activeElement);
  fill(card, contents(painting, onClose));
  card.hidden = false;
  byId("welcome").hidden = true;
  offerLanguages(painting.languages);
  if (drawing.id !== drawn?.id) {
    byId("announcement").textContent = joined([titleOf(painting), painting.artist], ", ");
    byId("reading").scrollTo(0, 0);
    scrollTo(0, 0);
  }
  if (hadFocus) focus();
  drawn = drawing;
}

export function hide() {
  drawn = null;
  fill(card).hidden = true;
  fill(byId("announcement"));
  byId("welcome").hidden = false;
}

export const focus = () => card.querySelector("h2").focus({ preventScroll: true });

export function setPresence(word) {
  write(presence, word);
  card.classList.toggle("past", word === "lastSeen");
}
