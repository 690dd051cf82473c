// The kiosk's own wording, in the visitor's language.

import { byId, fill, h, languageName, option } from "../common/dom.js";
import { LOCALES } from "./locales/index.js";
import { ownRoom, visitorLanguage } from "./settings.js";
import { localeFor, primary } from "./wording.js";

const offered = new Set(Object.keys(LOCALES));
let place = ownRoom();

const spoken = () => localeFor(visitorLanguage());

export const knows = (word) => word in LOCALES.en;
export const say = (word) => LOCALES[spoken()][word];

/** "Room 12" for a room that is only a number; any other name as it is. */
export const roomName = (room) => (/^\d+\w?$/.test(room) ? `${say("room")} ${room}` : room);

/** Makes an element say a word, now and after a change of language. */
export function write(element, word) {
  // Rewriting the same text would have a screen reader repeat it.
  if ((element.dataset.say ?? "") === (word ?? "")) return;
  element.dataset.say = word ?? "";
  translate(element);
}

function translate(element) {
  const word = element.dataset.say;
  fill(element, element.querySelector(".icon"), word && h("span", null, say(word)));
}

/** Adds languages that the catalogue has texts in to the menu. */
export function offerLanguages(codes = []) {
  if (codes.every((code) => offered.has(code))) return;
  for (const code of codes) offered.add(code);
  drawMenu();
}

function drawMenu() {
  const wanted = [visitorLanguage().toLowerCase(), primary(visitorLanguage()), spoken()];
  const current = wanted.flatMap((tag) => [...offered].filter((code) => code.toLowerCase() === tag))[0];
  fill(byId("language"), [...offered].sort().map((code) =>
    Object.assign(option(code, languageName(code), current), { lang: code })));
}

/** Heads the page with the room that the visitor is in. */
export function showPlace(room) {
  place = room;
  byId("place").textContent = room ? roomName(room) : "Artglance";
}

export function translatePage() {
  document.documentElement.lang = spoken();
  document.querySelectorAll("[data-say]").forEach(translate);
  for (const element of document.querySelectorAll("[data-label]")) {
    element.setAttribute("aria-label", say(element.dataset.label));
  }
  showPlace(ownRoom() ?? place);
  drawMenu();
}
