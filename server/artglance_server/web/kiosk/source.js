// What the page is looking at: the camera, a photo, or nothing, when a link led straight to a card.

import { byId } from "../common/dom.js";
import * as camera from "./camera.js";
import { openDialog } from "./dialogs.js";
import { keepingFocus } from "./focus.js";
import { leaveLink } from "./links.js";
import * as photo from "./photo.js";
import * as scanner from "./scanner.js";
import { isKiosk } from "./settings.js";
import { showCameraProblem, showStatus } from "./stage.js";

let source = "camera";
let cameraWanted = true;

export const isCamera = () => source === "camera";
const isNone = () => source === "none";

function use(next) {
  if (next !== source) scanner.lookAgain();
  source = next;
  photo.clear();
  if (!isCamera()) releaseCamera();
  if (!isNone()) leaveLink();
  keepingFocus(() => {
    document.body.classList.toggle("no-stage", isNone());
    byId("live").hidden = isCamera() || (!isNone() && byId("stage").classList.contains("blind"));
  });
}

export const useCamera = () => use("camera");
export const useNone = () => use("none");

export function usePhoto(file) {
  use("photo");
  photo.show(file);
}

/** Lets go of the camera. It starts again as soon as there is a use for it. */
export function releaseCamera() {
  camera.stop();
  cameraWanted = true;
}

async function startCamera() {
  cameraWanted = false;
  const problem = await camera.start(() => setTimeout(releaseCamera, 1000));
  showCameraProblem(problem);
  if (document.hidden || !isCamera()) releaseCamera();
  if (problem === "cameraBusy") setTimeout(releaseCamera, 5000);
  if (isKiosk()) navigator.wakeLock?.request("screen").catch(() => {});
}

export const isScanning = () => isCamera() && camera.isLive() && !openDialog();

/** Does what the camera's frame calls for. Returns whether a visitor seems to be there. */
export async function scan(idle) {
  if (!isCamera()) return false;
  // Not awaited: the visitor may leave the browser's question unanswered.
  if (cameraWanted) startCamera();
  camera.resume();
  if (isScanning()) return scanner.step(idle);
  scanner.lookAgain();
  scanner.loseSight();
  showStatus(null);
  return false;
}

addEventListener("click", camera.resume);
document.addEventListener("visibilitychange", releaseCamera);
navigator.mediaDevices?.addEventListener("devicechange", () => camera.isLive() || releaseCamera());
byId("retry").addEventListener("click", releaseCamera);
byId("switch").addEventListener("click", () => camera.chooseNext().then(releaseCamera));
