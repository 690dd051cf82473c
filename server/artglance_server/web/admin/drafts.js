// Unsaved edits, kept in the tab's own storage so that they outlive a reload or a revoked key.
// A draft is {work, seen, edits}: a painting's token, some of its flat values, and what was typed over them.

const NAME = "artglance.drafts.1";

export const allDrafts = () => JSON.parse(sessionStorage.getItem(NAME) ?? "[]");

export const draftOf = (work) => allDrafts().find((draft) => draft.work === work);

/** Replaces a painting's draft, or removes it if given none. */
export function keepDraft(work, draft) {
  const others = allDrafts().filter((each) => each.work !== work);
  const drafts = draft ? [...others, draft] : others;
  if (drafts.length) sessionStorage.setItem(NAME, JSON.stringify(drafts));
  else sessionStorage.removeItem(NAME);
}

// Closing the tab empties its storage, and a page cannot tell that from a reload.
addEventListener("beforeunload", (event) => allDrafts().length > 0 && event.preventDefault());
