// Which painting the visitor is shown. The card changes only when a new painting is plainly the
// subject of the view, or when the visitor chooses one; it stays while they look away to read.

import * as card from "./card.js";
import { recognize } from "./service.js";
import * as stage from "./stage.js";

// Suggestions stay put at least this long, so that they do not move under a finger.
const STEADY_MS = 3000;
// A painting out of view for longer than this is announced afresh when it returns.
const FORGET_MS = 5000;
// A camera gives chance many tries, so a match less sure than this must hold for two frames.
const SURE = 0.95;

let shown = null; // {painting, again, chosen, seen}
let subject = null; // {id, leftAt}: the painting that the camera last settled on
let view = null; // the last reply
let offer = null; // {paintings, again, title, at}
let doubted = null; // the id of a match that waits for its second frame
let era = 0; // replies to photos from before a reset are dropped

export const hasCard = () => shown !== null;
const inView = (id, reply = view) => reply?.matches.some(({ painting }) => painting.id === id);

export function reset() {
  era++;
  subject = view = offer = null;
  close();
}

/** Takes the outlines away, as they no longer follow the camera. */
export function loseSight() {
  view = null;
  draw();
}

function close() {
  shown = null;
  card.hide();
  draw();
}

/** Shows the card of a painting that the visitor picked. */
export function choose(painting, again) {
  offer = null;
  open(painting, again, true);
  card.focus();
}

function open(painting, again, chosen) {
  shown = { painting, again, chosen };
  card.show(painting, close);
  draw();
}

/** Recognizes a photo or frame and shows the outcome. Returns the reply, or null if there is none yet. */
export async function look(image, { live = false } = {}) {
  const began = era;
  const following = subject && inView(subject.id);
  let reply = following ? await recognize(image, { find: "all" }) : null;
  const held = shown?.chosen && inView(shown.painting.id, reply);
  if (!reply || !(held || reply.matches[0]?.painting.id === subject?.id)) {
    // Only find=main tells the subject of the view from a neighbour of an unknown painting.
    reply = await recognize(image, { find: "main" });
    if (began !== era || (live && isDoubtful(reply.matches[0]))) return null;
    if (reply.matches.length) {
      const count = settle(reply);
      const all = await recognize(image, { find: "all", count });
      if (all.matches.length) reply = all;
    }
  }
  if (began !== era) return null;
  view = reply;
  if (subject) subject.leftAt = inView(subject.id) ? null : (subject.leftAt ?? Date.now());
  if (reply.matches.length) offer = null;
  else suggest(reply.suggestions.map(({ painting }) => painting), reply.again, "oneOfThese");
  refresh(reply.matches.map(({ painting }) => painting));
  draw();
  return reply;
}

function isDoubtful(match) {
  const before = doubted;
  doubted = match?.confidence < SURE ? match.painting.id : null;
  return doubted !== null && doubted !== before && doubted !== subject?.id;
}

/** Takes a reply's match as the subject of the view. Returns whether it is a new one. */
function settle(reply) {
  const [{ painting }] = reply.matches;
  const same = subject?.id === painting.id && !(subject.leftAt && Date.now() - subject.leftAt > FORGET_MS);
  subject = { id: painting.id, leftAt: null };
  view = reply;
  if (!same && shown?.painting.id !== painting.id) open(painting, reply.again, false);
  return !same;
}

/** Takes the paintings that a label speaks for. Only one that the pixels also support is named. */
export function takeLabel(reply, paintings) {
  offer = null;
  if (paintings.some(({ id }) => inView(id, reply))) settle(reply);
  else suggest(paintings, reply.again, "fromLabel");
  draw();
}

function suggest(paintings, again, title) {
  const steady = offer?.title === "fromLabel" ? 4 * STEADY_MS : STEADY_MS;
  if (offer && Date.now() - offer.at < steady) return;
  const news = paintings.some(({ id }) => id !== shown?.painting.id);
  offer = news ? { paintings, again, title, at: Date.now() } : null;
}

/** Brings the card up to date if it is among these paintings. */
function refresh(paintings) {
  const fresh = paintings.find(({ id }) => id === shown?.painting.id);
  if (!fresh) return;
  shown.painting = fresh;
  card.show(fresh, close);
}

export async function translate() {
  offer = null;
  if (shown) refresh([shown.painting]);
  draw();
  if (shown) refresh(await shown.again());
}

function draw() {
  const matches = view?.matches ?? [];
  const id = shown?.painting.id;
  if (shown) {
    shown.seen ||= inView(id);
    card.setPresence(inView(id) ? "inView" : shown.seen ? "lastSeen" : "inCollection");
  }
  stage.showOutlines(view, id, (painting) => choose(painting, view.again));
  const several = matches.length > 1 && {
    paintings: [...matches].sort((a, b) => a.outline[0][0] - b.outline[0][0]).map((m) => m.painting),
    again: view.again,
    title: "severalInView",
  };
  const choices = several || offer;
  stage.showChoices(choices, id, (painting) => choose(painting, choices.again));
}
