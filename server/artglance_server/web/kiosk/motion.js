// How far the view has slid between two sketches, by block matching.

import { SKETCH_SIDE as SIDE } from "./frames.js";

const REACH = 10; // in points of the sketch, each way
// The best shift must fit this many times better than the average one, or the scene has changed.
const DISTINCT = 3;

/** The mean squared difference of the middle of `before` from the same part of `after`, shifted. */
function misfit(before, after, right, down) {
  let [sum, squares, count] = [0, 0, 0];
  for (let y = REACH; y < SIDE - REACH; y++) {
    for (let at = y * SIDE + REACH; at < (y + 1) * SIDE - REACH; at++) {
      const difference = after[at + down * SIDE + right] - before[at];
      sum += difference;
      squares += difference * difference;
      count++;
    }
  }
  return squares / count - (sum / count) ** 2; // less the mean, which exposure changes
}

/** Where a parabola through three neighbouring values is lowest, from the middle one. */
const vertex = (low, middle, high) => (low - high) / (2 * (low - 2 * middle + high)) || 0;

/** [right, down] in shares of the view, or null if the sketches do not show the same scene. */
export function shiftBetween(before, after) {
  const span = 2 * REACH + 1;
  const shiftAt = (i) => [(i % span) - REACH, Math.floor(i / span) - REACH];
  const misfits = Array.from({ length: span * span }, (_, i) => misfit(before, after, ...shiftAt(i)));
  const least = Math.min(...misfits);
  const best = misfits.indexOf(least);
  const mean = misfits.reduce((sum, each) => sum + each) / misfits.length;
  if (DISTINCT * least >= mean || shiftAt(best).some((points) => Math.abs(points) === REACH)) return null;
  return [1, span].map((step, axis) =>
    (shiftAt(best)[axis] + vertex(misfits[best - step], least, misfits[best + step])) / SIDE);
}
