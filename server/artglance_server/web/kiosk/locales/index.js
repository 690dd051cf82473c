// Each file words the same names; those from `too_dark` to `look_alikes` are the API's hints.

import de from "./de.js";
import en from "./en.js";
import es from "./es.js";
import fr from "./fr.js";
import it from "./it.js";
import nl from "./nl.js";

export const LOCALES = { de, en, es, fr, it, nl };
