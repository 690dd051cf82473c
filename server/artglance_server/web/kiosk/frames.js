// The camera's frames, cut to what the viewfinder shows: as JPEG files, and as sketches to compare.

import { byId } from "../common/dom.js";

export const SKETCH_SIDE = 64;
// Grey levels by which a point of the sketch must differ: above sensor noise and lamp flicker.
const CHANGED_LEVELS = 12;

const video = byId("video");
const pen = document.createElement("canvas").getContext("2d");
const sketchPen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });

/** The part of the video that is on the screen, as [left, top, width, height] in its pixels. */
function visiblePart() {
  const { videoWidth, videoHeight, clientWidth, clientHeight } = video;
  const scale = Math.min(videoWidth / clientWidth, videoHeight / clientHeight);
  const [width, height] = [scale * clientWidth, scale * clientHeight];
  return [(videoWidth - width) / 2, (videoHeight - height) / 2, width, height];
}

function draw(context, source, part, width, height) {
  const { canvas } = context;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.clearRect(0, 0, width, height);
  context.imageSmoothingQuality = "medium";
  context.drawImage(source, ...part, 0, 0, width, height);
}

/** A JPEG of the current frame, or of a whole picture, at most `side` pixels long. */
export function jpeg(side, picture) {
  const part = picture ? [0, 0, picture.naturalWidth, picture.naturalHeight] : visiblePart();
  const size = part.slice(2);
  const scale = Math.min(1, side / Math.max(...size));
  draw(pen, picture ?? video, part, ...size.map((length) => Math.max(1, Math.round(length * scale))));
  return new Promise((resolve) => pen.canvas.toBlob(resolve, "image/jpeg", 0.85));
}

/** The current frame's grey levels, squeezed into a square, row by row. */
export function sketch() {
  draw(sketchPen, video, visiblePart(), SKETCH_SIDE, SKETCH_SIDE);
  return sketchPen.getImageData(0, 0, SKETCH_SIDE, SKETCH_SIDE).data.filter((_, i) => i % 4 === 1);
}

export const changedShare = (a, b) =>
  a.filter((level, i) => Math.abs(level - b[i]) > CHANGED_LEVELS).length / a.length;
