// Choosing a recording in a form. It is uploaded at once, and in use once the form is saved.

import { button, h } from "../common/dom.js";
import { fileButton } from "./files.js";
import { call } from "./session.js";

const urls = new Map();

/** Notes where a painting's recordings can be heard. */
export const learnRecordings = ({ recording_urls }) => Object.entries(recording_urls).forEach((pair) => urls.set(...pair));

/** Holds the recording's name in a hidden control called `name`. Send that a "change" after setting it. */
export function recordingField(name, label, paintingId, value = "") {
  const player = h("audio", { controls: true, preload: "metadata", "aria-label": label });
  const state = h("span", { class: "muted note", role: "status" });
  const problem = h("p", { class: "problem note", role: "alert" });
  const control = h("input", { type: "hidden", name, value, onchange: draw });

  function draw() {
    const url = urls.get(control.value);
    if (url) player.src = url;
    else player.pause();
    player.hidden = !url;
    remove.hidden = !control.value;
    choose.textContent = control.value ? "Replace" : "Add a recording";
    state.textContent = control.value ? "" : "MP3, M4A or Ogg";
  }

  function set(chosen) {
    control.value = chosen;
    draw();
    choose.focus();
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }

  async function upload([file]) {
    problem.textContent = "";
    state.textContent = `Sending ${file.name}…`;
    control.dataset.sending = file.name;
    try {
      const reply = await call("POST", "/recordings", { query: { painting_id: paintingId() }, body: file });
      urls.set(reply.name, reply.url);
      set(reply.name);
    } catch (error) {
      problem.textContent = `${file.name} was not added. ${error.message}`;
      draw();
    } finally {
      delete control.dataset.sending;
    }
  }

  const [choose, input] = fileButton("", upload, { multiple: false, accept: ".mp3,.m4a,.ogg,.oga,.opus" });
  const remove = button("Remove", () => set(""), { class: "link", "aria-label": `Remove ${label.toLowerCase()}` });
  draw();
  return h("div", { class: "labelled recording wide", role: "group", "aria-label": label },
    h("span", { class: "muted note" }, label), control,
    h("div", { class: "row" }, player, choose, input, remove, state), problem);
}

/** Saving now would leave out a recording that is on its way. */
export function requireSent(form) {
  const waiting = form.querySelector("[data-sending]");
  if (waiting) throw new Error(`${waiting.dataset.sending} is still being sent. Save once it has arrived.`);
}
