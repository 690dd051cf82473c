// Choosing a language by its name, in English or in itself, or by any of its codes.

import { button, h, languageName } from "../common/dom.js";
import { fold, showProblem, suggesting } from "./widgets.js";

/** The tag that browsers ask for: "Italian", "italiano" and "ita" all give "it". */
function tagOf(typed, languages) {
  const named = languages.find(({ name }) => fold(name) === fold(typed)) ??
    languages.find(({ tag }) => [tag, languageName(tag, "en"), languageName(tag)].map(fold).includes(fold(typed)));
  if (named) return named.tag;
  try {
    const { language, baseName } = new Intl.Locale(typed.replaceAll("_", "-"));
    const known = languages.some(({ tag }) => tag === language) || fold(languageName(language, "en")) !== language;
    return known ? baseName : null;
  } catch {
    return null;
  }
}

/** A box and its button. `onChosen` is given a tag in lower case, as the catalogue keeps them. */
export function languageChooser(languages, onChosen) {
  function add() {
    const tag = tagOf(input.value.trim(), languages);
    if (!tag) return showProblem(input, "Choose a language from the list, or give its code, such as pt-BR.");
    input.value = "";
    onChosen(tag.toLowerCase());
  }
  const [input, list] = suggesting(languages.map(({ name }) => name), {
    "aria-label": "Language", placeholder: "Italian, French…",
    onkeydown: (event) => event.key === "Enter" && (event.preventDefault(), add()),
  });
  return h("div", { class: "row" }, input, list, button("Add a language", add));
}
