// Making, listing and revoking keys.

import { button, fill, h, option } from "../common/dom.js";
import { call } from "./session.js";
import { action, badge, confirmed, dateTime, field, heading, notify, openDialog, table } from "./widgets.js";

const ROLES = {
  kiosk: "Kiosk: recognizes and browses",
  edge: "Edge: also syncs, for glasses",
  admin: "Admin: can do everything",
};

export function copyable(label, value) {
  const input = h("input", { class: "secret", value, readonly: true, onfocus: () => input.select() });
  const copy = action(async () => {
    input.focus();
    // Without HTTPS, browsers offer only the older way.
    if (navigator.clipboard) await navigator.clipboard.writeText(value);
    else if (!document.execCommand("copy")) throw new Error("It could not be copied. It is selected: press Ctrl+C.");
    notify("Copied.");
  });
  return [field(label, input), h("div", null, button("Copy", copy))];
}

export async function keysView(root) {
  const list = h("div");

  async function load() {
    const { items } = await call("GET", "/keys");
    fill(list, items.length
      ? table("Keys", ["Name", "Role", "Made", "Last used", h("span", { class: "unseen" }, "Revoke")], items.map(row))
      : h("p", { class: "muted" }, "No keys have been made yet."));
  }

  function row(key) {
    const revoke = action(async () => {
      const consequence = key.in_use ? "You are signed in with it, and will be signed out." : "Whatever uses this key stops working at once.";
      if (!(await confirmed(`Revoke “${key.name}”?`, consequence, "Revoke"))) return;
      await call("DELETE", `/keys/${key.id}`);
      notify("Revoked.");
      await load();
    });
    return [[key.name, " ", key.in_use && badge("You are using this", "good")], badge(key.role),
      dateTime(key.created_at), key.last_used ? dateTime(key.last_used) : "Not yet",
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
