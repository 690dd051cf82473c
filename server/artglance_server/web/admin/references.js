// A painting's references, each with its rating and warnings.

import { button, fill, h, svg, thumbnail } from "../common/dom.js";
import { asShares, chooseCorners } from "./corners.js";
import { acceptDrops, fileButton, VIDEOS } from "./files.js";
import { fetchWork, formData, write } from "./session.js";
import { done } from "./undo.js";
import { action, badge, notify, plural, rating } from "./widgets.js";

const RATING_POLL_MS = 3000;

/** The picture, with the work outlined if the server found it within its surroundings. */
function picture({ on_card, image_url, thumbnail_url, work_outline, width, height }) {
  const url = on_card ? image_url : thumbnail_url;
  if (!work_outline) return thumbnail(url);
  const corners = work_outline.map(([x, y]) => [x * width, y * height]);
  return h("span", { class: "mount" },
    svg("svg", { class: "found", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The picture, with the work outlined" },
      svg("image", { href: url, width, height, preserveAspectRatio: "none" }),
      svg("path", { d: `M0,0H${width}V${height}H0ZM${corners.join("L")}Z` }),
      svg("polygon", { points: corners.join(" ") })));
}

const noPicture = () => h("li", { class: "caution lone" }, "It has no picture yet, so it cannot be recognized.");

/** Returns the element and `draw(painting)`. `openOther(id)` opens a painting that this one looks like. */
export function referencesPane(painting, openOther) {
  const list = h("ul", { class: "references" });
  const title = h("h3", { tabindex: -1 }, "References");
  const refused = h("div", { class: "problem note", role: "alert" });
  const gaps = h("div", { role: "status" });
  let current, drawn, timer;

  function draw(latest) {
    current = latest;
    const state = JSON.stringify(current.references);
    if (state !== drawn) fill(list, current.references.length ? current.references.map(row) : noPicture());
    drawn = state;
    clearTimeout(timer);
    // Ratings are worked out in the background.
    if (current.references.some((reference) => reference.rating === null)) timer = setTimeout(poll, RATING_POLL_MS);
  }
  const poll = () => list.isConnected && fetchWork(painting.work).then(draw).catch(() => {});

  function report(message, change) {
    title.focus();
    done(message, change);
  }

  function row(reference) {
    const path = `/references/${reference.key}`;
    const tool = (label, work) => button(label, action(work), { class: "link" });
    const send = (message, ...request) => async () => report(message, (await write(...request)).change);
    // A second crop starts again from the original, so it can also take in more.
    const whole = reference.original ?? reference;
    const size = [whole.width, whole.height];
    const crop = () => chooseCorners({
      title: "Crop and rotate",
      advice: `${whole.work_outline ? "The corners start where the work was found. Adjust them" : "Drag the corners onto the painting's own,"} to leave out the frame and the wall. The original is kept.`,
      verb: "Apply",
      source: whole.image_url,
      size,
      start: asShares(whole.outline, size) ?? whole.work_outline,
      save: async (outline) => (await write("POST", `${path}/crop`, { json: { outline, from_original: true } })).change,
      onSaved: (change) => report("Cropped.", change),
    });
    return h("li", { class: reference.on_card && "on-card" },
      picture(reference),
      h("div", { class: "about" },
        h("p", { class: "marks" },
          rating(reference.rating) || "Not rated yet",
          h("span", null, `${reference.width} × ${reference.height}`),
          reference.on_card && badge("On the card"),
          reference.original && badge("Cropped")),
        reference.work_outline && h("p", { class: "note" }, "The work was found inside the outline. If that is wrong, crop the picture."),
        reference.reasons.map((reason) => h("p", { class: "note" }, reason)),
        reference.lookalikes.length > 0 && h("p", { class: "caution" }, "Looks like ",
          reference.lookalikes.map((id) => [tool(id, () => openOther(id)), " "])),
        h("div", { class: "row" },
          tool("Crop or rotate", crop),
          reference.original && tool("Back to the original", send("The original is back.", "POST", `${path}/original`)),
          !reference.on_card && tool("Put on the card", send("It is on the card.", "POST", `${path}/card`)),
          current.references.length > 1 && tool("Remove", send("Removed the reference.", "DELETE", path)))));
  }

  async function add(files) {
    const changes = [];
    let views = 0;
    fill(refused);
    fill(gaps);
    for (const image of files) {
      notify(`Adding ${image.name}…`);
      const waiting = image.type.startsWith("video/") && gaps.appendChild(h("p", { class: "note" }, `Choosing views from ${image.name}. This can take a minute.`));
      try {
        const { reply, change } = await write("POST", "/references", { body: formData({ painting_id: current.id, image }) });
        changes.push(change);
        views += reply.walk?.views ?? 1;
        if (reply.walk?.gap) gaps.append(h("p", { class: "caution" }, h("b", null, image.name), ` left a gap. ${reply.walk.gap}`));
        draw(reply);
      } catch (error) {
        refused.append(h("p", null, h("b", null, image.name), ` was not added. ${error.message.replace(`${image.name}: `, "")}`));
      }
      if (waiting) waiting.remove();
    }
    const left = files.length - changes.length;
    done(`Added ${plural(views, "reference")}${left ? `; ${left} not added` : ""}.`, ...changes);
  }

  draw(painting);
  const element = h("section", { class: "stack" }, title, list,
    h("div", { class: "row" }, fileButton("Add a reference", add), fileButton("Add a walk-around video", add, { accept: VIDEOS, class: "link" })),
    gaps, refused);
  return { element: acceptDrops(element, add), draw };
}
