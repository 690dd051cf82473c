// The form for a painting's fields, translations and extra fields.

import { button, h, icon, languageName, webLink } from "../common/dom.js";
import { field, notify, roomInput } from "./widgets.js";

const TEXTS = {
  title: "Title", artist: "Artist", date: "Date", medium: "Medium",
  description: "Description", credit: "Credit", rights: "Rights",
};
const WIDE = ["title", "description"];

function textField(name, values, attributes) {
  const control = name === "description" ? h("textarea", { rows: 5 }) : h("input");
  Object.assign(control, { value: values[name] ?? "", dir: "auto", autocomplete: "off", ...attributes });
  return field(TEXTS[name], control, WIDE.includes(name) ? "wide" : "");
}

const removeButton = (label) =>
  button(icon("close"), ({ currentTarget }) => currentTarget.closest(".entry").remove(), { class: "bare", "aria-label": label });

function translation(code, texts) {
  const name = languageName(code, "en");
  // Fields that are seldom translated appear only once they have been.
  const names = Object.keys(TEXTS).filter((n) => [...WIDE, "medium"].includes(n) || texts[n]);
  const entry = h("div", { class: "entry translation", role: "group", "aria-label": name },
    h("div", { class: "row between" }, h("b", null, name), removeButton(`Remove ${name}`)),
    names.map((n) => textField(n, texts, { lang: code })));
  const controls = [...entry.querySelectorAll("input, textarea")];
  entry.read = () => [code, Object.fromEntries(names.map((n, i) => [n, controls[i].value]))];
  return entry;
}

function extraField(name, value) {
  const controls = [h("input", { value: name, "aria-label": "Field name", required: true }),
    h("textarea", { rows: 1, "aria-label": "Field value", dir: "auto" }, value)];
  const entry = h("div", { class: "entry extra" }, controls, removeButton(`Remove field ${name}`));
  entry.read = () => controls.map((control) => control.value);
  return entry;
}

function append(list, entry) {
  list.append(entry);
  entry.querySelector("input").focus();
}

function languageAdder(list) {
  const add = () => {
    const code = input.value.trim();
    const known = [...list.children].some((entry) => entry.read()[0].toLowerCase() === code.toLowerCase());
    if (known || !/^[a-z]{2,3}(-[a-z\d]+)*$/i.test(code)) {
      return notify("Give the code of a language that is not here yet, such as it, fr or pt-BR.", true);
    }
    input.value = "";
    append(list, translation(code, {}));
  };
  const onkeydown = (event) => event.key === "Enter" && (event.preventDefault(), add());
  const input = h("input", { size: 12, "aria-label": "Language code", placeholder: "it, fr, pt-BR", onkeydown });
  return h("div", { class: "row" }, input, button("Add a language", add));
}

/** What differs between two states of the form. Null removes an entry, as in PATCH. */
function difference(before, after, depth = 1) {
  const names = new Set([...Object.keys(before), ...Object.keys(after)]);
  return Object.fromEntries([...names]
    .filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]))
    .map((name) => {
      const value = Object.hasOwn(after, name) ? after[name] : null;
      return [name, depth && value instanceof Object ? difference(before[name], value, 0) : value];
    }));
}

/** Returns the form, and `changes()`, which gives what was edited as a PATCH body. */
export function paintingForm(painting, rooms) {
  const text = (name) => textField(name, painting, { name });
  const input = (label, name, type) => field(label, h("input", { name, type, value: painting[name] }));
  const tick = (label, name) =>
    h("label", { class: "check wide" }, h("input", { type: "checkbox", name, checked: painting[name] }), label);
  const entries = (values, make) => h("div", { class: "stack" }, Object.entries(values).map(([name, value]) => make(name, value)));
  const translations = entries(painting.translations, translation);
  const extras = entries(painting.extra, extraField);
  const fold = (title, list, ...rest) =>
    h("details", null, h("summary", null, title, list.children.length > 0 && ` (${list.children.length})`),
      h("div", { class: "stack" }, list, rest));

  const form = h("form", { class: "stack" },
    h("p", { class: "row between muted note" }, h("span", null, "Id ", h("b", null, painting.id)), webLink(painting.link, "Open its link")),
    h("div", { class: "fields" },
      ["title", "artist", "date", "medium"].map(text),
      field("Room", roomInput(rooms, { value: painting.room })),
      ["description", "credit", "rights"].map(text),
      field("Link", h("input", { name: "link", inputmode: "url", value: painting.link }), "wide"),
      input("On view from", "show_from", "date"),
      input("On view until", "show_until", "date"),
      tick("Hidden: never recognized, shown or synced", "hidden"),
      tick("Rights forbid showing its picture to visitors", "picture_forbidden")),
    fold("Translations", translations, languageAdder(translations)),
    fold("Extra fields", extras,
      h("p", { class: "muted note" }, "Only admins see these, unless the operator has named them as public."),
      h("div", null, button("Add a field", () => append(extras, extraField("", ""))))));

  const valueOf = ({ type, checked, value }) => (type === "checkbox" ? checked : type === "date" ? value || null : value);
  const collect = (list) => Object.fromEntries([...list.children].map((entry) => entry.read()));
  const read = () => ({
    ...Object.fromEntries([...form.querySelectorAll("[name]")].map((control) => [control.name, valueOf(control)])),
    translations: collect(translations),
    extra: collect(extras),
  });
  const initial = read();
  return { form, changes: () => difference(initial, read()) };
}
