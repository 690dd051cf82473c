// Passing a link on: by QR code from a kiosk, and from a phone in the phone's own way.

import { byId } from "../common/dom.js";
import { write } from "./i18n.js";
import { qrCode } from "./service.js";
import { isKiosk } from "./settings.js";

const [dialog, code, address, status] = ["sharing", "share-code", "share-link", "share-status"].map(byId);

export async function share(title, url) {
  if (!isKiosk() && navigator.share) {
    const settled = await navigator.share({ title, url }).then(() => true, ({ name }) => name === "AbortError");
    if (settled) return;
  }
  code.hidden = true;
  address.value = url;
  byId("share-copy").hidden = isKiosk();
  write(status, null);
  dialog.showModal();
  if (!isKiosk()) return;
  const picture = await qrCode(url).catch(() => null);
  if (address.value !== url) return;
  if (picture) Object.assign(code, { src: picture, hidden: false });
  write(status, picture ? "scanToOpen" : "tryLater");
}

byId("copy").addEventListener("click", () => {
  address.select(); // without https there is no clipboard, and the visitor copies it themselves
  navigator.clipboard?.writeText(address.value).then(() => write(status, "copied"), () => {});
});
