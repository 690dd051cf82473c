// A painting's details: the parts that a curator marks for visitors to discover. Each is saved on its own.

import { button, fill, h, languageName, option } from "../common/dom.js";
import { languageChooser } from "./languages.js";
import { markingBoard } from "./marking.js";
import { recordingField, requireSent } from "./recording.js";
import { fetchWork, paintingPath, write } from "./session.js";
import { done } from "./undo.js";
import { action, confirmed, field, openDialog } from "./widgets.js";

const wordsOf = ({ outline, picture, ...words }) => JSON.stringify(words);

/** Puts `next` in the place of `old` among the latest details. If a colleague has rewritten `old`, both stay. */
async function replace(work, old, next) {
  const latest = await fetchWork(work);
  if (!latest) throw new Error("This painting has been deleted or merged.");
  const details = [...latest.details];
  const at = details.findIndex((each) => old && wordsOf(each) === wordsOf(old));
  if (at < 0 && !next) throw new Error("Someone else has just changed or removed that detail.");
  // An outline that was not redrawn stays as it is stored.
  const placed = next && (next.outline ? next : { ...next, outline: (details[at] ?? old).outline, picture: (details[at] ?? old).picture });
  details.splice(at < 0 ? details.length : at, 1, ...(placed ? [placed] : []));
  const json = { details, expected: { details: latest.details, work } };
  return { ...(await write("PATCH", paintingPath(latest.id), { json })), beside: Boolean(old) && at < 0 };
}

function textsOf(prefix, values, painting, code) {
  const named = (name) => ({ name: prefix + name, dir: "auto", lang: code, autocomplete: "off" });
  return [
    field("Title", h("input", { ...named("title"), value: values.title, required: !code })),
    field("Text", h("textarea", { ...named("text"), rows: 4 }, values.text)),
    recordingField(`${prefix}audio`, code ? `${languageName(code, "en")} recording` : "Recording", () => painting.id, values.audio),
    field("Transcript", h("textarea", { ...named("transcript"), rows: 2 }, values.transcript)),
  ];
}

function editDetail(painting, languages, old, onSaved) {
  const { references } = painting;
  const cover = references.find(({ on_card }) => on_card);
  const drawnOn = old?.picture ? references.find(({ key }) => key === old.picture) : cover;
  let picture = drawnOn ?? cover;
  let redrawn = !old;
  let edited = false;
  const board = markingBoard(picture.image_url, drawnOn && old?.outline);
  board.element.addEventListener("input", () => (redrawn = true));
  const choosePicture = ({ target }) => {
    picture = references[target.selectedIndex];
    board.setSource(picture.image_url);
    redrawn = true;
  };

  const translations = h("div", { class: "stack" });
  function addLanguage(code, values = {}) {
    const language = languageName(code, "en");
    return [...translations.children].find(({ dataset }) => dataset.code === code) ?? translations.appendChild(
      h("div", { class: "entry translation", role: "group", "aria-label": language, "data-code": code },
        h("b", null, language), textsOf(`${code}/`, values, painting, code)));
  }
  for (const code of Object.keys({ ...painting.translations, ...old?.translations })) addLanguage(code, old?.translations?.[code]);

  async function save() {
    requireSent(form);
    const detail = { translations: {}, ...(redrawn && { outline: board.outline(), picture: picture.key }) };
    for (const [name, value] of new FormData(form)) {
      const [code, translated] = name.split("/");
      if (translated) (detail.translations[code] ??= {})[translated] = value;
      else detail[name] = value;
    }
    const { change, beside } = await replace(painting.work, old, detail);
    dialog.close();
    onSaved(beside ? "Someone else had changed that detail, so yours was added beside it." : "Saved the detail.", change);
  }

  const mayClose = () => !edited || confirmed("Discard this detail’s changes?", "They have not been saved.", "Discard");
  const form = h("form", { class: "stack", onsubmit: action(save), oninput: () => (edited = true) },
    h("div", { class: "detailing" },
      h("div", { class: "stack" },
        h("p", { class: "muted note" }, "Drag over the part that visitors should discover, or move the two corners."),
        board.element,
        references.length > 1 && field("Mark it on", h("select", { onchange: choosePicture },
          references.map(({ key, on_card, origin }, at) => option(key, on_card ? "The card’s picture" : `${at + 1}: ${origin}`, picture.key))))),
      h("div", { class: "stack" },
        textsOf("", old ?? {}, painting),
        h("details", null, h("summary", null, "Translations"),
          h("div", { class: "stack" }, translations, languageChooser(languages, (code) => addLanguage(code).querySelector("input").focus()))))),
    h("div", { class: "row end" },
      button("Cancel", async () => (await mayClose()) && dialog.close()), h("button", { class: "primary" }, "Save detail")));
  const dialog = openDialog(old ? "Edit a detail" : "Mark a detail", form, { kind: "medium", mayClose });
}

/** Returns the element and `draw(painting)`. */
export function detailsPane(painting, languages) {
  const title = h("h3", { tabindex: -1 }, "Details");
  const list = h("ol", { class: "marked" });
  const add = button("Mark a detail", () => editDetail(current, languages, null, report));
  let current, drawn;

  function report(message, change) {
    title.focus();
    done(message, change);
  }

  function row(detail) {
    const tool = (verb, work) => button(verb, action(work), { class: "link", "aria-label": `${verb} ${detail.title}` });
    return h("li", null,
      h("div", { class: "row between" }, h("span", { dir: "auto" }, detail.title),
        h("span", { class: "row" },
          current.references.length > 0 && tool("Edit", () => editDetail(current, languages, detail, report)),
          tool("Remove", async () => report("Removed the detail.", (await replace(current.work, detail, null)).change)))),
      detail.picture && h("p", { class: "caution" }, "The card’s picture does not show it, so the card has only its words."));
  }

  function draw(latest) {
    current = latest;
    const state = JSON.stringify([current.details, current.references.length]);
    if (state !== drawn) fill(list, current.details.map(row));
    drawn = state;
    add.disabled = !current.references.length;
  }

  draw(painting);
  const about = h("p", { class: "muted note" }, "Parts of the work that visitors discover on the card and in the camera’s view.");
  return { element: h("section", { class: "stack" }, title, about, list, h("div", null, add)), draw };
}
