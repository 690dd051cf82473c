// What this device remembers. A paired device is the museum's, and passes from hand to hand;
// any other is a visitor's own.

const NAME = "artglance.kiosk.1";

function stored() {
  try {
    return JSON.parse(localStorage.getItem(NAME)) ?? {};
  } catch {
    return {};
  }
}

/** A paired device's key, room, camera and homeLanguage; on a phone, also the visitor's choices. */
export const settings = stored();

export const isKiosk = () => Boolean(settings.key);

export function remember(changes) {
  Object.assign(settings, stored(), changes); // another tab may have written since
  try {
    localStorage.setItem(NAME, JSON.stringify(settings));
  } catch {
    // With storage blocked, the settings last until the page is closed.
  }
}

let passing = {}; // a kiosk never stores its visitor's choices

/** The visitor's choices: language, largeText, and the codes of the works that they `kept`. */
export const visitor = () => (isKiosk() ? passing : settings);
export const prefer = (choices) => (isKiosk() ? Object.assign(passing, choices) : remember(choices));
export const forgetVisitor = () => (passing = {});

export const visitorLanguage = () => visitor().language || settings.homeLanguage || navigator.language;

/** The room to search. A phone has none, as it walks on. */
export const ownRoom = () => (isKiosk() ? settings.room : null);

addEventListener("storage", () => Object.assign(settings, stored()));
