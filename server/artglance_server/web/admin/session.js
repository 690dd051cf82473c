// The curator's key. It lasts as long as the tab, unless they ask to stay signed in.

import { ApiError, client } from "../common/api.js";

const NAME = "artglance.admin.1";
const [SIGNED_IN, SIGNED_OUT] = [`${NAME}.in`, `${NAME}.out`]; // when: for this tab, and for all
const CHECK_MS = 5000;
const REFUSED = "That key is no longer accepted. Sign in with another.";

export const currentKey = () => sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);

// Large scans take minutes to send on a museum's network.
const send = client(currentKey, 600_000);

export async function call(method, path, options) {
  const key = currentKey();
  let reply;
  try {
    reply = await send(method, path, options);
  } catch (error) {
    if (error.status !== 401) throw error;
    if (key && key === currentKey()) leave(REFUSED);
  }
  // A reply that comes after signing out must reach no screen.
  if (reply === undefined || !currentKey()) throw new ApiError(REFUSED, { status: 401 });
  return reply;
}

/** A call that changes the catalogue. Gives {reply, change}; `change` is null if all was so already. */
export async function write(method, path, options) {
  let change;
  const reply = await call(method, path, { ...options, onHeaders: (headers) => (change = headers.get("Artglance-Change")) });
  return { reply, change };
}

/** Takes a key, or else the token of the first start's link. */
export async function signIn({ key, once }, stay) {
  if (once) ({ key } = await send("POST", "/sign-in", { key: null, json: { token: once } }));
  const { role } = await send("GET", "/whoami", { key }).catch((error) => {
    throw error.status === 401 ? new Error("That key was not accepted. Check that you copied all of it, or ask for a new one.") : error;
  });
  if (role !== "admin") throw new Error(`That key is for ${role === "edge" ? "glasses" : "a kiosk"}. This page needs an admin key.`);
  sessionStorage.setItem(SIGNED_IN, Date.now());
  sessionStorage.removeItem(NAME);
  (stay ? localStorage : sessionStorage).setItem(NAME, key);
}

function leave(reason) {
  sessionStorage.removeItem(NAME);
  localStorage.removeItem(NAME);
  dispatchEvent(new CustomEvent("signed-out", { detail: reason }));
}

/** Signs out of every tab. This one forgets its drafts and filters too. */
export function signOut() {
  sessionStorage.clear();
  localStorage.setItem(SIGNED_OUT, Date.now());
  leave("");
}

/** Another tab may have signed out, even while this one was asleep. */
function followOtherTabs() {
  if (sessionStorage.getItem(NAME) && Number(localStorage.getItem(SIGNED_OUT)) > Number(sessionStorage.getItem(SIGNED_IN))) {
    sessionStorage.removeItem(NAME);
  }
}

/** Notices a sign-out elsewhere or a revocation, although nobody touches the page. */
export function watchSession(isShowing) {
  const check = () => {
    followOtherTabs();
    if (!isShowing()) return;
    if (currentKey()) call("GET", "/whoami").catch(() => {}); // a refusal signs out; all else can wait
    else leave("You signed out in another tab.");
  };
  followOtherTabs();
  setInterval(check, CHECK_MS);
  addEventListener("storage", ({ key }) => key?.startsWith(NAME) && check());
  document.addEventListener("visibilitychange", check);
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
