// Tablets, glasses and other devices that sync, and pairing a kiosk.

import { button, fill, h } from "../common/dom.js";
import { pairingForm } from "./pairing.js";
import { call } from "./session.js";
import { tabletList } from "./tablets.js";
import { action, badge, dateTime, heading, plural, table } from "./widgets.js";

const REFRESH_MS = 10_000;

function deviceList(devices, reload) {
  function row(device) {
    const forget = action(async () => {
      await call("DELETE", `/devices/${encodeURIComponent(device.name)}`);
      await reload();
    });
    const state = device.overdue ? badge("Has not synced", "warning")
      : device.current ? badge("Up to date", "good") : badge("Changes waiting");
    return [device.name, state, dateTime(device.last_sync), device.rooms.join(", ") || "All",
      button("Forget", forget, { class: "link", "aria-label": `Forget ${device.name}` })];
  }

  const overdue = devices.filter((device) => device.overdue).length;
  const columns = ["Device", "State", "Last sync", "Rooms", h("span", { class: "unseen" }, "Forget")];
  return [
    h("h2", null, "Glasses and other offline devices"),
    overdue > 0 && h("p", { class: "caution" },
      `${plural(overdue, "device")} stopped syncing, and may still name paintings that you have changed or hidden. Check for power and Wi-Fi.`),
    devices.length > 0 && table("Devices", columns, devices.map(row)),
    h("p", { class: "muted" }, "To add one, make ", h("a", { href: "#/keys" }, "an edge key"), " and run ",
      h("code", null, `ARTGLANCE_KEY=the-key artglance-edge sync ${location.origin} --bundle museum.bundle`), " on it."),
  ];
}

export async function devicesView(root) {
  const lists = h("section", { class: "stack" });
  const trouble = h("p", { class: "problem", role: "status" });
  let shown, latest;

  async function load() {
    const asked = (latest = Promise.all([call("GET", "/keys"), call("GET", "/devices")]));
    const [keys, devices] = await asked;
    if (asked !== latest) return;
    const tablets = keys.items.filter((key) => key.role === "kiosk");
    const now = JSON.stringify([tablets, devices.items]);
    fill(trouble);
    if (now !== shown) fill(lists, trouble, tabletList(tablets, load), deviceList(devices.items, load)); // redrawing takes the focus
    shown = now;
  }

  const [form] = await Promise.all([pairingForm(load), load()]);
  fill(root, heading("Devices"), h("div", { class: "columns" }, lists, form));
  const timer = setInterval(() => {
    if (!root.isConnected) clearInterval(timer);
    else if (!document.hidden) load().catch((error) => fill(trouble, `These lists may be out of date. ${error.message}`));
  }, REFRESH_MS);
  return load;
}
