// The camera, its frames as small JPEG files, and whether the view has changed.

import { byId } from "../common/dom.js";
import { remember, settings } from "./settings.js";

const video = byId("video");
const SKETCH_SIDE = 32;
// Grey levels by which a point of the sketch must differ: above sensor noise and lamp flicker.
const CHANGED_LEVELS = 12;

const sketchPad = Object.assign(document.createElement("canvas"), {
  width: SKETCH_SIDE,
  height: SKETCH_SIDE,
}).getContext("2d", { willReadFrequently: true });

const track = () => video.srcObject?.getVideoTracks()[0];
const cameras = async () =>
  (await navigator.mediaDevices.enumerateDevices()).filter((d) => d.kind === "videoinput");

export const isLive = () => track()?.readyState === "live" && video.readyState >= 2;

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

/** A JPEG of a video frame or picture, at most `side` pixels long. */
export function shrink(side, source = video) {
  const width = source.videoWidth ?? source.naturalWidth;
  const height = source.videoHeight ?? source.naturalHeight;
  const scale = Math.min(1, side / Math.max(width, height));
  const canvas = document.createElement("canvas");
  canvas.width = Math.max(1, width * scale);
  canvas.height = Math.max(1, height * scale);
  const pen = canvas.getContext("2d");
  pen.imageSmoothingQuality = "medium";
  pen.drawImage(source, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.85));
}

/** A tiny grey copy of the current frame. */
export function sketch() {
  sketchPad.imageSmoothingQuality = "medium";
  sketchPad.drawImage(video, 0, 0, SKETCH_SIDE, SKETCH_SIDE);
  return sketchPad.getImageData(0, 0, SKETCH_SIDE, SKETCH_SIDE).data.filter((_, i) => i % 4 === 1);
}

export const changedShare = (a, b) =>
  a.filter((level, i) => Math.abs(level - b[i]) > CHANGED_LEVELS).length / a.length;
