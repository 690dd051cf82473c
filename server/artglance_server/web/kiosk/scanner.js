// Decides which camera frames are worth sending, and how to help when nothing is recognized.

import * as frames from "./frames.js";
import { LabelTrack } from "./labels.js";
import { recognize, server } from "./service.js";
import { ownRoom } from "./settings.js";
import { hint, showStatus } from "./stage.js";
import * as viewing from "./viewing.js";

const FRAME_SIDE = 800;
const LABEL_SIDE = 1920;
// Shares of the view that must change for a frame to be sent, and to wake an idle kiosk.
const CHANGED = 0.015;
const PICKED_UP = 0.5;
// A hint waits this long to appear and stays this long, so that it does not flicker.
const HINT_MS = 1500;
const GIVE_UP_MS = 4000;
// Reading is slow work for the server. The pause doubles while no text is found, and a view
// that stays the same is read only a few times.
const READING_PAUSE_MS = { shortest: 600, longest: 4000 };
const READINGS_OF_A_VIEW = 3;

let sent = null; // {sketch, revision, room} of the last frame
let miss = null; // the current run of frames in which nothing was recognized

/** Makes the next step send its frame, whatever it shows. */
export function lookAgain() {
  sent = null;
  miss = null;
}

/** Stops claiming that anything is in view, until the next frame has been answered. */
export function loseSight() {
  sent = null;
  viewing.loseSight();
}

/** Does what the current frame calls for. Returns whether a visitor seems to be at the kiosk. */
export async function step(idle) {
  const sketch = frames.sketch();
  const change = sent ? frames.changedShare(sketch, sent.sketch) : 1;
  const looking = change > CHANGED || sent.revision !== server.revision || sent.room !== ownRoom();
  if (looking) {
    const reply = await viewing.look(await frames.jpeg(FRAME_SIDE), sketch);
    if (!reply) return false;
    sent = { sketch, revision: reply.revision, room: ownRoom() };
    if (reply.matches.length) miss = null;
    else noteMiss(reply);
  }
  const present = (looking && !miss) || (idle && change > PICKED_UP);
  if (idle) miss = null;
  if (miss) await help(miss);
  else showStatus(null);
  return present;
}

function noteMiss(reply) {
  const now = Date.now();
  miss ??= { since: now, hintedAt: now, readAt: 0, pause: 0, track: new LabelTrack() };
  miss.latestHint = hint(reply.hint);
  miss.readingsLeft = READINGS_OF_A_VIEW;
}

async function help(miss) {
  const now = Date.now();
  if (now - miss.hintedAt > HINT_MS) Object.assign(miss, { hint: miss.latestHint, hintedAt: now });
  // The invitation to read the label takes turns with the hint.
  const turn = Math.floor((now - miss.since) / GIVE_UP_MS);
  const inviting = server.reads_labels && turn > 0 && (turn % 2 || !miss.hint);
  const verdict = turn > 0 && !viewing.hasOffer() ? "nothingKnown" : null;
  const advice = inviting ? "pointAtLabel" : (miss.hint ?? verdict);
  showStatus(miss.answered ? null : advice, { missed: turn > 0 });
  if (!turn) return;
  if (!miss.counted) {
    miss.counted = true;
    // A visitor who lowers the camera to read a card has not failed to find anything.
    if (!viewing.hasCard()) await recognize(await frames.jpeg(FRAME_SIDE), { count: true });
  }
  if (server.reads_labels && miss.readingsLeft && now - miss.readAt > miss.pause) await read(miss);
}

async function read(current) {
  const reply = await recognize(await frames.jpeg(LABEL_SIDE), { read_label: true });
  if (current !== miss) return;
  const { shortest, longest } = READING_PAUSE_MS;
  const found = reply.text.length > 0;
  const agreed = miss.track.add(reply);
  miss.readAt = Date.now();
  miss.pause = found ? shortest : Math.min(longest, 2 * miss.pause || shortest);
  miss.readingsLeft = found ? miss.readingsLeft - 1 : 0;
  miss.answered = agreed.length > 0;
  if (miss.answered) viewing.takeLabel(reply, agreed);
}
