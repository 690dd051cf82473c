// Which language a text is in. A new language for the page's own words is one file in locales/.

import { LOCALES } from "./locales/index.js";

export const primary = (tag) => tag.split(/[-_]/)[0].toLowerCase();

/** The first of these languages, or else of the browser's, that the page has words in. */
export const localeFor = (language) =>
  [language ?? "", ...navigator.languages].map(primary).find((code) => code in LOCALES) ?? "en";

/** The language of a card's or a detail's field. An empty one means unknown, as in HTML. */
export const languageOf = (item, field, original) =>
  (item.translated?.includes(field) ? item.language : original) ?? "";
