// Pairing a tablet: a new kiosk key, with a room and a language, as a QR code.

import { queryString } from "../common/api.js";
import { h, languageName, option } from "../common/dom.js";
import { LOCALES } from "../kiosk/locales/index.js";
import { copyable } from "./keys.js";
import { call } from "./session.js";
import { action, confirmed, field, fold, openDialog } from "./widgets.js";

function warning({ hostname, protocol }) {
  if (/^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname)) {
    return "This address works on this computer only. For a tablet, give the server's HTTPS address on your network.";
  }
  return protocol !== "https:" && "Browsers allow the camera only on HTTPS, so at this address visitors can only choose photos.";
}

async function showCode(title, advice, { address, ...settings }) {
  const url = new URL("/", address);
  url.hash = queryString(settings);
  const { picture } = await call("POST", "/pairing-code", { json: { link: url.href } });
  const caution = warning(url);
  openDialog(title, h("div", { class: "stack" },
    h("img", { class: "code", src: picture, alt: "QR code of the link below" }),
    h("p", null, advice),
    caution && h("p", { class: "caution" }, caution),
    copyable("Link", url.href),
    h("a", { href: url.href, target: "_blank", rel: "noopener" }, "Open it on this computer")));
}

/** The choice of room and language, for a new tablet or for one that has them. */
export async function placeFields({ room, language } = {}) {
  const { rooms, languages } = await call("GET", "/rooms");
  const choices = (all, own) => [...new Set([...all, own])].filter(Boolean);
  return [
    field("Room", h("select", { name: "room" }, option("", "The whole collection"),
      choices(rooms.map(({ name }) => name), room).map((name) => option(name, name, room)))),
    field("Language", h("select", { name: "language" }, option("", "The tablet's own"),
      choices([...Object.keys(LOCALES), ...languages], language).sort().map((code) => option(code, languageName(code, "en"), language)))),
  ];
}

export async function pairingForm(onPaired) {
  const [place, health] = await Promise.all([placeFields(), call("GET", "/health")]);
  const values = () => Object.fromEntries(new FormData(form));

  const pair = action(async () => {
    const { name, room, language, address } = values();
    const { items } = await call("GET", "/keys");
    const earlier = items.find((key) => key.role === "kiosk" && fold(key.name) === fold(name));
    if (earlier && !(await confirmed(`Pair “${earlier.name}” again?`, "Its present key stops working at once.", "Pair again"))) return;
    const { key } = await call("POST", "/keys", { json: { name, role: "kiosk", room, language, replaces: earlier?.id } });
    const advice = "Scan this with the tablet's camera. It holds the kiosk's key, so do not put it on show.";
    await showCode(`Pair ${name}`, advice, { address, key, room, lang: language });
    await onPaired();
    form.elements.name.value = "";
  });
  const invite = action(() => {
    const { address, room } = values();
    return showCode("Code for visitors' phones", "This holds no key, so it can be printed for the wall.", { address, room });
  });

  const form = h("form", { class: "sheet stack", onsubmit: pair },
    h("h2", null, "Pair a kiosk"),
    field("Name", h("input", { name: "name", required: true, autocomplete: "off", placeholder: "Entrance tablet" })),
    place,
    field("Address of this server, from the tablet",
      h("input", { name: "address", type: "url", pattern: "https?://.+", required: true, value: location.origin })),
    h("button", { class: "primary" }, "Show QR code"),
    health.public && h("button", { type: "button", onclick: invite }, "Code for visitors' phones"));
  return form;
}
