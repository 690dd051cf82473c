// Making, listing and revoking keys.

import { button, fill, h, option } from "../common/dom.js";
import { call } from "./session.js";
import { action, badge, confirmed, dateTime, field, heading, notify, openDialog, table } from "./widgets.js";

const ROLES = {
  kiosk: "Kiosk: recognizes and browses",
  edge: "Edge: also syncs, for glasses",
  admin: "Admin: can do everything",
};

export const copyable = (label, value) =>
  field(label, h("input", { class: "secret", value, readonly: true, onfocus: (event) => event.target.select() }));

export async function keysView(root) {
  const list = h("div");

  async function load() {
    const { items } = await call("GET", "/keys");
    fill(list, items.length
      ? table("Keys", ["Name", "Role", "Made", h("span", { class: "unseen" }, "Revoke")], items.map(row))
      : h("p", { class: "muted" }, "No keys have been made yet."));
  }

  function row(key) {
    const revoke = action(async () => {
      if (!(await confirmed(`Revoke “${key.name}”?`, "Whatever uses this key stops working at once.", "Revoke"))) return;
      await call("DELETE", `/keys/${key.id}`);
      notify("Revoked.");
      await load();
    });
    return [key.name, badge(key.role), dateTime(key.created_at),
      button("Revoke", revoke, { class: "link problem", "aria-label": `Revoke ${key.name}` })];
  }

  const create = action(async ({ target }) => {
    const made = await call("POST", "/keys", { json: Object.fromEntries(new FormData(target)) });
    target.reset();
    openDialog(`Key for ${made.name}`, h("div", { class: "stack" },
      h("p", null, "Copy it now: it cannot be shown again."), copyable("Key", made.key)));
    await load();
  });

  await load();
  fill(root, heading("Keys"),
    h("div", { class: "columns" }, list,
      h("form", { class: "sheet stack", onsubmit: create },
        h("h2", null, "Make a key"),
        field("Name", h("input", { name: "name", required: true, autocomplete: "off" })),
        field("Role", h("select", { name: "role" }, Object.entries(ROLES).map(([role, text]) => option(role, text)))),
        h("button", { class: "primary" }, "Make key"))));
}
