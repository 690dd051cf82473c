// A painting's card. It needs only card.css, so the admin page can show it too.

import { button, h, webLink } from "../common/dom.js";
import { titleOf } from "../common/tile.js";
import { detailList } from "./details.js";
import { icon } from "./icons.js";
import { listening } from "./listening.js";
import { LOCALES } from "./locales/index.js";
import { openViewer } from "./viewer.js";
import { languageOf, localeFor } from "./wording.js";

const LONG_TITLE = 60;

const dotted = (parts) => parts.filter(Boolean).flatMap((part, i) => (i ? [" · ", part] : part));

/**
 * `language` is the visitor's, and `original` that of untranslated text, if it is known.
 * `tools` is an element to put under the heading.
 */
export function cardView(painting, { language, original, tools } = {}) {
  const locale = localeFor(language);
  const card = h("div", { class: "card", lang: locale });
  // What every part of the card draws with.
  const parts = {
    card,
    painting,
    words: LOCALES[locale],
    languageOf: (item, field) => languageOf(item, field, original),
    text: (tag, item, field, attributes) =>
      item[field] && h(tag, { dir: "auto", lang: parts.languageOf(item, field), ...attributes }, item[field]),
  };
  card.append(h("div", { class: "sheet" }, picture(parts), heading(parts), story(parts, tools)));
  return card;
}

function picture(parts) {
  const { painting, words } = parts;
  if (!painting.picture_url) return null;
  const figure = h("figure", null,
    h("img", {
      src: painting.picture_url,
      alt: painting.alt_text || titleOf(painting),
      lang: parts.languageOf(painting, painting.alt_text ? "alt_text" : "title"),
      onerror: () => figure.remove(),
    }),
    button(icon("zoom"), () => openViewer(parts), { "aria-label": words.enlarge, "data-place": "enlarge" }));
  return figure;
}

function heading({ painting, text }) {
  const title = titleOf(painting);
  const facts = dotted(["date", "medium", "dimensions"].map((field) => text("span", painting, field)));
  const attributes = { tabindex: -1, class: title.length > LONG_TITLE && "long", "data-place": "title" };
  return h("div", { class: "name" },
    text("h2", { ...painting, title }, "title", attributes),
    text("p", painting, "artist", { class: "artist" }),
    facts.length > 0 && h("p", { class: "facts" }, facts));
}

function story(parts, tools) {
  const { painting, words, text } = parts;
  const extra = Object.entries(painting.extra ?? {});
  const credits = dotted(["credit", "rights"].map((field) => text("span", painting, field)));
  return h("div", { class: "story" },
    tools,
    listening(parts, painting, "description"),
    text("p", painting, "description", { class: "description" }),
    detailList(parts),
    extra.length > 0 &&
      h("dl", { lang: parts.languageOf(painting, "extra") },
        extra.map(([name, value]) => [h("dt", null, name), h("dd", null, value)])),
    webLink(painting.link, words.learnMore),
    credits.length > 0 && h("p", { class: "credits" }, credits));
}
