// The form for a painting's fields, translations and extra fields. It reads and shows flat values.

import { button, fill, h, icon, languageName, option } from "../common/dom.js";
import { languageChooser } from "./languages.js";
import { recordingField } from "./recording.js";
import { roomInput } from "./rooms.js";
import { difference, isLong, LABELS, pathOf } from "./values.js";
import { field } from "./widgets.js";

const TRANSLATABLE = ["title", "artist", "date", "medium", "description", "credit", "rights", "dimensions", "alt_text"];
const OFTEN_TRANSLATED = ["title", "medium", "description"];
const WHEN_GIVEN = ["dimensions", "alt_text"];
const WIDE = ["title", "description", "alt_text", "transcript"];
const SHAPES = { flat: "Flat", round: "In the round" };
const INFERRED_FROM = { classification: "as classified", pictures: "by its pictures" };

function textField(key, attributes) {
  const name = pathOf(key).at(-1);
  const control = h(isLong(key) ? "textarea" : "input", { name: key, dir: "auto", autocomplete: "off", rows: isLong(key) && 5, ...attributes });
  return field(LABELS[name], control, WIDE.includes(name) ? "wide" : "");
}

const tick = (name, label) => h("label", { class: "check wide" }, h("input", { type: "checkbox", name }), label);

function removeButton(label) {
  const remove = ({ currentTarget }) => {
    const entry = currentTarget.closest(".entry");
    const section = entry.closest("details");
    entry.remove();
    section.querySelector("summary").focus();
    section.dispatchEvent(new Event("input", { bubbles: true }));
  };
  return button(icon("close"), remove, { class: "bare", "aria-label": label });
}

function translation(code, values, paintingId) {
  const language = languageName(code, "en");
  const keyOf = (name) => `translations/${code}/${name}`;
  const names = TRANSLATABLE.filter((name) => OFTEN_TRANSLATED.includes(name) || values[keyOf(name)] || (WHEN_GIVEN.includes(name) && values[name]));
  return h("div", { class: "entry translation", role: "group", "aria-label": language, "data-code": code },
    h("div", { class: "row between" }, h("b", null, language), removeButton(`Remove ${language}`)),
    names.map((name) => textField(keyOf(name), { lang: code })),
    recordingField(keyOf("audio"), `${language} recording`, paintingId),
    textField(keyOf("transcript"), { lang: code, rows: 2 }));
}

const extraField = (name, text) =>
  h("div", { class: "entry extra" },
    h("input", { value: name, "aria-label": "Field name" }),
    h("textarea", { rows: 1, "aria-label": "Field value", dir: "auto" }, text),
    removeButton(`Remove field ${name}`));

function section(title, ...rest) {
  const count = h("span");
  const list = h("div", { class: "stack" });
  const element = h("details", null, h("summary", null, title, count), h("div", { class: "stack" }, list, rest));
  new MutationObserver(() => fill(count, list.children.length > 0 && ` (${list.children.length})`)).observe(list, { childList: true });
  return { element, list };
}

const menu = (name, choices) =>
  h("select", { name }, option("", "Automatic"), Object.entries(choices).map(([value, text]) => option(value, text)));

/** Returns the form's parts, `read()`, `show(values)`, `showInferred(painting)` and `controlOf(key)`. */
export function paintingFields(rooms, languages, paintingId) {
  const shape = menu("shape", SHAPES);
  const closeUps = menu("close_ups", { true: "Yes: recognize small parts", false: "No" });
  const addLanguage = (code) => {
    const { list } = translations;
    const entry = [...list.children].find(({ dataset }) => dataset.code === code) ?? list.appendChild(translation(code, read(), paintingId));
    entry.querySelector("input").focus();
  };
  const translations = section("Translations", languageChooser(languages, addLanguage));
  const extras = section("Extra fields",
    h("p", { class: "muted note" }, "Only admins see these, unless the operator has named them as public."),
    h("div", null, button("Add a field", () => extras.list.appendChild(extraField("", "")).firstChild.focus())));
  const element = h("div", { class: "stack" },
    h("div", { class: "fields" },
      ["title", "artist", "date", "medium"].map((name) => textField(name)),
      field(LABELS.room, roomInput(rooms)),
      textField("dimensions"),
      textField("label_number", { type: "number", min: 1, max: 99999, dir: null, placeholder: "Given when its label is printed" }),
      textField("description"),
      textField("alt_text", { placeholder: "Describe the picture for visitors who cannot see it" }),
      ["credit", "rights"].map((name) => textField(name)),
      textField("link", { inputmode: "url" }),
      textField("id"),
      ["show_from", "show_until"].map((name) => textField(name, { type: "date", dir: null })),
      field(LABELS.shape, shape),
      field(LABELS.close_ups, closeUps),
      recordingField("audio", LABELS.audio, paintingId),
      textField("transcript", { rows: 2 }),
      tick("hidden", "Hidden: never recognized, shown or synced"),
      tick("picture_forbidden", "Rights forbid showing its picture to visitors")),
    translations.element, extras.element);

  const namedControls = () => [...element.querySelectorAll("[name]")];
  function valueOf({ type, name, checked, value }) {
    if (type === "checkbox") return checked;
    if (type === "number") return value && Number(value);
    return name === "close_ups" ? value && value === "true" : value.trim();
  }

  /** Each extra field's row, by key. A repeated name gains a space, so that neither text is dropped. */
  function extraRows() {
    const rows = new Map();
    for (const { children: [name, text] } of extras.list.children) {
      let key = `extra/${name.value.trim()}`;
      while (rows.has(key)) key += " ";
      if (valueOf(name) || valueOf(text)) rows.set(key, { name, text });
    }
    return rows;
  }

  const read = () => Object.fromEntries([
    ...namedControls().map((control) => [control.name, valueOf(control)]).filter(([key, value]) => value || key in LABELS),
    ...[...extraRows()].map(([key, { text }]) => [key, valueOf(text)]),
  ]);

  /** Touches only what differs, so that someone who is typing keeps their place. */
  function show(values) {
    const changed = Object.keys(difference(read(), values)).map((key) => pathOf(key)[0]);
    const under = (root) => Object.keys(values).map(pathOf).filter(([first]) => first === root).map(([, name]) => name);
    if (changed.includes("extra")) fill(extras.list, under("extra").map((name) => extraField(name.trim(), values[`extra/${name}`])));
    if (changed.includes("translations")) fill(translations.list, [...new Set(under("translations"))].map((code) => translation(code, values, paintingId)));
    for (const control of namedControls()) {
      const value = values[control.name] ?? "";
      if (valueOf(control) === value) continue;
      control[control.type === "checkbox" ? "checked" : "value"] = value;
      control.dispatchEvent(new Event("change"));
    }
  }

  /** Says what each blank choice comes to. */
  function showInferred({ close_ups, indexed_as: found }) {
    const from = INFERRED_FROM[found.shape_from];
    shape.options[0].text = from ? `Automatic: ${found.shape}, ${from}` : "Automatic";
    closeUps.options[0].text = close_ups === null ? `Automatic: ${found.close_ups ? "yes" : "no"}, by its size` : "Automatic";
  }

  const controlOf = (key) => extraRows().get(key)?.name ?? namedControls().find(({ name }) => name === key);
  return { element, read, show, showInferred, controlOf };
}
