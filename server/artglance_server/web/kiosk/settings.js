// What this device remembers: key, room, camera, language, and the language it was paired in.

const NAME = "artglance.kiosk.1";

function stored() {
  try {
    return JSON.parse(localStorage.getItem(NAME)) ?? {};
  } catch {
    return {};
  }
}

export const settings = stored();

export function remember(changes) {
  Object.assign(settings, changes);
  try {
    localStorage.setItem(NAME, JSON.stringify(settings));
  } catch {
    // With storage blocked, the settings last for this visit.
  }
}

export const visitorLanguage = () => settings.language || navigator.language;
