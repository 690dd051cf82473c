// A text's recording with its transcript, or else a button that reads it aloud. Neither starts by itself.

import { button, fill, h } from "../common/dom.js";
import { icon } from "./icons.js";
import { primary } from "./wording.js";

const speech = globalThis.speechSynthesis;
const recordings = () => [...document.querySelectorAll("audio")];

export const isPlaying = () => Boolean(speech?.speaking) || recordings().some((audio) => !audio.paused);

function silence(except) {
  speech?.cancel();
  for (const audio of recordings()) if (audio !== except) audio.pause();
}

/** `item` is a card or a detail, and `field` its text. */
export function listening({ words, languageOf }, item, field) {
  if (item.audio) return player(item.audio, words);
  return speech && item[field] && reader(item[field], languageOf(item, field), words);
}

function player({ url, transcript, language }, words) {
  const audio = h("audio", {
    src: url,
    controls: true,
    controlslist: "nodownload",
    preload: "metadata",
    "aria-label": words.listen,
    onplay: () => silence(audio),
  });
  return h("div", { class: "player" }, audio,
    transcript && h("details", null,
      h("summary", null, words.transcript),
      h("p", { dir: "auto", lang: language ?? "" }, transcript)));
}

/** A voice that is not local would send the text, and so what the visitor looks at, to its maker. */
function localVoice(language) {
  const voices = speech.getVoices().filter((voice) => voice.localService);
  const wanted = language || navigator.language;
  return voices.find(({ lang }) => lang === wanted) ?? voices.find(({ lang }) => primary(lang) === primary(wanted));
}

function reader(text, language, words) {
  let utterance = null;
  let watch = null;
  const control = button(null, () => (utterance ? speech.cancel() : start()), { class: "reader" });

  function draw() {
    control.hidden = !localVoice(language);
    fill(control, icon(utterance ? "stop" : "speaker"), utterance ? words.stopReading : words.readAloud);
  }

  function start() {
    silence();
    const voice = localVoice(language);
    utterance = Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang, onend: end, onerror: end });
    speech.speak(utterance);
    watch = setInterval(() => control.isConnected || speech.cancel(), 200); // the card has gone
    draw();
  }

  function end() {
    clearInterval(watch);
    utterance = null;
    draw();
  }

  control.addEventListener("voiceschanged", draw);
  draw();
  return control;
}

// Browsers find their voices some time after the page has loaded.
speech?.addEventListener("voiceschanged", () => {
  for (const control of document.querySelectorAll(".reader")) control.dispatchEvent(new Event("voiceschanged"));
});
