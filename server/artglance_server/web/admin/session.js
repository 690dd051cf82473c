// The curator's key. It lasts as long as the tab, unless they ask to stay signed in.

import { client } from "../common/api.js";

const NAME = "artglance.admin.1";

export const currentKey = () => sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);

// Large scans take minutes to send on a museum's network.
const send = client(currentKey, 600_000);

export async function call(method, path, options) {
  try {
    return await send(method, path, options);
  } catch (error) {
    if (error.status === 401) signOut("That key is no longer accepted. Sign in with another.");
    throw error;
  }
}

/** A call that changes the catalogue. Gives {reply, change}; `change` is null if all was so already. */
export async function write(method, path, options) {
  let change;
  const reply = await call(method, path, { ...options, onHeaders: (headers) => (change = headers.get("Artglance-Change")) });
  return { reply, change };
}

export async function signIn(key, stay) {
  const { role } = await send("GET", "/whoami", { key });
  if (role !== "admin") throw new Error(`That key has the role ${role}. This page needs an admin key.`);
  (stay ? localStorage : sessionStorage).setItem(NAME, key);
}

/** With no reason, the curator chose to leave, and the tab forgets their drafts and filters too. */
export function signOut(reason = "") {
  if (!reason) sessionStorage.clear();
  sessionStorage.removeItem(NAME);
  localStorage.removeItem(NAME);
  dispatchEvent(new CustomEvent("signed-out", { detail: reason }));
}

export const paintingPath = (id) => `/paintings/${encodeURIComponent(id)}`;

/** A painting by the token that it keeps when it is renamed. Undefined once it is deleted. */
export const fetchWork = async (work) => (await call("GET", "/paintings", { query: { work } })).items[0];

/** Tells the open view that paintings were added, edited or removed. */
export const announceChange = () => dispatchEvent(new Event("catalogue-changed"));

export function formData(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) data.append(name, value);
  return data;
}
