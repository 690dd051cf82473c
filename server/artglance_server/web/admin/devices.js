// Glasses and other devices that sync, and pairing a kiosk.

import { button, fill, h } from "../common/dom.js";
import { pairingForm } from "./pairing.js";
import { call } from "./session.js";
import { action, badge, dateTime, heading, plural, table } from "./widgets.js";

export async function devicesView(root) {
  const list = h("section", { class: "stack" });

  function row(device, revision) {
    const forget = action(async () => {
      await call("DELETE", `/devices/${encodeURIComponent(device.name)}`);
      await load();
    });
    const state = device.overdue ? badge("Has not synced", "warning")
      : device.revision === revision ? badge("Up to date", "good") : badge("Changes waiting");
    return [device.name, state, dateTime(device.last_sync), device.rooms.join(", ") || "All",
      button("Forget", forget, { class: "link", "aria-label": `Forget ${device.name}` })];
  }

  async function load() {
    const { items, revision } = await call("GET", "/devices");
    const overdue = items.filter((device) => device.overdue).length;
    const columns = ["Device", "State", "Last sync", "Rooms", h("span", { class: "unseen" }, "Forget")];
    fill(list,
      h("h2", null, "Glasses and other offline devices"),
      overdue > 0 && h("p", { class: "caution" },
        `${plural(overdue, "device")} stopped syncing, and may still name paintings that you have changed or hidden. Check for power and Wi-Fi.`),
      items.length
        ? table("Devices", columns, items.map((device) => row(device, revision)))
        : h("p", { class: "muted" }, "None has synced yet. Give one ", h("a", { href: "#/keys" }, "an edge key"),
          " and run ", h("code", null, `artglance-edge sync ${location.origin} --bundle FILE`), " on it."));
  }

  const [form] = await Promise.all([pairingForm(), load()]);
  fill(root, heading("Devices"), h("div", { class: "columns" }, list, form));
}
