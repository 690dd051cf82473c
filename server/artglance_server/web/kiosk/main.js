// The kiosk: wires the controls, and runs the one loop that talks to the server.

import { byId, icon, sleep, takeFragment } from "../common/dom.js";
import * as camera from "./camera.js";
import * as gallery from "./gallery.js";
import { connect, pair, showPairing } from "./pairing.js";
import * as photo from "./photo.js";
import * as scanner from "./scanner.js";
import { remember, settings } from "./settings.js";
import { showCameraProblem, showStatus } from "./stage.js";
import * as visit from "./visit.js";
import { translatePage, write } from "./i18n.js";

const STEP_MS = 200;
const RETRY_MS = { first: 500, longest: 3000 };
const IDLE_MS = 90_000;

let link = takeFragment(); // a pairing link, until the server has confirmed it
let rights = null; // what this device may do, once the server has said
let cameraWanted = true;
let activeAt = Date.now();
let idle = false;

async function step() {
  if (link) await usePairingLink();
  if (!rights) {
    rights = await connect();
    showPairing(false);
    if (!photo.isShown()) showStatus(null);
    scanner.lookAgain();
  }
  if (document.hidden || photo.isShown()) return;
  // Not awaited: the visitor may leave the browser's question unanswered.
  if (cameraWanted) startCamera();
  if (!camera.isLive() || byId("gallery").open) return;
  if (await scanner.step({ idle, ...rights })) wake();
}

async function usePairingLink() {
  try {
    await pair(link);
    write(byId("pairing-problem"), null);
  } catch (error) {
    if (error.status !== 401) throw error;
    write(byId("pairing-problem"), "badKey");
  }
  link = rights = null;
  visit.reset();
  translatePage();
}

async function run() {
  for (let retryMs = 0; ; ) {
    const began = Date.now();
    try {
      await step();
      retryMs = 0;
      await sleep(STEP_MS - (Date.now() - began));
    } catch (error) {
      if (error.status === undefined) console.error(error);
      rights = null;
      if (error.status === 401) {
        showPairing(true);
        stopCamera();
      }
      visit.loseSight();
      showStatus(error.status === 401 ? null : error.retryMs ? "busy" : "away");
      retryMs = Math.min(2 * retryMs || RETRY_MS.first, RETRY_MS.longest);
      const until = Date.now() + (error.retryMs || retryMs);
      const waiting = link; // a new pairing cuts the wait short
      while (Date.now() < until && link === waiting) await sleep(STEP_MS);
    }
  }
}

async function startCamera() {
  cameraWanted = false;
  const problem = await camera.start(() => setTimeout(stopCamera, 1000));
  showCameraProblem(problem);
  if (document.hidden || photo.isShown()) stopCamera();
  if (problem === "cameraBusy") setTimeout(stopCamera, 5000);
  scanner.lookAgain();
  if (settings.key) navigator.wakeLock?.request("screen").catch(() => {});
}

/** Lets go of the camera. The loop starts it again as soon as there is a use for it. */
function stopCamera() {
  camera.stop();
  cameraWanted = true;
}

function backToCamera() {
  photo.clear();
  byId("live").hidden = true;
}

function setLanguage(language) {
  remember({ language });
  translatePage();
  visit.translate().catch(() => showStatus("tryLater"));
}

function wake() {
  activeAt = Date.now();
  idle = false;
}

function resetIfIdle() {
  if (idle || Date.now() - activeAt < IDLE_MS) return;
  idle = true;
  gallery.close();
  backToCamera();
  if (settings.homeLanguage) setLanguage(settings.homeLanguage);
}

const on = (id, event, action) => byId(id).addEventListener(event, action);
on("language", "change", (event) => setLanguage(event.target.value));
on("browse", "click", gallery.open);
on("choose", "click", () => byId("file").click());
on("live", "click", backToCamera);
on("retry", "click", stopCamera);
on("switch", "click", () => camera.chooseNext().then(stopCamera));
on("file", "change", ({ target }) => {
  if (!target.files.length) return;
  wake();
  stopCamera();
  scanner.lookAgain();
  byId("live").hidden = byId("stage").classList.contains("blind");
  photo.show(target.files[0], rights?.readsLabels);
  target.value = "";
});
on("pairing", "submit", (event) => {
  event.preventDefault();
  link = { key: event.target.elements.key.value.trim(), room: settings.room };
  event.target.reset();
});
for (const event of ["pointerdown", "keydown", "wheel"]) {
  addEventListener(event, () => {
    if (idle) scanner.lookAgain();
    wake();
  });
}
addEventListener("hashchange", () => (link = takeFragment() ?? link));
document.addEventListener("visibilitychange", stopCamera);
navigator.mediaDevices?.addEventListener("devicechange", () => camera.isLive() || stopCamera());

for (const element of document.querySelectorAll("[data-icon]")) element.append(icon(element.dataset.icon));
translatePage();
setInterval(resetIfIdle, 1000);
run();
