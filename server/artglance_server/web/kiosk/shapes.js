// Outlines are lists of [x, y], clockwise on the screen.

/** The `centre` and `size` of the upright box around an outline. */
export function boundsOf(outline) {
  const spans = [0, 1].map((axis) => [Math.min, Math.max].map((end) => end(...outline.map((p) => p[axis]))));
  return { centre: spans.map(([low, high]) => (low + high) / 2), size: spans.map(([low, high]) => high - low) };
}

/** Whether a convex outline holds a point. */
export const holds = (outline, [pointX, pointY]) =>
  outline.every(([x, y], i) => {
    const [nextX, nextY] = outline[(i + 1) % outline.length];
    return (nextX - x) * (pointY - y) > (nextY - y) * (pointX - x);
  });

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
