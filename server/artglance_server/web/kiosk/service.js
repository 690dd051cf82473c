// The kiosk's calls, each in the visitor's language and this device's room.

import { client } from "../common/api.js";
import { ownRoom, settings, visitorLanguage } from "./settings.js";

const CODES_A_CALL = 100;

const send = client(() => settings.key, 12_000);

/** What the server last said of itself in /health, with the latest revision of any reply. */
export const server = {};
/** Reports "failure" with the error as its detail, and "reply" with the call's query. */
export const calls = new EventTarget();

export async function call(method, path, options = {}) {
  try {
    const reply = await send(method, path, options);
    calls.dispatchEvent(new CustomEvent("reply", { detail: options.query }));
    return reply;
  } catch (error) {
    calls.dispatchEvent(new CustomEvent("failure", { detail: error }));
    throw error;
  }
}

export async function checkHealth() {
  Object.assign(server, await call("GET", "/health", { key: null }), { heardAt: Date.now() });
}

export const mayBrowse = () => Boolean(settings.key || server.public_browse);

const translated = (method, path, query, body) =>
  call(method, path, { body, query: { ...query, lang: visitorLanguage() } });

// The revision at which the room was found to be empty. Until the catalogue changes again,
// the whole collection is searched.
let roomGoneAt = null;

async function inRoom(method, path, query, body) {
  const room = roomGoneAt === server.revision ? null : ownRoom();
  try {
    return await translated(method, path, { ...query, room }, body);
  } catch (error) {
    if (error.code !== "unknown_room") throw error;
    await checkHealth();
    roomGoneAt = server.revision;
    return translated(method, path, query, body);
  }
}

let inFlight = Promise.resolve();

/** Recognizes a photo, after any that is still on its way. Only visits are counted, not frames. */
export async function recognize(image, query) {
  const post = () => inRoom("POST", "/recognize", { count: false, ...query }, image);
  inFlight = inFlight.then(post, post);
  const reply = await inFlight;
  Object.assign(server, { revision: reply.revision, heardAt: Date.now() });
  return reply;
}

/** One page of the room's paintings, or of those that answer to `q`. */
export const list = (q, offset, limit) => inRoom("GET", q ? "/search" : "/browse", { q, offset, limit });

/** The cards with these codes, less those that are not on view. */
export async function cardsByCode(codes) {
  const cards = [];
  for (let start = 0; start < codes.length; start += CODES_A_CALL) {
    const code = codes.slice(start, start + CODES_A_CALL);
    cards.push(...(await translated("GET", "/cards", { code })).items);
  }
  return cards;
}

export const cardByNumber = async (number) => (await translated("GET", "/cards", { number })).items[0];

/** A QR code of a link, as the address of a picture. */
export const qrCode = async (link) => (await call("POST", "/qr-code", { json: { link } })).picture;
