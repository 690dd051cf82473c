// A card's picture over the whole screen, with one of its details and what is told about it.

import { button, fill, h } from "../common/dom.js";
import { titleOf } from "../common/tile.js";
import { icon } from "./icons.js";
import { listening } from "./listening.js";
import { zoomable } from "./zoom.js";

const ZOOM_STEP = 1.6;

/** Opens at the detail with this index, or with none at the whole picture. */
export function openViewer(parts, index) {
  const { card, painting, words, text } = parts;
  const details = index === undefined ? [] : painting.details;
  const picture = painting.picture_url && zoomable(painting.picture_url, painting.alt_text || titleOf(painting));
  const told = h("div", { class: "told", tabindex: 0, "aria-live": "polite" });
  const position = h("span", { class: "position" });
  const tool = (name, word, action, attributes) =>
    button(icon(name), action, { class: `bare ${name}`, "aria-label": words[word], ...attributes });

  function turn(by) {
    index = (index + by + details.length) % details.length;
    const detail = details[index];
    fill(position, `${index + 1} / ${details.length}`);
    fill(told,
      text("h2", detail, "title"),
      listening(parts, detail, "text"),
      text("p", detail, "text", { class: "description" }));
    // A detail that the picture does not show, as on the back of a statue, has no outline.
    if (picture) picture.showPart(detail.outline.length ? detail.outline : null);
  }

  const kind = !picture ? "words-only" : details.length ? "with-detail" : "whole";
  const dialog = h("dialog", { class: `viewer ${kind}`, "aria-label": titleOf(painting), onclose: () => dialog.remove() },
    tool("close", "close", () => dialog.close(), { autofocus: true }),
    picture && h("div", { class: "easel" },
      picture.element,
      h("div", { class: "zoom-tools" },
        tool("minus", "zoomOut", () => picture.zoomBy(1 / ZOOM_STEP)),
        tool("plus", "zoomIn", () => picture.zoomBy(ZOOM_STEP)))),
    details.length > 0 && h("div", { class: "beside" },
      told,
      details.length > 1 && h("div", { class: "turn" },
        tool("previous", "previous", () => turn(-1)), position, tool("next", "next", () => turn(1)))));
  card.append(dialog); // so that it goes when the card does
  dialog.showModal();
  if (details.length) turn(0);
}
