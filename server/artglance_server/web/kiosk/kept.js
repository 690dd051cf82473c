// The works that the visitor has kept, as their codes.

import { isKiosk, prefer, visitor } from "./settings.js";

// More would make the QR code that hands them over too dense to scan.
const MOST_ON_A_KIOSK = 60;

export const keptCodes = () => visitor().kept ?? [];
export const isKept = (code) => keptCodes().includes(code);
export const isFull = () => isKiosk() && keptCodes().length >= MOST_ON_A_KIOSK;

export const keep = (codes) => prefer({ kept: [...new Set([...keptCodes(), ...codes])] });
export const drop = (code) => prefer({ kept: keptCodes().filter((each) => each !== code) });
