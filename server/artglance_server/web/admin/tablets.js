// The paired tablets: where each is, and changing or unpairing it.

import { button, h, languageName } from "../common/dom.js";
import { placeFields } from "./pairing.js";
import { call } from "./session.js";
import { action, badge, confirmed, dateTime, notify, openDialog, plural, table } from "./widgets.js";

const UNKNOWN = "As in its link";

export function tabletList(tablets, reload) {
  function row(tablet) {
    const change = action(async () => {
      const save = action(async ({ target }) => {
        await call("PATCH", `/keys/${tablet.id}`, { json: Object.fromEntries(new FormData(target)) });
        dialog.close();
        notify("Saved. The tablet follows within a minute or two.");
        await reload();
      });
      const dialog = openDialog(`Change ${tablet.name}`,
        h("form", { class: "stack", onsubmit: save }, await placeFields(tablet), h("button", { class: "primary" }, "Save")));
    });
    const unpair = action(async () => {
      if (!(await confirmed(`Unpair “${tablet.name}”?`, "Whatever uses its key stops working at once.", "Unpair"))) return;
      await call("DELETE", `/keys/${tablet.id}`);
      await reload();
    });
    const link = (label, press, kind = "") => button(label, press, { class: `link ${kind}`, "aria-label": `${label} ${tablet.name}` });
    return [
      tablet.name,
      [tablet.room === null ? UNKNOWN : tablet.room || "All", " ", tablet.room_gone && badge("Nothing on view", "warning")],
      tablet.language === null ? UNKNOWN : tablet.language ? languageName(tablet.language, "en") : "Its own",
      tablet.last_used ? dateTime(tablet.last_used) : "Not yet",
      h("span", { class: "row end" }, link("Change", change), link("Unpair", unpair, "problem")),
    ];
  }

  const lost = tablets.filter((tablet) => tablet.room_gone).length;
  return [
    h("h2", null, "Tablets"),
    lost > 0 && h("p", { class: "caution" },
      `Nothing is on view in the room of ${plural(lost, "tablet")}, so the whole collection is searched instead. Choose another room.`),
    tablets.length
      ? table("Tablets", ["Tablet", "Room", "Language", "Last used", h("span", { class: "unseen" }, "Actions")], tablets.map(row))
      : h("p", { class: "muted" }, "None has been paired yet."),
  ];
}
