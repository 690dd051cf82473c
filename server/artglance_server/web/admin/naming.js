// The ids that dropped files are given.

import { folderOf } from "./files.js";
import { among } from "./results.js";
import { call } from "./session.js";

// macOS spells accents in file names apart from their letters.
const idOf = (file) => file.name.normalize().replace(/(.)\.[^.]+$/, "$1");

export const idWithFolder = (file) => `${folderOf(file).normalize().replaceAll("/", "-")}-${idOf(file)}`;

/** Each file's name, or with its folder's name too where several folders hold that name. */
export function idsFor(files) {
  const folders = new Map();
  for (const file of files) folders.set(idOf(file), (folders.get(idOf(file)) ?? new Set()).add(folderOf(file)));
  return files.map((file) => (folderOf(file) && folders.get(idOf(file)).size > 1 ? idWithFolder(file) : idOf(file)));
}

/** The first of ID-2, ID-3… that no painting has. */
export async function freeId(id) {
  for (let number = 2; ; number++) {
    if (!(await among([`${id}-${number}`], {})).length) return `${id}-${number}`;
  }
}

/** Whether a file is a picture of the painting with that id. */
export async function shows(file, id) {
  const { matches, suggestions, not_on_view } = await call("POST", "/explain", { body: file });
  return [...matches, ...suggestions, ...not_on_view].some(({ painting }) => painting.id === id);
}
