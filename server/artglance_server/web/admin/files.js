// Getting image files from the curator: by a button, or dropped, folders included.

import { button, h } from "../common/dom.js";

const IMAGE_NAME = /\.(jpe?g|jfif|mpo|png|tiff?|webp|avif|hei[cf]|jp[2x]|j2k|bmp|gif)$/i;

const IMAGES = "image/*,.heic,.heif,.jp2,.j2k,.tif,.tiff";
export const VIDEOS = "video/mp4,video/quicktime,video/webm,.mp4,.m4v,.mov,.webm,.avi";

export function fileButton(label, onFiles, { multiple = true, accept = IMAGES, ...attributes } = {}) {
  const input = h("input", {
    type: "file",
    accept,
    multiple,
    hidden: true,
    onchange: () => {
      if (input.files.length) onFiles([...input.files]);
      input.value = "";
    },
  });
  return [button(label, () => input.click(), attributes), input];
}

const folders = new WeakMap();

/** Where a file lay within what was dropped, such as "East/scans". Undefined for a loose file. */
export const folderOf = (file) => folders.get(file);

/** The files under a dropped entry. Inside a folder, anything but images is passed over. */
async function filesUnder(entry, folder) {
  if (entry.isFile) {
    const file = await new Promise((...settle) => entry.file(...settle));
    folders.set(file, folder);
    return [file];
  }
  const reader = entry.createReader();
  const files = [];
  for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    const wanted = batch.filter((e) => !e.name.startsWith(".") && (e.isDirectory || IMAGE_NAME.test(e.name)));
    for (const child of wanted) files.push(...(await filesUnder(child, folder ? `${folder}/${entry.name}` : entry.name)));
  }
  return files;
}

export function acceptDrops(zone, onFiles) {
  zone.addEventListener("dragover", (event) => {
    zone.classList.toggle("dropping", event.dataTransfer.types.includes("Files"));
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("dropping"));
  zone.addEventListener("drop", async ({ dataTransfer }) => {
    zone.classList.remove("dropping");
    const found = [...dataTransfer.items].filter(({ kind }) => kind === "file").map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry ? filesUnder(entry) : item.getAsFile();
    });
    if (found.length) onFiles((await Promise.all(found)).flat());
  });
  return zone;
}

// A file dropped beside a zone must not replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
