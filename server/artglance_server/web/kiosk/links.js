// Links to a work or to a visit. What follows the # is never sent to a server.

import { takeFragment } from "../common/dom.js";
import { isKiosk } from "./settings.js";

const CODE = /^[\w-]{1,32}$/;

export const workLink = (code) => `${location.origin}/#work=${code}`;
export const visitLink = (codes) => `${location.origin}/#visit=${codes.join(".")}`;

export const codesIn = (text) => text.split(".").filter((code) => CODE.test(code));

/** The settings in the address. A phone keeps a work's there, for a reload or a bookmark. */
export function takeLink() {
  const link = takeFragment();
  const [code] = codesIn(link?.work ?? "");
  if (code && !isKiosk()) history.replaceState(null, "", workLink(code));
  return link;
}

export const leaveLink = () => location.hash && history.replaceState(null, "", location.pathname);
