// The edits in one painting's form: kept as a draft, and saved without overwriting a colleague's.

import { settle } from "./conflicts.js";
import { draftOf, keepDraft } from "./drafts.js";
import { paintingPath, write } from "./session.js";
import { applied, asPatch, asTyped, difference, flatten } from "./values.js";

const pick = (values, keys) => Object.fromEntries(keys.map((key) => [key, values[key] ?? null]));

export class Editing {
  #fields;
  #discarded = false;
  /** The stored values that the curator's edits were typed over. */
  seen;
  painting;

  constructor(painting, fields) {
    this.#fields = fields;
    this.painting = painting;
    const { seen, edits } = draftOf(painting.work) ?? { seen: flatten(painting), edits: {} };
    this.seen = seen;
    this.follow(painting, edits);
  }

  get edits() {
    return difference(asTyped(this.seen), this.#fields.read());
  }

  get isEdited() {
    return Object.keys(this.edits).length > 0;
  }

  keep() {
    const { edits, painting: { work } } = this;
    const seen = pick(this.seen, ["id", "title", ...Object.keys(edits)]);
    keepDraft(work, !this.#discarded && this.isEdited && { work, seen, edits });
  }

  discard() {
    this.#discarded = true;
    this.keep();
  }

  /** Shows a later state of the painting. An edited field stays, and so does what it was typed over. */
  follow(painting, edits = this.edits) {
    const latest = flatten(painting);
    const shown = applied(asTyped(latest), edits);
    const unsaved = Object.keys(difference(asTyped(latest), shown));
    this.painting = painting;
    this.seen = applied(latest, pick(this.seen, unsaved));
    this.#fields.show(shown);
    this.keep();
  }

  /** Gives {change}, or null if the curator went back from a conflict. What is typed meanwhile stays an edit. */
  async save() {
    const sent = this.#fields.read();
    const { edits, painting } = this;
    const expected = { ...asPatch(pick(this.seen, Object.keys(edits))), work: painting.work };
    try {
      const { reply, change } = await write("PATCH", paintingPath(painting.id), { json: { ...asPatch(edits), expected } });
      this.seen = applied(this.seen, pick(flatten(reply), Object.keys(edits)));
      this.follow(reply, difference(sent, this.#fields.read()));
      return { change };
    } catch (error) {
      if (error.code !== "edit_conflict") throw error;
      return (await this.#settle(error.details.conflicts)) ? this.save() : null;
    }
  }

  async #settle(conflicts) {
    const theirs = Object.fromEntries(conflicts.map(({ path, theirs: value }) => [path.join("/"), value ?? (path.length > 1 ? null : "")]));
    const keys = Object.keys(theirs);
    const chosen = await settle(keys, theirs, pick(this.#fields.read(), keys));
    if (!chosen) return false;
    const values = applied(this.#fields.read(), asTyped(chosen));
    this.seen = applied(this.seen, theirs);
    this.#fields.show(values);
    this.keep();
    return true;
  }
}
