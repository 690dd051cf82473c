// Combines successive readings of a wall label: the label is followed from frame to frame,
// and only what several of its readings agree on is kept.

const READINGS_KEPT = 4;
const READINGS_TO_AGREE = 2;

/** The paintings that a reading speaks for. */
export const namedBy = ({ matches, suggestions }) =>
  [...matches, ...suggestions.filter(({ reason }) => reason === "label")].map((e) => e.painting);

function describe(reply) {
  const { text } = reply;
  const corners = text.flatMap((line) => line.outline);
  const span = (axis) => [Math.min, Math.max].map((end) => end(...corners.map((c) => c[axis])));
  return {
    box: [span(0), span(1)],
    words: text.flatMap((line) => line.text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? []),
    paintings: namedBy(reply),
  };
}

/** A label is where it last was, or has moved and still says much the same. */
function sameLabel(a, b) {
  const overlaps = a.box.every(([low, high], axis) => low < b.box[axis][1] && b.box[axis][0] < high);
  return overlaps || 2 * a.words.filter((word) => b.words.includes(word)).length > a.words.length;
}

export class LabelTrack {
  #readings = [];

  /** Takes a reply to `read_label=true`. Returns those of its paintings that are now agreed on. */
  add(reply) {
    if (!reply.text.length) return namedBy(reply); // found by sight, in this larger frame
    const reading = describe(reply);
    const last = this.#readings.at(-1);
    const earlier = last && sameLabel(last, reading) ? this.#readings : [];
    this.#readings = [...earlier, reading].slice(-READINGS_KEPT);
    const votes = ({ id }) => this.#readings.filter((r) => r.paintings.some((p) => p.id === id));
    return reading.paintings.filter((painting) => votes(painting).length >= READINGS_TO_AGREE);
  }
}
