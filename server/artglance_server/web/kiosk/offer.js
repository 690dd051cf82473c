// The paintings that are suggested when none is named.

// Suggestions stay put at least this long, so that they do not move under a finger.
const STEADY_MS = { seen: 3000, read: 12_000 };
// What suggestions are headed with, by their reason.
const HEADINGS = { similar: "resembles", to_the_side: "toTheSide" };

const headingOf = (suggestion) => HEADINGS[suggestion?.reason] ?? "oneOfThese";

export class Offer {
  title = null;
  paintings = [];
  #steadyUntil = 0;
  #waiting = null;
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** Replaces the offer at once. */
  set(title = null, paintings = []) {
    clearTimeout(this.#waiting);
    Object.assign(this, { title, paintings });
    this.#steadyUntil = paintings.length && Date.now() + STEADY_MS[title === "fromLabel" ? "read" : "seen"];
    this.#onChange();
  }

  /** Offers those of a reply's suggestions that share a heading with the first, in due course. */
  suggest(suggestions) {
    const title = headingOf(suggestions[0]);
    const paintings = suggestions.filter((each) => headingOf(each) === title).map((each) => each.painting);
    // What is known not to be the work must not go on being offered as if it might be.
    const corrects = title === "resembles" && this.title === "oneOfThese";
    const wait = corrects ? 0 : this.#steadyUntil - Date.now();
    clearTimeout(this.#waiting);
    if (wait > 0) this.#waiting = setTimeout(() => this.set(title, paintings), wait);
    else this.set(title, paintings);
  }

  /** `latest` gives a painting's card as it now is, or nothing if it is gone. */
  update(latest) {
    clearTimeout(this.#waiting);
    this.paintings = this.paintings.map(latest).filter(Boolean);
  }
}
