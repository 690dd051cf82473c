// Daily counts, and the paintings on view that nobody's camera has recognized.

import { button, fill, h, option } from "../common/dom.js";
import { titleOf } from "../common/tile.js";
import { edit } from "./editor.js";
import { paintingCell } from "./paintings.js";
import { call } from "./session.js";
import { action, heading, number, table } from "./widgets.js";

const PERIODS = [7, 30, 90];
const PAGE = 24;
const MOST_SEEN = 15;

let days = 30;

const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString("en-GB", { day: "numeric", month: "short" });
const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0);

function chart(rows) {
  const peak = Math.max(1, ...rows.map((row) => row.matches + row.no_matches));
  const part = (count, kind) => {
    const bar = h("i", { class: kind });
    bar.style.height = `${(100 * count) / peak}%`;
    return bar;
  };
  return h("figure", { class: "chart" },
    h("p", { class: "muted note" }, `Busiest day: ${number(peak)}`),
    h("ol", null, rows.map((row) => {
      const text = `${dayName(row.day)}: ${number(row.matches)} recognized, ${number(row.no_matches)} not`;
      return h("li", { title: text }, h("span", { class: "unseen" }, text), part(row.no_matches, "missed"), part(row.matches, "matched"));
    })),
    h("figcaption", { class: "row between muted note" }, [rows[0], rows.at(-1)].map((row) => h("span", null, dayName(row.day)))));
}

const figure = (value, label, kind) =>
  h("p", { class: "figure" }, h("b", null, number(value)), h("span", { class: kind }, label));

function neverRecognized(first) {
  const grid = h("ul", { class: "tiles" });
  const show = ({ items, total }) => {
    grid.append(...items.map((painting) => paintingCell(painting)));
    more.hidden = grid.children.length >= total;
  };
  const more = button("Show more", action(async () => show(await unrecognized(grid.children.length))));
  show(first);
  return h("section", { class: "stack" },
    h("h2", null, "On view, but never recognized"),
    h("p", { class: "muted" }, first.total
      ? "Visitors may pass these by, or they may no longer match, as after reglazing. Try a photo of each."
      : "Every painting on view was recognized in this period."),
    grid, h("div", null, more));
}

const unrecognized = (offset) => call("GET", "/counts/unrecognized", { query: { days, offset, limit: PAGE } });

export async function countsView(root) {
  const body = h("div", { class: "stack roomy" });

  async function load() {
    const [counts, never] = await Promise.all([call("GET", "/counts", { query: { days } }), unrecognized(0)]);
    const [matched, missed] = ["matches", "no_matches"].map((name) => sum(counts.days, name));
    const section = (title, columns, rows) => h("section", { class: "stack" }, h("h2", null, title),
      rows.length ? table(title, columns, rows) : h("p", { class: "muted" }, "None in this period."));
    fill(body,
      h("div", { class: "sheet stack" },
        h("div", { class: "figures" },
          figure(matched, "recognized", "matched"), figure(missed, "not recognized", "missed"),
          figure(never.total, "on view, never recognized")),
        matched + missed > 0 && chart(counts.days)),
      h("div", { class: "columns" },
        section("Most recognized", ["Painting", "Room", "Times", "Last"], counts.paintings.slice(0, MOST_SEEN).map((p) =>
          [button(titleOf(p), action(() => edit(p.id)), { class: "link" }), p.room, number(p.matches), dayName(p.last_day)])),
        section("Not recognized, by room", ["Room", "Times"], counts.rooms.map((r) => [r.room || "No room given", number(r.no_matches)]))),
      neverRecognized(never));
  }

  const choose = action(({ target }) => {
    days = Number(target.value);
    return load();
  });
  await load();
  fill(root,
    heading("Counts", h("select", { "aria-label": "Period", onchange: choose },
      PERIODS.map((period) => option(period, `Last ${period} days`, days)))),
    body);
  return load;
}
