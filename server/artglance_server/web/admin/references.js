// A painting's references, each with its rating and warnings.

import { button, fill, h, thumbnail } from "../common/dom.js";
import { chooseCorners } from "./corners.js";
import { acceptDrops, fileButton } from "./files.js";
import { announceChange, call, formData, paintingPath } from "./session.js";
import { action, badge, confirmed, notify, rating } from "./widgets.js";

const RATING_POLL_MS = 3000;

/** `openOther(id)` opens a painting that this one looks like. */
export function referencesPane(painting, openOther) {
  const list = h("ul", { class: "references" });
  const title = h("h3", { tabindex: -1 }, "References");
  let drawn;

  function draw(current) {
    const state = JSON.stringify(current.references);
    if (state !== drawn) fill(list, current.references.map((r) => row(r, current.references.length)));
    drawn = state;
    // Ratings are worked out in the background.
    if (current.references.some((r) => r.rating === null)) pollSoon();
  }
  const reload = async () => draw(await call("GET", paintingPath(painting.id)));
  let timer;
  function pollSoon() {
    clearTimeout(timer);
    timer = setTimeout(() => list.isConnected && reload().catch(() => {}), RATING_POLL_MS);
  }
  async function change(method, path, options) {
    await call(method, path, options);
    announceChange();
    await reload();
    title.focus();
  }

  function row(reference, count) {
    const path = `/references/${reference.key}`;
    const tool = (label, work) => button(label, action(work), { class: "link" });
    const crop = () => chooseCorners({
      title: "Crop the reference",
      advice: "Drag the corners onto the painting's own, leaving out the frame and the wall. What lies outside is discarded for good.",
      verb: "Crop",
      source: reference.image_url,
      size: [reference.width, reference.height],
      onChosen: (outline) => change("POST", `${path}/crop`, { json: { outline } }),
    });
    const remove = async () =>
      (await confirmed("Remove this reference?", "Its picture is deleted for good.", "Remove")) && change("DELETE", path);
    return h("li", { class: reference.on_card && "on-card" },
      thumbnail(reference.on_card ? reference.image_url : reference.thumbnail_url),
      h("div", { class: "about" },
        h("p", { class: "marks" },
          rating(reference.rating) || "Not rated yet",
          h("span", null, `${reference.width} × ${reference.height}`),
          reference.on_card && badge("On the card")),
        reference.reasons.map((reason) => h("p", { class: "note" }, reason)),
        reference.lookalikes.length > 0 && h("p", { class: "caution" }, "Looks like ",
          reference.lookalikes.map((id) => [tool(id, () => openOther(id)), " "])),
        h("div", { class: "row" },
          tool("Crop", crop),
          !reference.on_card && tool("Put on the card", () => change("POST", `${path}/card`)),
          count > 1 && tool("Remove", remove))));
  }

  async function add(files) {
    for (const image of files) {
      notify(`Adding ${image.name}…`);
      try {
        await change("POST", "/references", { body: formData({ painting_id: painting.id, image }) });
      } catch (error) {
        return notify(`Not added. ${error.message}`, true);
      }
    }
    notify("Added.");
  }

  draw(painting);
  return acceptDrops(h("section", { class: "stack" }, title, list, h("div", null, fileButton("Add a reference", add))), add);
}
