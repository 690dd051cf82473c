// Elements are built from nodes and never from markup, so the catalogue's text stays text.

export const byId = (id) => document.getElementById(id);

const isShown = (child) => child || child === 0;

/** Replaces an element's children, leaving out the blank ones. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

export const h = (tag, attributes, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (label, onclick, attributes) =>
  h("button", { type: "button", onclick, ...attributes }, label);

export const option = (value, label, chosen) =>
  h("option", { value, selected: value === chosen }, label);

const ICONS = {
  camera: "M3 8h4l2-3h6l2 3h4v11H3zM12 9.5a3.5 3.5 0 1 0 .01 0",
  close: "M6 6l12 12M18 6L6 18",
  grid: "M4 4h6v8H4zM14 4h6v5h-6zM4 16h6v4H4zM14 13h6v7h-6z",
  picture: "M3 5h18v14H3zM3 16l5-5 5 5 3-3 5 5M16 9h.01",
  left: "M4 4v5h5M4.5 9a8 8 0 1 1-.3 5",
  right: "M20 4v5h-5M19.5 9a8 8 0 1 0 .3 5",
  switch: "M4 10a8 8 0 0 1 15-2m0-4v4h-4M20 14a8 8 0 0 1-15 2m0 4v-4h4",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }));

/** A small picture that its caption describes, or an empty mount where rights forbid one. */
export const thumbnail = (url) =>
  h("span", { class: "mount" },
    url ? h("img", { src: url, alt: "", loading: "lazy", draggable: "false" }) : icon("picture"));

/** A link to a web address. Anything else, such as `javascript:`, gives nothing. */
export const webLink = (address, label) =>
  /^(https?:\/\/|www\.)/i.test(address ?? "") &&
  h("a", { href: address.replace(/^www\./i, "https://$&"), target: "_blank", rel: "noopener noreferrer" }, label);

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function debounced(action, ms) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, ms);
  };
}

/** Returns the settings in a link's fragment and takes them out of the address bar. */
export function takeFragment() {
  if (location.hash.startsWith("#/") || !location.hash.includes("=")) return null;
  const settings = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  history.replaceState(null, "", location.pathname);
  return settings;
}

export function languageName(code, inLanguage = code) {
  try {
    const name = new Intl.DisplayNames(inLanguage, { type: "language" }).of(code);
    return name[0].toLocaleUpperCase(inLanguage) + name.slice(1);
  } catch {
    return code;
  }
}
