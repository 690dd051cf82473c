// Importing a sheet: choose it, check the mapping and the plan, and apply.

import { button, fill, h, option } from "../common/dom.js";
import { heldList } from "./import-held.js";
import { write } from "./session.js";
import { done } from "./undo.js";
import { action, field, heading, notify, number, table } from "./widgets.js";

const SHEETS = ".csv,.tsv,.txt,.xlsx,.xlsm,.json,.jsonl,.ndjson,.xml";
const PRIVATE = "extra:";
const ENCODINGS = { "utf-8": "UTF-8", cp1252: "Western (Excel on Windows)", "utf-16": "UTF-16" };
const DATES = { "": "Tell from the sheet", "day-first": "Day first", "month-first": "Month first" };

const choice = (name, choices) =>
  h("select", { name }, Object.entries(choices).map(([value, text]) => option(value, text)));
const tick = (name, label) => h("label", { class: "check" }, h("input", { type: "checkbox", name }), label);
const isPrivate = (column) => column.field.startsWith(PRIVATE);
const inWords = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

function mapping(report, choose) {
  // A column that shapes a field is kept privately too. It gets one row.
  const shown = report.columns.filter((column) =>
    !isPrivate(column) || !report.columns.some((other) => other.heading === column.heading && !isPrivate(other)));
  const row = (column) => {
    const now = isPrivate(column) ? "" : column.field;
    const fields = [...new Set([...report.fields, now])].filter(Boolean);
    return [h("span", { dir: "auto" }, column.heading),
      h("ul", { class: `samples ${now ? "" : "muted"}` }, column.samples.map((text) => h("li", { dir: "auto" }, text))),
      h("select", { "aria-label": `Field for ${column.heading}`, onchange: ({ target }) => choose(column.heading, now, target.value) },
        option("", "Private", now), fields.map((name) => option(name, inWords(name), now)))];
  };
  return table("Mapping", ["Column", "Sample values", "Becomes"], shown.map(row));
}

const section = ({ title, lines, total }) =>
  h("details", { open: total <= 10 },
    h("summary", null, `${title} (${number(total)})`),
    h("ul", { class: "lines" }, lines.map((line) => h("li", { dir: "auto" }, line)),
      total > lines.length && h("li", { class: "muted" }, `And ${number(total - lines.length)} more.`)));

export async function importView(root) {
  const result = h("div", { class: "stack" });
  const held = heldList();
  let columns = {};
  let latest = 0;

  function send(more = {}) {
    const { sheet, pictures, key, where, encoding, dates, hide_missing, without_pictures } = form.elements;
    const body = new FormData();
    body.append("sheet", sheet.files[0]);
    for (const file of pictures.files) body.append("image", file);
    body.append("options", JSON.stringify({
      columns: Object.entries({ ...(key.value && { id: key.value }), ...columns }).map((pair) => pair.join("=")),
      where: where.value.split("\n").filter((line) => line.trim()),
      encoding: encoding.value,
      dates: dates.value || null,
      hide_missing: hide_missing.checked,
      without_pictures: without_pictures.checked,
      ...more,
    }));
    return write("POST", "/imports", { body });
  }

  /** Only the plan for the form as it stands now may be on the screen. */
  async function plan(force = false) {
    const request = ++latest;
    if (!form.elements.sheet.files.length) return fill(result);
    fill(result, h("p", { class: "muted", role: "status" }, "Working out the plan…"));
    try {
      const { reply } = await send({ force });
      if (request === latest) showPlan(reply, force);
    } catch (error) {
      if (request !== latest) return;
      const advice = error.status ? "" : " If you have saved the file since choosing it, choose it again.";
      fill(result, h("p", { class: "problem", role: "alert" }, error.message + advice),
        h("div", null, button("Start again", () => ((columns = {}), plan()))));
    }
  }

  function choose(column, before, after) {
    if (before) columns[before] = "";
    if (after) columns[after] = column;
    plan();
  }

  function showPlan(report, force) {
    const apply = action(async () => {
      try {
        notify("Importing…");
        const { reply, change } = await send({ force, plan: report.plan });
        form.reset();
        columns = {};
        latest++;
        fill(result, h("h2", null, "Imported"), h("p", { class: "summary" }, reply.summary), reply.sections.map(section));
        done(reply.summary, change);
      } catch (error) {
        if (error.status === 409) await plan();
        throw error;
      }
    });
    fill(result,
      h("h2", null, "Mapping"),
      h("p", { class: "muted" }, "Visitors will see every column that is not private."),
      mapping(report, choose),
      h("h2", null, "Plan"),
      h("p", { class: "summary" }, `Would be: ${report.summary}`),
      report.sections.map(section),
      report.stopped && h("p", { class: "caution", role: "alert" }, report.stopped),
      h("div", { class: "row" }, report.stopped
        ? button("The sheet is right: go on", () => plan(true))
        : button("Apply", apply, { class: "primary" })));
  }

  const onchange = ({ target }) => {
    if (target.name === "sheet") columns = {};
    plan();
  };
  const form = h("form", { class: "sheet stack", onchange, onsubmit: (event) => event.preventDefault() },
    h("div", { class: "pair" },
      field("Sheet", h("input", { type: "file", name: "sheet", accept: SHEETS })),
      field("Its pictures", h("input", { type: "file", name: "pictures", multiple: true }))),
    h("p", { class: "muted note" }, "CSV, Excel, JSON or LIDO. New works need their pictures, named as in the sheet or by id. Nothing changes until you apply."),
    h("details", null, h("summary", null, "Options"),
      h("div", { class: "stack" },
        field("Heading of the id column, if it is not found", h("input", { name: "key", autocomplete: "off" })),
        field("Only rows where", h("textarea", { name: "where", rows: 2, placeholder: "Classification=Painting" })),
        h("div", { class: "pair" }, field("Encoding", choice("encoding", ENCODINGS)), field("Dates", choice("dates", DATES))),
        tick("hide_missing", "Hide the works that this source no longer lists"),
        tick("without_pictures", "Add works that have no picture"))));

  await held.load();
  fill(root, h("div", { class: "reading importing" }, heading("Import"),
    h("div", { class: "stack roomy" }, form, result,
      h("section", { class: "stack", "aria-label": "Held back" }, h("h2", null, "Held back"), held.element))));
  return held.load;
}
