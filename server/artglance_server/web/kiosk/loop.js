// The one loop that talks to the server, and finds it again when it has been away.

import { byId, sleep } from "../common/dom.js";
import { closeDialogs } from "./dialogs.js";
import { keepFresh } from "./freshness.js";
import * as gallery from "./gallery.js";
import { write } from "./i18n.js";
import { keep } from "./kept.js";
import { codesIn } from "./links.js";
import * as myVisit from "./my-visit.js";
import * as device from "./pairing.js";
import * as photo from "./photo.js";
import { loseSight } from "./scanner.js";
import { calls, cardsByCode, mayBrowse } from "./service.js";
import * as source from "./source.js";
import { showStatus } from "./stage.js";
import * as viewing from "./viewing.js";
import { applyChoices, isIdle, startAfresh, wake } from "./visitor.js";

const STEP_MS = 200;
const RETRY_MS = { first: 500, longest: 3000 };
// How often the catalogue is checked for a change.
const CHECK_MS = { scanning: 300, reading: 1000, idle: 5000 };
// After this long without an answer, the camera may be anywhere.
const SILENCE_MS = 4000;

// What a link asked for, until the server has answered.
let pairing = null;
let destination = null;
let connected = false;

/** Takes the settings of a link: key, room, lang, work or visit. */
export function follow(link) {
  pairing = link ?? pairing;
  if (!link?.work && !link?.visit) return;
  destination = link;
  source.useNone();
}

async function takePairing() {
  const taken = pairing;
  try {
    await device.pair(taken);
    write(byId("pairing-problem"), null);
  } catch (error) {
    if (error.status !== 401) throw error;
    write(byId("pairing-problem"), "badKey");
  }
  if (pairing === taken) pairing = null;
  if (taken.key && !destination) startAfresh();
  applyChoices();
  disconnect(null);
}

async function arrive() {
  const taken = destination;
  const { work, visit } = taken;
  if (visit) {
    keep(codesIn(visit));
    applyChoices();
    myVisit.open();
  } else await openWork(work);
  if (destination === taken) destination = null;
}

async function openWork(code) {
  const [painting] = await cardsByCode(codesIn(code));
  if (painting) viewing.choose(painting, { focus: false });
  else showStatus("notOnView", { missed: mayBrowse() });
}

async function reconnect() {
  await device.connect();
  connected = true;
  device.showPairing(false);
  if (["away", "busy"].includes(byId("status").dataset.say)) showStatus(null);
}

const refresh = () => Promise.all([device, viewing, gallery, myVisit, photo].map((part) => part.refresh()));

async function step() {
  if (pairing) await takePairing();
  if (!connected) await reconnect();
  if (destination) await arrive();
  if (document.hidden) return;
  const checkEvery = CHECK_MS[isIdle() ? "idle" : source.isScanning() ? "scanning" : "reading"];
  await keepFresh(checkEvery, refresh);
  if (await source.scan(isIdle())) wake();
}

function disconnect(status) {
  connected = false;
  if (source.isCamera()) loseSight();
  showStatus(status);
}

export async function run() {
  for (let retryMs = 0; ; ) {
    const began = Date.now();
    const silence = setTimeout(disconnect, SILENCE_MS, "away");
    try {
      await step().finally(() => clearTimeout(silence));
      retryMs = 0;
      await sleep(STEP_MS - (Date.now() - began));
    } catch (error) {
      if (error.status === undefined) console.error(error);
      disconnect(error.status === 401 ? null : error.retryMs ? "busy" : "away");
      if (error.status === 401) askToPair();
      retryMs = Math.min(2 * retryMs || RETRY_MS.first, RETRY_MS.longest);
      const until = Date.now() + (error.retryMs || retryMs);
      const waiting = pairing; // a new pairing cuts the wait short
      while (Date.now() < until && pairing === waiting) await sleep(STEP_MS);
    }
  }
}

function askToPair() {
  closeDialogs();
  viewing.reset();
  source.releaseCamera();
  device.showPairing(true);
}

// Whichever call finds the key revoked, the next step finds it too.
calls.addEventListener("failure", ({ detail: error }) => error.status === 401 && (connected = false));
