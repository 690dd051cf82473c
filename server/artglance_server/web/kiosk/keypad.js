// Opens a work by the number on its label.

import { button, byId } from "../common/dom.js";
import { write } from "./i18n.js";
import { cardByNumber } from "./service.js";
import { choose } from "./viewing.js";

const [dialog, field, status] = ["keypad", "number", "keypad-status"].map(byId);

export function open() {
  enter("");
  dialog.showModal();
}

function enter(text) {
  field.value = text.replace(/\D/g, "").slice(0, field.maxLength);
  write(status, null);
}

async function submit(event) {
  event.preventDefault();
  const typed = field.value;
  if (!typed) return;
  let painting;
  try {
    painting = await cardByNumber(Number(typed));
  } catch (error) {
    if (error.status !== 422) return write(status, "tryLater");
  }
  if (!dialog.open || field.value !== typed) return;
  if (!painting) {
    enter("");
    return write(status, "noSuchNumber");
  }
  dialog.close();
  choose(painting);
}

const key = (digit) => button(digit, () => enter(field.value + digit));
byId("erase").before(...[..."123456789"].map(key));
byId("erase").after(key("0"));
byId("erase").addEventListener("click", () => enter(field.value.slice(0, -1)));
field.addEventListener("input", () => enter(field.value));
dialog.querySelector("form").addEventListener("submit", submit);
