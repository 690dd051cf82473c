// "Try a photo": why it matched or did not, and keeping it as a new reference.

import { button, debounced, fill, h, icon } from "../common/dom.js";
import { tile, titleOf } from "../common/tile.js";
import { chooseCorners } from "./corners.js";
import { edit } from "./editor.js";
import { acceptDrops, fileButton } from "./files.js";
import { call, formData } from "./session.js";
import { action, field, heading, notify } from "./widgets.js";

const HINTS = {
  look_alikes: "It fits several paintings equally well, so none is named.",
  off_centre: "The only painting found is off to the side.",
  too_dark: "The photo is too dark.",
  glare: "A reflection hides too much of the painting.",
  blurred: "The photo is blurred.",
  too_far: "The painting is too small in the photo.",
};
const UNKNOWN = "No painting on view agrees well enough with it. Hidden ones, and those outside their dates, are never matched.";
const REASONS = {
  look_alike: "A look-alike",
  to_the_side: "Seen to the side",
  near_miss: "A near miss",
  label: "Named by the label",
};

/** Saves the painting in the photo, straightened, once the curator has checked its corners. */
async function keep({ file, source, size }, painting, outline) {
  const save = async (corners) => {
    const body = formData({ painting_id: painting.id, image: file, outline: JSON.stringify(corners) });
    await call("POST", "/references", { body });
    // Said after the dialog has closed, or it would close with it.
    setTimeout(() => notify(`Saved as a reference of ${titleOf(painting)}.`));
  };
  const canShow = await h("img", { src: source }).decode().then(() => true, () => false);
  if (!canShow && !outline) throw new Error("This browser cannot show the photo. Save it as JPEG and try again.");
  if (!canShow) return save(outline);
  chooseCorners({
    title: `New reference for ${titleOf(painting)}`,
    advice: "Put the corners on the painting's own, inside the frame. It will be saved straightened.",
    verb: "Save reference",
    source, size, outline, onChosen: save,
  });
}

const candidate = (photo, { painting, outline }, remark) =>
  h("li", null,
    tile(painting, action(() => edit(painting.id)), remark),
    button("Save photo as a reference", action(() => keep(photo, painting, outline))));

/** For a photo that was missed: the curator says which painting it shows. */
function finder(photo) {
  const found = h("ul", { class: "candidates" });
  const find = async () => {
    const q = input.value.trim();
    const { items } = q ? await call("GET", "/search", { query: { q, all: true, limit: 4 } }) : { items: [] };
    if (q === input.value.trim()) fill(found, items.map((painting) => candidate(photo, { painting }, painting.artist)));
  };
  const input = h("input", {
    type: "search", maxlength: 200, placeholder: "Title, artist or id",
    oninput: debounced(() => find().catch((error) => notify(error.message, true)), 150),
  });
  return [field("Which painting does it show?", input), found];
}

function verdict(photo, { matches, suggestions, hint, picture, timings_ms }) {
  const ms = Math.max(1, Math.round(Object.values(timings_ms).reduce((a, b) => a + b, 0)));
  const why = matches.length
    ? `Found in ${ms} ms. Each line joins a detail of the photo to the same detail of the reference.`
    : (HINTS[hint] ?? UNKNOWN);
  return h("div", { class: "columns" },
    h("img", { class: "explanation", src: picture, alt: "The photo, with what was found in it marked" }),
    h("section", { class: "sheet stack" },
      h("h2", { tabindex: -1 }, matches.length ? "Recognized" : "Not recognized"),
      h("p", { class: "muted" }, why),
      h("ul", { class: "candidates" },
        matches.map((match) => candidate(photo, match, `Confidence ${match.confidence.toFixed(3)}`)),
        suggestions.map((suggestion) => candidate(photo, suggestion, REASONS[suggestion.reason]))),
      !matches.length && finder(photo)));
}

export function tryView(root) {
  let photo = null;
  const attempt = action(async ([file]) => {
    if (!file) return;
    const waiting = notify("Looking…");
    const reply = await call("POST", "/explain", { body: file });
    waiting.remove();
    URL.revokeObjectURL(photo?.source);
    photo = { file, source: URL.createObjectURL(file), size: [reply.width, reply.height] };
    fill(outcome, verdict(photo, reply)).querySelector("h2").focus({ preventScroll: true });
  });
  const outcome = h("div", null,
    h("div", { class: "sheet stack invitation" }, icon("camera"),
      h("h2", null, "See what a visitor would get"),
      h("p", { class: "muted" }, "Drop a photo taken in the gallery here, to see why it matches or does not. It is neither stored nor counted, unless you save it as a reference.")));
  fill(acceptDrops(root, attempt),
    heading("Try a photo", fileButton("Choose a photo", attempt, { multiple: false, class: "primary" })),
    outcome);
}
