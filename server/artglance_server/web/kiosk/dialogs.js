// Makes the browser's Back close an open dialog, rather than leave the page.

export const openDialog = () => document.querySelector("dialog[open]");

export const closeDialogs = () => document.querySelectorAll("dialog[open]").forEach((dialog) => dialog.close());

let entry = "none"; // our entry in the history: "none", "added" or "leaving"

function followDialogs() {
  if (entry === "none" && openDialog()) {
    entry = "added";
    history.pushState(null, "");
  } else if (entry === "added" && !openDialog()) {
    entry = "leaving";
    history.back();
  }
}

new MutationObserver(followDialogs).observe(document.body, {
  subtree: true,
  childList: true,
  attributeFilter: ["open"],
});

addEventListener("popstate", () => {
  if (entry === "added") closeDialogs();
  entry = "none";
  followDialogs();
});
