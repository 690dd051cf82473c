// "Try a photo": why it matched or did not, and keeping it as a new reference.

import { button, fill, h, icon } from "../common/dom.js";
import { tile, titleOf } from "../common/tile.js";
import { asShares, chooseCorners } from "./corners.js";
import { edit } from "./editor.js";
import { acceptDrops, fileButton } from "./files.js";
import { finder } from "./finder.js";
import { among } from "./results.js";
import { call, formData, write } from "./session.js";
import { done } from "./undo.js";
import { action, heading, notify } from "./widgets.js";

const HINTS = {
  look_alikes: "It fits several paintings equally well, so none is named.",
  off_centre: "The only painting found is off to the side.",
  too_dark: "The photo is too dark.",
  glare: "A reflection hides too much of the painting.",
  blurred: "The photo is blurred.",
  too_far: "The painting is too small in the photo.",
};
const UNKNOWN = "No painting on view agrees well enough with it.";
const REASONS = {
  look_alike: "A look-alike",
  to_the_side: "Seen to the side",
  near_miss: "A near miss",
  label: "Named by the label",
  similar: "Resembles it, but is another work",
};
const SIMILAR = "It resembles a painting of the catalogue but differs in its details, as a copy or another version would. So none is named.";
const OFF_VIEW = {
  hidden: "is hidden",
  upcoming: "is not on view yet",
  ended: "is no longer on view",
};

/** Saves the painting in the photo, straightened, once the curator has checked its corners. */
function keep({ file, reply }, painting, outline) {
  const size = [reply.width, reply.height];
  chooseCorners({
    title: `New reference for ${titleOf(painting)}`,
    advice: "Put the corners on the painting's own, inside the frame. It will be saved straightened.",
    verb: "Save reference",
    source: reply.photo, // the server's copy, since browsers cannot show every format
    size,
    start: asShares(outline, size),
    save: async (corners) =>
      (await write("POST", "/references", { body: formData({ painting_id: painting.id, image: file, outline: JSON.stringify(corners) }) })).change,
    onSaved: (change) => done(`Saved as a reference of ${titleOf(painting)}, and tried again.`, change),
  });
}

const opening = (painting, remark) => tile(painting, action(() => edit(painting.id)), remark);

const candidate = (photo, { painting, outline }, remark) =>
  h("li", null, opening(painting, remark), button("Save photo as a reference", () => keep(photo, painting, outline)));

function reasonFor({ matches, suggestions, hint, timings_ms }, offView) {
  const ms = Math.max(1, Math.round(Object.values(timings_ms).reduce((a, b) => a + b, 0)));
  if (matches.length) return `Found in ${ms} ms. Each line joins a detail of the photo to the same detail of the reference.`;
  if (offView.length) return offView.map((painting) => `“${titleOf(painting)}” ${OFF_VIEW[painting.status]}, so visitors are not told its name.`).join(" ");
  return suggestions.some(({ reason }) => reason === "similar") ? SIMILAR : (HINTS[hint] ?? UNKNOWN);
}

function verdict(photo, offView) {
  const { matches, suggestions, picture } = photo.reply;
  // A painting that was given the wrong name was still found in the right place.
  const chosen = (painting) => candidate(photo, { painting, outline: matches[0]?.outline }, painting.artist);
  return h("div", { class: "columns" },
    h("img", { class: "explanation", src: picture, alt: "The photo, with what was found in it marked" }),
    h("section", { class: "sheet stack" },
      h("h2", { tabindex: -1 }, matches.length ? "Recognized" : "Not recognized"),
      h("p", { class: "muted" }, reasonFor(photo.reply, offView)),
      h("ul", { class: "candidates" },
        matches.map((match) => candidate(photo, match, `Confidence ${match.confidence.toFixed(3)}`)),
        offView.map((painting) => h("li", null, opening(painting, `It ${OFF_VIEW[painting.status]}`))),
        suggestions.map((suggestion) => candidate(photo, suggestion, REASONS[suggestion.reason]))),
      finder(matches.length ? "Wrong name? Find the right painting" : "Which painting does it show?", chosen)));
}

export function tryView(root) {
  let file = null;
  let latest = 0;

  async function explain() {
    const request = ++latest;
    const reply = await call("POST", "/explain", { query: { photo: true }, body: file });
    const offView = (await among(reply.not_on_view.map(({ painting }) => painting.id), {})).filter(({ status }) => status in OFF_VIEW);
    if (request === latest) fill(outcome, verdict({ file, reply }, offView));
  }
  const attempt = action(async ([chosen]) => {
    if (!chosen) return;
    const waiting = notify("Looking…");
    const before = file;
    file = chosen;
    try {
      await explain();
    } catch (error) {
      file = before;
      throw error;
    }
    waiting.remove();
    outcome.querySelector("h2").focus({ preventScroll: true });
  });
  const outcome = h("div", null,
    h("div", { class: "sheet stack invitation" }, icon("camera"),
      h("h2", null, "See what a visitor would get"),
      h("p", { class: "muted" }, "Drop a photo taken in the gallery here, to see why it matches or does not. It is neither stored nor counted, unless you save it as a reference.")));
  fill(acceptDrops(root, attempt),
    heading("Try a photo", fileButton("Choose a photo", attempt, { multiple: false, class: "primary" })),
    outcome);
  // Whatever changes the catalogue may change the answer.
  return async () => file && explain();
}
