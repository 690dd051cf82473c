// What is wrong with a painting's form, in the form's own words.

import { webLink } from "../common/dom.js";
import { labelOf, LABELS, pathOf } from "./values.js";
import { fold } from "./widgets.js";

const plain = (name) => fold(name.replace(/[_-]/g, " "));

function extraProblem(key, values) {
  const nameIn = (each) => pathOf(each)[1].trim();
  const name = nameIn(key);
  if (!name) return "Give this field a name.";
  const own = Object.keys(LABELS).find((each) => [each, LABELS[each]].map(plain).includes(plain(name)));
  if (own) return `“${LABELS[own]}” has its own place above. Use that, or choose another name.`;
  const twin = Object.keys(values).find((each) => each !== key && each.startsWith("extra/") && fold(nameIn(each)) === fold(name));
  return twin && `There is already a field called “${nameIn(twin)}”. Edit that one, or choose another name.`;
}

/** The first mistake among the edits, as {key, message}. What was stored before is not questioned. */
export function firstProblem(values, stored) {
  const problems = [
    ["id", !values.id && "Every painting needs an id."],
    ["link", values.link !== stored.link && values.link && !webLink(values.link) && "Give an address that starts with https:// or www."],
    ["show_until", values.show_until && values.show_until < values.show_from && `“${LABELS.show_until}” is before “${LABELS.show_from}”.`],
    ...Object.keys(values).filter((key) => key.startsWith("extra/") && !(key in stored)).map((key) => [key, extraProblem(key, values)]),
  ];
  const [key, message] = problems.find(([, found]) => found) ?? [];
  return key && { key, message };
}

/** The server's refusal of a field, as {key, message}. */
export function refusal({ status, code, details }, keys) {
  if (status === 409 && code === "conflict" && keys.includes("id")) {
    return { key: "id", message: "Another painting has this id. Choose another or, if they are one work, merge them." };
  }
  const [first] = details?.fields ?? [];
  const key = first && keys.find((each) => `${pathOf(each).join(".")}.`.startsWith(`${first.field.replace(".[key]", "")}.`));
  return key && { key, message: `${labelOf(key)}: ${first.message.replace(/^String should have/, "it can hold")}` };
}
