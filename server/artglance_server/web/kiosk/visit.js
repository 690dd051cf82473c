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
// What suggestions are headed with, by their reason.
const HEADINGS = { similar: "resembles", to_the_side: "toTheSide" };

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
  const similar = offer?.title === "resembles" && offer.paintings.includes(painting);
  offer = null;
  open(painting, again, true, similar);
  card.focus();
}

function open(painting, again, chosen, similar) {
  shown = { painting, again, chosen, similar };
  card.show(painting, close);
  draw();
}

/** Recognizes a photo or frame and shows the outcome. Returns the reply, or null if there is none yet. */
export async function look(image, { live = false } = {}) {
  const began = era;
  const following = subject && inView(subject.id);
  let reply = following ? await recognize(image, { find: "all" }) : null;
  if (!reply || !holdsCentre(reply, subject?.id)) {
    // Only find=main tells the subject of the view from a neighbour of an unknown painting.
    reply = await recognize(image, { find: "main" });
    if (began !== era || (live && isDoubtful(reply.matches[0]))) return null;
    if (reply.matches.length) {
      const count = settle(reply, shown?.chosen && inView(shown.painting.id));
      const all = await recognize(image, { find: "all", count });
      if (all.matches.length) reply = all;
    }
  }
  if (began !== era) return null;
  view = reply;
  if (subject) subject.leftAt = inView(subject.id) ? null : (subject.leftAt ?? Date.now());
  if (reply.matches.length) offer = null;
  else suggestBest(reply);
  refresh(reply.matches.map(({ painting }) => painting));
  draw();
  return reply;
}

function holdsCentre({ matches: [first], width, height }, id) {
  const isInside = ([x, y], i, corners) => {
    const [nextX, nextY] = corners[(i + 1) % corners.length];
    return (nextX - x) * (height / 2 - y) > (nextY - y) * (width / 2 - x);
  };
  return Boolean(first) && first.painting.id === id && first.outline.every(isInside);
}

function isDoubtful(match) {
  const before = doubted;
  doubted = match?.confidence < SURE ? match.painting.id : null;
  return doubted !== null && doubted !== before && doubted !== subject?.id;
}

/** Takes a reply's match as the subject of the view. Returns whether it is a new one. */
function settle(reply, keepCard) {
  const [{ painting }] = reply.matches;
  const same = subject?.id === painting.id && !(subject.leftAt && Date.now() - subject.leftAt > FORGET_MS);
  subject = { id: painting.id, leftAt: null };
  view = reply;
  if (!same && !keepCard && shown?.painting.id !== painting.id) open(painting, reply.again, false);
  return !same;
}

/** Takes the paintings that a label speaks for. Only one that the pixels also support is named. */
export function takeLabel(reply, paintings) {
  offer = null;
  if (paintings.some(({ id }) => inView(id, reply))) settle(reply);
  else suggest(paintings, reply.again, "fromLabel");
  draw();
}

/** Offers the suggestions that share a heading with the first. */
function suggestBest({ suggestions, again }) {
  const heading = (suggestion) => HEADINGS[suggestion?.reason] ?? "oneOfThese";
  const title = heading(suggestions[0]);
  if (title === "resembles" && offer?.title !== title) offer = null;
  suggest(suggestions.filter((each) => heading(each) === title).map((each) => each.painting), again, title);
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
    const away = shown.seen ? "lastSeen" : shown.similar ? "similarWork" : "inCollection";
    card.setPresence(inView(id) ? "inView" : away);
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
