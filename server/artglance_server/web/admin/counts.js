// Daily counts, and the paintings on view that nobody's camera has recognized.

import { button, fill, h, option } from "../common/dom.js";
import { titleOf } from "../common/tile.js";
import { edit } from "./editor.js";
import { paintingCell } from "./paintings.js";
import { call } from "./session.js";
import { action, day, field, heading, notify, number, plural, table } from "./widgets.js";

const PERIODS = [7, 30, 90, 365];
const PAGE = 24;
const MOST_SEEN = 15;
const MOST_BARS = 120; // past which each bar is a month

let period = { days: 30 }; // or {from, to}

const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0);

function bars(days) {
  if (days.length <= MOST_BARS) return days.map((row) => ({ ...row, name: day(row.day) }));
  const months = {};
  for (const row of days) (months[row.day.slice(0, 7)] ??= []).push(row);
  return Object.entries(months).map(([month, rows]) => ({
    name: new Date(`${month}-15`).toLocaleDateString("en-GB", { month: "short", year: "numeric" }),
    matches: sum(rows, "matches"),
    no_matches: sum(rows, "no_matches"),
  }));
}

function chart(days) {
  const rows = bars(days);
  const peak = Math.max(1, ...rows.map((row) => row.matches + row.no_matches));
  const part = (count, kind) => {
    const bar = h("i", { class: kind });
    bar.style.height = `${(100 * count) / peak}%`;
    return bar;
  };
  return h("figure", { class: "chart" },
    h("p", { class: "muted note" }, `Busiest ${days.length > MOST_BARS ? "month" : "day"}: ${number(peak)}`),
    h("ol", null, rows.map((row) => {
      const text = `${row.name}: ${number(row.matches)} recognized, ${number(row.no_matches)} not`;
      return h("li", { title: text }, h("span", { class: "unseen" }, text), part(row.no_matches, "missed"), part(row.matches, "matched"));
    })),
    h("figcaption", { class: "row between muted note" }, [rows[0], rows.at(-1)].map((row) => h("span", null, row.name))));
}

const figure = (value, label, kind) =>
  h("p", { class: "figure" }, h("b", null, number(value)), h("span", { class: kind }, label));

function neverRecognized(first, query) {
  const grid = h("ul", { class: "tiles" });
  const show = ({ items, total }) => {
    grid.append(...items.map((painting) => paintingCell(painting)));
    more.hidden = grid.children.length >= total;
  };
  const more = button("Show more", action(async () => show(await unrecognized(query, grid.children.length))));
  show(first);
  return h("section", { class: "stack" },
    h("h2", null, "On view, but never recognized"),
    h("p", { class: "muted" }, first.total
      ? "Visitors may pass these by, or they may no longer match, as after reglazing. Try a photo of each."
      : "Every painting on view was recognized in this period."),
    grid, h("div", null, more));
}

const unrecognized = (query, offset) => call("GET", "/counts/unrecognized", { query: { ...query, offset, limit: PAGE } });

const section = (title, columns, rows, ...more) => h("section", { class: "stack" }, h("h2", null, title),
  rows.length ? table(title, columns, rows) : h("p", { class: "muted" }, "None in this period."), more);

function mostRecognized(paintings, shown = MOST_SEEN) {
  const rows = paintings.slice(0, shown).map((p) =>
    [button(titleOf(p), action(() => edit(p.id)), { class: "link" }), p.room, number(p.matches), day(p.last_day)]);
  const showAll = () => part.replaceWith(mostRecognized(paintings, Infinity));
  const part = section("Most recognized", ["Painting", "Room now", "Times", "Last"], rows,
    paintings.length > shown && h("div", null, button(`Show all ${plural(paintings.length, "painting")}`, showAll)));
  return part;
}

export async function countsView(root) {
  const body = h("div", { class: "stack roomy" });
  const [from, to] = [0, 1].map(() => h("input", { type: "date", required: true, onchange: chooseDates }));
  const presets = h("select", { onchange: () => presets.value && choose({ days: Number(presets.value) }) },
    PERIODS.map((days) => option(days, `Last ${days} days`, period.days)), option("", "Other dates", period.days ?? ""));

  async function load() {
    const asked = period;
    const [counts, never] = await Promise.all([call("GET", "/counts", { query: asked }), unrecognized(asked, 0)]);
    if (asked !== period) return; // another has been chosen since
    if (asked.days || !from.value) [from.value, to.value] = [counts.days[0].day, counts.days.at(-1).day];
    const [matched, missed] = ["matches", "no_matches"].map((name) => sum(counts.days, name));
    fill(body,
      h("div", { class: "sheet stack" },
        h("div", { class: "figures" },
          figure(matched, "recognized", "matched"), figure(missed, "not recognized", "missed"),
          figure(never.total, "on view, never recognized")),
        matched + missed > 0 && chart(counts.days)),
      h("div", { class: "columns" },
        mostRecognized(counts.paintings),
        section("By room at the time", ["Room", "Recognized", "Not recognized"],
          counts.room_totals.map((r) => [r.room || "No room", number(r.matches), number(r.no_matches)]))),
      neverRecognized(never, asked));
  }

  function choose(chosen) {
    period = chosen;
    fill(body, h("p", { class: "muted" }, "Counting…")); // never one period's figures under another's name
    load().catch((error) => chosen === period && fill(body, h("p", { class: "problem", role: "alert" }, error.message)));
  }

  function chooseDates() {
    presets.value = "";
    if (from.value && to.value) choose({ from: from.value, to: to.value });
  }

  const download = action(async () => {
    const name = `counts-${from.value}-to-${to.value}.csv`;
    const href = URL.createObjectURL(await call("GET", "/counts", { query: { ...period, format: "csv" }, asFile: true }));
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    notify(`Downloaded ${name}.`);
  });

  await load().catch((error) => {
    period = { days: 30 }; // so that trying again can succeed
    throw error;
  });
  fill(root, heading("Counts"),
    h("div", { class: "row period" }, field("Period", presets), field("From", from), field("To", to), button("Download CSV", download)),
    body);
  return load;
}
