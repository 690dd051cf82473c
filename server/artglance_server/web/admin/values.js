// A painting's fields as one flat object, so that two edits can be compared field by field.
// A key is a path: "title", "translations/fr/title" or "extra/NAME".

import { languageName } from "../common/dom.js";

export const LABELS = {
  id: "Id", title: "Title", artist: "Artist", date: "Date", medium: "Medium", room: "Room",
  description: "Description", credit: "Credit", rights: "Rights", link: "Link",
  show_from: "On view from", show_until: "On view until", hidden: "Hidden", picture_forbidden: "Picture forbidden",
  dimensions: "Dimensions", alt_text: "Alt text", shape: "Shape", close_ups: "Close-ups",
  label_number: "Label number", audio: "Recording", transcript: "Transcript",
};

/** The parts of a key. An extra field's name may itself hold slashes. */
export const pathOf = (key) => (key.startsWith("extra/") ? ["extra", key.slice("extra/".length)] : key.split("/"));

export const isLong = (key) => /^extra\/|(^|\/)(description|transcript)$/.test(key);

/** What the form calls a field. */
export function labelOf(key) {
  const [name, part, translated] = pathOf(key);
  if (name === "extra") return part == null ? "Extra fields" : `Extra field “${part.trim()}”`;
  if (name !== "translations") return LABELS[name] ?? name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
  if (!part) return "Translations";
  return `${languageName(part, "en")} ${translated ? labelOf(translated).toLowerCase() : "translation"}`;
}

export const flatten = (painting) =>
  Object.fromEntries([
    ...Object.keys(LABELS).filter((name) => name in painting).map((name) => [name, painting[name] ?? ""]),
    ...Object.entries(painting.extra ?? {}).map(([name, text]) => [`extra/${name}`, text]),
    ...Object.entries(painting.translations ?? {}).flatMap(([code, texts]) =>
      Object.entries(texts).map(([name, text]) => [`translations/${code}/${name}`, text])),
  ]);

/** Values as text boxes give them back, so that merely opening a form edits nothing. */
export const asTyped = (values) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) =>
    [key, typeof value === "string" ? value.replace(/\r\n?|\n/g, isLong(key) ? "\n" : " ").trim() : value]));

/** What `after` changes. Null stands for an entry that it removes. */
export const difference = (before, after) =>
  Object.fromEntries(Object.keys({ ...before, ...after })
    .filter((key) => (before[key] ?? null) !== (after[key] ?? null))
    .map((key) => [key, after[key] ?? null]));

export const applied = (values, changes) =>
  Object.fromEntries(Object.entries({ ...values, ...changes }).filter(([, value]) => value !== null));

/** Changes as the body of a PATCH. */
export function asPatch(changes) {
  const patch = {};
  for (const [key, value] of Object.entries(changes)) {
    const path = pathOf(key);
    const parent = path.slice(0, -1).reduce((within, name) => (within[name] ??= Object.create(null)), patch);
    parent[path.at(-1)] = value;
  }
  return patch;
}

export function inWords(value) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (Array.isArray(value)) return value.map((detail) => [detail.title, detail.text].filter(Boolean).join(": ")).join("\n");
  if (/^[0-9a-f]{32}\.(mp3|m4a|ogg)$/.test(value)) return `Recording ${value.slice(0, 6)}`;
  return value instanceof Object ? JSON.stringify(value) : String(value ?? "");
}
