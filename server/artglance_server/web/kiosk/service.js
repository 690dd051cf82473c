// The kiosk's calls, each in the visitor's language and this device's room.

import { client } from "../common/api.js";
import { settings, visitorLanguage } from "./settings.js";

export const call = client(() => settings.key, 12_000);

// The revision at which the room was found to be empty. Until the catalogue changes again,
// the whole collection is searched.
let roomGoneAt = null;
let revision = null;

/** Whether the catalogue has changed since the last reply. */
export async function catalogueChanged() {
  const before = revision;
  ({ revision } = await call("GET", "/health", { key: null }));
  return revision !== before;
}

async function inRoom(method, path, query, body) {
  const room = roomGoneAt !== null && roomGoneAt === revision ? null : settings.room;
  const ask = (room) => call(method, path, { body, query: { ...query, room, lang: visitorLanguage() } });
  try {
    return await ask(room);
  } catch (error) {
    if (error.code !== "unknown_room") throw error;
    await catalogueChanged();
    roomGoneAt = revision;
    return ask(null);
  }
}

let inFlight = Promise.resolve();

/** Recognizes a photo, after any that is still on its way. Only visits are counted, not frames. */
export async function recognize(image, query) {
  const send = () => inRoom("POST", "/recognize", { count: false, ...query }, image);
  inFlight = inFlight.then(send, send);
  const reply = await inFlight;
  revision = reply.revision;
  // `again` fetches the same paintings once more, for when the visitor changes language.
  return { ...reply, again: async () => paintingsIn(await recognize(image, { ...query, count: false })) };
}

const paintingsIn = (reply) => [...reply.matches, ...reply.suggestions].map((e) => e.painting);

/** One page of the room's paintings, or of those that answer to `q`. */
export async function list(q, offset, limit) {
  const page = await (q
    ? inRoom("GET", "/search", { q, limit })
    : inRoom("GET", "/browse", { offset, limit }));
  return { ...page, again: async () => (await list(q, offset, limit)).items };
}
