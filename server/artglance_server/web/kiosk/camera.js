// Starts, stops and switches the camera.

import { byId } from "../common/dom.js";
import { remember, settings } from "./settings.js";

const video = byId("video");

const track = () => video.srcObject?.getVideoTracks()[0];
const cameras = async () =>
  (await navigator.mediaDevices.enumerateDevices()).filter((d) => d.kind === "videoinput");

export const isLive = () => track()?.readyState === "live" && video.readyState >= 2 && !video.paused;

/** iOS pauses the video for a call or for other media, and may play it again only at a touch. */
export function resume() {
  if (video.paused && video.srcObject) video.play().catch(() => {});
}

export function stop() {
  track()?.stop();
  video.srcObject = null;
}

async function open(which) {
  const size = { width: { ideal: 1920 }, height: { ideal: 1080 } };
  const stream = await navigator.mediaDevices.getUserMedia({ video: { ...size, ...which } });
  stop();
  video.srcObject = stream;
}

/** Starts the remembered camera, or else the rear one. Returns null, or why it could not. */
export async function start(onEnded) {
  if (!isSecureContext) return "needsHttps";
  const rear = () => open({ facingMode: "environment" });
  try {
    stop();
    await (settings.camera ? open({ deviceId: { exact: settings.camera } }).catch(rear) : rear());
  } catch (error) {
    const reasons = { NotAllowedError: "needsPermission", NotReadableError: "cameraBusy" };
    return reasons[error.name] ?? "noCamera";
  }
  track().addEventListener("ended", onEnded);
  byId("stage").classList.toggle("mirrored", track().getSettings().facingMode === "user");
  byId("switch").hidden = (await cameras()).length < 2;
  return null;
}

export async function chooseNext() {
  const ids = (await cameras()).map((camera) => camera.deviceId);
  remember({ camera: ids[(ids.indexOf(track()?.getSettings().deviceId) + 1) % ids.length] });
}
