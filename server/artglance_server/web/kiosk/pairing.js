// Pairing this device, and finding out what it may do.

import { byId } from "../common/dom.js";
import { keepingFocus } from "./focus.js";
import { offerLanguages, showPlace, translatePage } from "./i18n.js";
import { call, checkHealth, mayBrowse, server } from "./service.js";
import { isKiosk, prefer, remember, settings } from "./settings.js";

let kept = null;

/** Takes the settings of a link. One with no key only says which room this is, or which language. */
export async function pair({ key, room, lang }) {
  if (key) {
    // A device in visitors' hands never keeps an admin key: it trades it for a kiosk key.
    if ((await call("GET", "/whoami", { key })).role === "admin") {
      const name = `Kiosk ${new Date().toISOString().slice(0, 19)}`;
      const json = { name, role: "kiosk", room: room ?? "", language: lang ?? "" };
      ({ key } = await call("POST", "/keys", { key, json }));
    }
    // The key that it held before would otherwise stay valid, with no device to show for it.
    if (isKiosk() && settings.key !== key) await call("DELETE", "/tablet").catch(() => {});
    remember({ key, room, homeLanguage: lang });
  } else {
    if (room && isKiosk()) remember({ room });
    if (lang) prefer({ language: lang });
  }
  if (room || key) showPlace(room);
}

/** Fails with 401 if this device has to be paired first. */
export async function connect() {
  await checkHealth();
  offerLanguages([server.language].filter(Boolean));
  await refresh();
  if (isKiosk()) kept ??= keepForOffline().catch(() => (kept = null));
}

/** Learns the catalogue's languages, whether its labels have numbers, and what staff chose for this kiosk. */
export async function refresh() {
  if (isKiosk()) takeChoices(await call("GET", "/tablet"));
  const rooms = mayBrowse() || !server.public ? await call("GET", "/rooms") : {};
  offerLanguages(rooms.languages);
  server.numbered = rooms.numbered;
  showWays();
}

function takeChoices({ room, language }) {
  const chosen = { room: room ?? settings.room, homeLanguage: language ?? settings.homeLanguage };
  if (chosen.room === settings.room && chosen.homeLanguage === settings.homeLanguage) return;
  remember(chosen);
  translatePage();
}

/** Offers browsing and the keypad where they are allowed, and else the labels' QR codes. */
export function showWays() {
  const open = { gallery: mayBrowse(), keypad: mayBrowse() && server.numbered !== false };
  for (const way of document.querySelectorAll("[data-opens]")) way.hidden = !open[way.dataset.opens];
  byId("scan-label").hidden = mayBrowse();
}

export function showPairing(needed) {
  keepingFocus(() => {
    document.body.classList.toggle("unpaired", needed);
    byId("pairing").hidden = !needed;
  });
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
