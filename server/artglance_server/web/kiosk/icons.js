import { icon as commonIcon, svg } from "../common/dom.js";

const ICONS = {
  bookmark: "M6 4h12v16l-6-4.5L6 20z",
  erase: "M9 5h12v14H9l-6-7zM12 9.5l5 5m0-5l-5 5",
  keypad: "M9.5 4l-2 16m9-16l-2 16M4.5 9h16m-17 6h16",
  minus: "M5 12h14",
  next: "M9 5l7 7-7 7",
  plus: "M5 12h14M12 5v14",
  previous: "M15 5l-7 7 7 7",
  share: "M12 15V3M8 7l4-4 4 4M8 11H5v10h14V11h-3",
  speaker: "M3 9h4l5-4v14l-5-4H3zM15.5 9a4 4 0 0 1 0 6M18 6a8 8 0 0 1 0 12",
  stop: "M6 6h12v12H6z",
  type: "M2 19l3.5-9L9 19m-6-2.5h5M11 19l5.5-14L22 19m-9.2-4.5h7.4",
  zoom: "M10.5 4a6.5 6.5 0 1 0 .01 0M15.5 15.5l5 5M7.5 10.5h6m-3-3v6",
};

export const icon = (name) =>
  name in ICONS
    ? svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }))
    : commonIcon(name);
