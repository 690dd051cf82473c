import { button, h, thumbnail } from "./dom.js";

export const titleOf = (painting) => painting.title || painting.id;

/** A button showing a painting's thumbnail, title and a second line. */
export const tile = (painting, onclick, by = painting.artist) =>
  button([
    thumbnail(painting.thumbnail_url),
    h("span", { class: "caption" },
      h("span", { class: "title", dir: "auto", lang: painting.language }, titleOf(painting)),
      h("span", { class: "by", dir: "auto" }, by)),
  ], onclick, { class: "tile" });
