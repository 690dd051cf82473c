// The card as visitors will see it, unsaved edits included.

import { fill, h, languageName, option } from "../common/dom.js";
import { cardView } from "../kiosk/card.js";
import { call } from "./session.js";
import { field, notify, openDialog } from "./widgets.js";

export async function previewCard(painting, changes) {
  const json = { painting_id: painting.id, changes };
  // With no language named, the curator's own browser would choose one.
  const fetchCard = (lang) => call("POST", "/card-preview", { json, query: { lang: lang || "und" } });
  const [first, { language: original }] = await Promise.all([fetchCard(""), call("GET", "/health")]);
  const frame = h("div", { class: "card-frame" });
  const show = (card, language) => fill(frame, cardView(card, { language: language || original || "en", original }));
  const onchange = async ({ target }) => {
    const { value } = target;
    const card = await fetchCard(value).catch((error) => void notify(error.message, true));
    if (card && value === target.value) show(card, value);
  };
  show(first);
  openDialog("The card, as visitors see it", h("div", { class: "stack" },
    painting.status !== "on_view" && h("p", { class: "caution" }, "It is not on view, so visitors do not see it today."),
    first.languages.length > 0 && field("Language", h("select", { onchange },
      option("", "Untranslated", ""), first.languages.map((code) => option(code, languageName(code, "en"))))),
    frame), { kind: "medium" });
}
