// Which painting the visitor is shown. The card changes only when a new painting is plainly the
// subject of the view, or when the visitor chooses one; it stays while they look away to read.

import { openDialog } from "./dialogs.js";
import { showPlace } from "./i18n.js";
import { isPlaying } from "./listening.js";
import { Offer } from "./offer.js";
import { showOverlay } from "./overlay.js";
import * as panel from "./panel.js";
import { cardsByCode, recognize } from "./service.js";
import { isKiosk } from "./settings.js";
import { holds } from "./shapes.js";
import { showChoices } from "./stage.js";

// A painting out of view for longer than this is announced afresh when it returns.
const FORGET_MS = 5000;
// What the camera meets this soon after a choice was there by chance, and never replaces it.
const CHANCE_MS = 1500;
// A camera gives chance many tries, so a match less sure than this must hold for two frames.
const SURE = 0.95;

let shown = null; // {painting, seen, similar, choice: {despite: ids, since}}
let subject = null; // {id, leftAt}: the painting that the camera last settled on
let view = null; // the last reply, and the sketch of its frame
let doubted = null; // the id of a match that waits for its second frame
let era = 0; // replies to photos from before a reset are dropped
const offer = new Offer(draw);

export const hasCard = () => shown !== null;
export const hasOffer = () => offer.paintings.some(({ id }) => id !== shown?.painting.id);
const inView = (id, reply = view) => reply?.matches.some(({ painting }) => painting.id === id);

export function reset() {
  era++;
  shown = subject = view = null;
  offer.set();
}

/** Takes the outlines away, as they no longer follow the camera. */
export function loseSight() {
  if (!view) return;
  view = null;
  offer.set();
}

export function close() {
  shown = null;
  draw();
}

/** Shows the card of a painting that the visitor picked. */
export function choose(painting, { focus = true } = {}) {
  const similar = offer.title === "resembles" && offer.paintings.some(({ id }) => id === painting.id);
  const despite = new Set(subject && !subject.leftAt ? [subject.id] : []);
  shown = { painting, similar, choice: { despite, since: view ? Date.now() : Infinity } };
  offer.set();
  if (focus) panel.focus();
}

/**
 * Recognizes a photo, or a frame that comes with its sketch, and shows the outcome.
 * Returns the reply, or null if there is none yet.
 */
export async function look(image, sketch) {
  const began = era;
  let all = subject && inView(subject.id) ? await recognize(image, { find: "all" }) : null;
  // Only find=main tells the subject of the view from a neighbour of an unknown painting.
  const main = all && holdsCentre(all, subject?.id) ? all : await recognize(image, { find: "main" });
  if (began !== era || (sketch && isDoubtful(main.matches[0]))) return null;
  const found = main.matches.length > 0;
  if (found) {
    const count = settle(main.matches[0].painting);
    if (count || !all) {
      see(main, sketch); // the card need not wait for the neighbours
      all = await recognize(image, { find: "all", count });
    }
  }
  if (began !== era) return null;
  see(found && all.matches.length ? all : main, sketch);
  return view;
}

const holdsCentre = ({ matches: [first], width, height }, id) =>
  first && first.painting.id === id && holds(first.outline, [width / 2, height / 2]);

function isDoubtful(match) {
  const before = doubted;
  doubted = match?.confidence < SURE ? match.painting.id : null;
  return doubted !== null && doubted !== before && doubted !== subject?.id;
}

function see(reply, sketch) {
  view = { ...reply, sketch };
  if (subject) subject.leftAt = inView(subject.id) ? null : (subject.leftAt ?? Date.now());
  if (shown?.choice) shown.choice.since = Math.min(shown.choice.since, Date.now());
  if (reply.matches.length) offer.set();
  else offer.suggest(reply.suggestions);
  draw();
}

/** Takes a painting as the subject of the view. Returns whether it is a new one. */
function settle(painting) {
  const same = subject?.id === painting.id && !(subject.leftAt && Date.now() - subject.leftAt > FORGET_MS);
  subject = { id: painting.id, leftAt: null };
  if (!isKiosk()) showPlace(painting.room);
  if (shown?.choice && Date.now() - shown.choice.since < CHANCE_MS) shown.choice.despite.add(painting.id);
  const held = shown?.choice?.despite.has(painting.id) || (shown && (isPlaying() || openDialog()));
  if (!same && !held && shown?.painting.id !== painting.id) shown = { painting };
  return !same;
}

/** Takes the paintings that a label speaks for. Only one that the pixels also support is named. */
export function takeLabel(reply, paintings) {
  if (!paintings.some(({ id }) => inView(id, reply))) return offer.set("fromLabel", paintings);
  settle(reply.matches[0].painting);
  see(reply);
}

/** Fetches every card on the screen again. Those that are no longer on view go. */
export async function refresh() {
  const paintings = [shown?.painting, ...offer.paintings, ...(view?.matches ?? []).map((m) => m.painting)];
  const codes = [...new Set(paintings.map((painting) => painting?.code).filter(Boolean))];
  const cards = await cardsByCode(codes);
  const latest = (old) => (codes.includes(old.code) ? cards.find(({ code }) => code === old.code) : old);
  offer.update(latest);
  if (view) view.matches = view.matches.map((match) => updated(match, latest(match.painting))).filter(Boolean);
  if (shown) shown.painting = latest(shown.painting);
  if (shown && !shown.painting) shown = null;
  draw();
}

/** A match with its latest card. A detail that has been moved or removed loses its marker. */
function updated(match, painting) {
  const outlineIn = (card, { index }) => String(card.details?.[index]?.outline);
  const details = painting && match.details
    ?.filter((detail) => outlineIn(painting, detail) === outlineIn(match.painting, detail))
    .map((detail) => ({ ...detail, title: painting.details[detail.index].title }));
  return painting && { ...match, painting, details };
}

function presence() {
  shown.seen ||= inView(shown.painting.id);
  if (inView(shown.painting.id)) return "inView";
  return shown.seen ? "lastSeen" : shown.similar ? "similarWork" : "inCollection";
}

/** Whatever is in view besides the open card's painting, or else the suggestions. */
function choices() {
  const leftToRight = [...(view?.matches ?? [])].sort((a, b) => a.outline[0][0] - b.outline[0][0]);
  const paintings = leftToRight.map(({ painting }) => painting);
  if (paintings.every(({ id }) => id === shown?.painting.id)) return hasOffer() ? offer : null;
  return { paintings, title: paintings.length > 1 ? "severalInView" : "inView" };
}

export function draw() {
  const id = shown?.painting.id;
  if (shown) panel.show(shown.painting, presence());
  else panel.hide();
  showOverlay(view, id, { onChoose: choose, onDetail: panel.openDetail });
  showChoices(choices(), id, choose);
}
