// A list of paintings to choose from.

import { fill, h } from "../common/dom.js";
import { tile } from "../common/tile.js";
import { keepingFocus } from "./focus.js";
import { server } from "./service.js";
import { languageOf } from "./wording.js";

const drawn = new WeakMap();

/** Redraws only what has changed, so that a tile does not vanish under a finger. */
export function showTiles(list, paintings, { onChoose, shownId, beside }) {
  function draw(painting) {
    const choice = tile(painting, () => onChoose(painting));
    choice.querySelector(".title").lang = languageOf(painting, "title", server.language);
    choice.querySelector(".by").lang = languageOf(painting, "artist", server.language);
    choice.dataset.place = `${list.id} ${painting.id}`;
    if (painting.id === shownId) choice.setAttribute("aria-current", true);
    return h("li", null, choice, beside?.(painting));
  }
  const before = drawn.get(list) ?? new Map();
  const items = new Map(paintings.map((painting) => {
    const state = JSON.stringify([painting, painting.id === shownId, document.documentElement.lang]);
    return [state, before.get(state) ?? draw(painting)];
  }));
  drawn.set(list, items);
  if (String([...items.keys()]) === String([...before.keys()])) return;
  keepingFocus(() => fill(list, [...items.values()]));
}
