// Knows when what is on the screen has to be fetched again.

import { calls, checkHealth, server } from "./service.js";
import { visitorLanguage } from "./settings.js";

// A work's last day on view ends without a change to the catalogue.
const LONGEST_MS = 60_000;

let fetched = null; // {revision, language, at}

calls.addEventListener("failure", () => (fetched = null));
calls.addEventListener("reply", ({ detail: query }) => {
  if (query?.lang && query.lang !== visitorLanguage()) fetched = null;
});

/** Calls `refresh` after a change to the catalogue or the language, or after a failed call. */
export async function keepFresh(checkEveryMs, refresh) {
  if (!fetched || Date.now() - server.heardAt >= checkEveryMs) await checkHealth();
  const now = { revision: server.revision, language: visitorLanguage(), at: Date.now() };
  const same = fetched?.revision === now.revision && fetched.language === now.language;
  if (same && now.at - fetched.at < LONGEST_MS) return;
  fetched = now;
  await refresh();
}
