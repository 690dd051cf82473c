// Which paintings the grid lists for a search and its filters, and which of them are near misses.

import { call } from "./session.js";
import { fold } from "./widgets.js";

export const PAGE = 60;
const LARGEST_PAGE = 500;
const IDS_IN_A_URL = 100;

const Fit = { ID: 0, WORDS: 1, LETTERS: 2, SPELLING: 3 };

const list = (query) => call("GET", "/paintings", { query });
const wordsOf = (text) => fold(text).split(/[^\p{L}\p{N}]+/u).filter(Boolean);

/** How well a painting that holds the letters of `q` fits it. "Monet" is also in "Simonetta". */
function fitOf({ id, title, artist }, q) {
  if (fold(id) === fold(q)) return Fit.ID;
  const words = wordsOf(`${id} ${title} ${artist}`);
  return wordsOf(q).every((word) => words.includes(word)) ? Fit.WORDS : Fit.LETTERS;
}

/** Those of `ids` that pass the filters. */
export async function among(ids, filters) {
  const found = [];
  for (let start = 0; start < ids.length; start += IDS_IN_A_URL) {
    found.push(...(await list({ ...filters, id: ids.slice(start, start + IDS_IN_A_URL), limit: IDS_IN_A_URL })).items);
  }
  return found;
}

/**
 * One page: {items, total, isNear(painting)}. Whatever fits the search less well than the best
 * painting does is a near miss, and comes later. Misspellings fill what room is left.
 */
export async function fetchPage(filters, offset) {
  const { q } = filters;
  const [page, ranked] = await Promise.all([
    list({ ...filters, offset, limit: PAGE }),
    q && call("GET", "/search", { query: { q, all: true, room: filters.room, limit: PAGE } }),
  ]);
  if (!q) return { ...page, isNear: () => false };
  const ids = ranked.items.map(({ id }) => id).filter((id) => !page.items.some((painting) => painting.id === id));
  const alone = page.total < PAGE;
  // With several pages, the best painting may be on another.
  const others = await among(ids, alone ? { ...filters, q: null } : filters);
  const misspelt = alone ? others.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id)).slice(0, PAGE - page.total) : [];
  const fit = (painting) => (misspelt.includes(painting) ? Fit.SPELLING : fitOf(painting, q));
  const best = Math.min(Fit.LETTERS, ...[...page.items, ...(alone ? [] : others)].map(fit));
  const items = [...page.items, ...misspelt].sort((a, b) => fit(a) - fit(b));
  return { items, total: page.total + misspelt.length, isNear: (painting) => fit(painting) > best };
}

/** What "Select all" selects, from every page. */
export async function everyFit(page, filters) {
  const all = page.total === page.items.length ? page.items : [];
  for (let offset = all.length; offset < page.total; offset += LARGEST_PAGE) {
    all.push(...(await list({ ...filters, sort: "id", offset, limit: LARGEST_PAGE })).items);
  }
  return all.filter((painting) => !page.isNear(painting)).map(({ id }) => id);
}
