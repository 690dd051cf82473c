// Pairing this device, and finding out what it may do.

import { byId } from "../common/dom.js";
import { call } from "./service.js";
import { remember, settings } from "./settings.js";
import { offerLanguages } from "./i18n.js";

let kept = null;

/** Takes the settings of a pairing link. One with no key only says which room this is. */
export async function pair({ key, room, lang }) {
  if (key) {
    // A device in visitors' hands never keeps an admin key: it trades it for a kiosk key.
    if ((await call("GET", "/whoami", { key })).role === "admin") {
      const json = { name: `Kiosk ${new Date().toISOString().slice(0, 19)}`, role: "kiosk" };
      ({ key } = await call("POST", "/keys", { key, json }));
    }
    remember({ key, homeLanguage: lang });
  }
  remember({ room, language: lang || settings.language });
}

/** What this device may do. Fails with 401 if it has to be paired first. */
export async function connect() {
  const health = await call("GET", "/health", { key: null });
  offerLanguages([health.language].filter(Boolean));
  if (settings.key || !health.public) {
    offerLanguages((await call("GET", "/rooms")).languages);
    kept ??= keepForOffline().catch(() => (kept = null));
  }
  byId("browse").hidden = !settings.key;
  return { readsLabels: health.reads_labels };
}

export function showPairing(needed) {
  document.body.classList.toggle("unpaired", needed);
  byId("pairing").hidden = !needed;
}

/** Keeps a copy of the page, for a tablet that starts before its Wi-Fi or its server does. */
async function keepForOffline() {
  const rule = { createScriptURL: () => "/offline.js" };
  const policy = globalThis.trustedTypes?.createPolicy("offline", rule) ?? rule;
  await navigator.serviceWorker.register(policy.createScriptURL(""));
  const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
  const files = new Set(loaded.filter((name) => new URL(name).pathname.startsWith("/static/")));
  await (await caches.open("kiosk")).addAll(["/", ...files]);
}
