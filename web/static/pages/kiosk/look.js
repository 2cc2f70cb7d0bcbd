// Puts a brand's colours, typeface and words on the page.

import { language as pageLanguage, reword } from '../../lib/i18n.js';
import { mediaURL, own, OWN_LANGUAGES, ownWords } from './media.js';

const RIGHT_TO_LEFT = ['Arab', 'Hebr', 'Thaa', 'Syrc', 'Nkoo', 'Adlm'];
const FONT_FAMILY = 'brand';

let face;

/** Loads what a look needs, and resolves to the function that puts it on. */
export async function loadLook({ brand, palette }, asked) {
  const language = (own(brand.words, asked) || OWN_LANGUAGES.includes(asked) ? asked : brand.language) ?? pageLanguage;
  const [words, font] = await Promise.all([language === pageLanguage ? {} : ownWords(language), loadFont(brand.font)]);
  const chosen = Object.entries(own(brand.words, language) ?? {}).filter(([, text]) => text.trim());
  return () => {
    const root = document.documentElement;
    reword({ ...words, ...Object.fromEntries(chosen) }, language);
    root.lang = language;
    root.dir = RIGHT_TO_LEFT.includes(new Intl.Locale(language).maximize().script) ? 'rtl' : 'ltr';
    root.classList.toggle('painted', Boolean(palette));
    root.classList.toggle('serif', Boolean(brand.serif));
    root.classList.toggle('own-font', Boolean(font));
    for (const name of [...root.style]) root.style.removeProperty(name);
    for (const [name, colour] of Object.entries(palette ?? {})) root.style.setProperty(`--${name}`, colour);
    if (face) document.fonts.delete(face);
    face = font;
    if (font) document.fonts.add(font);
  };
}

/** A font that cannot be read leaves the usual typeface. */
function loadFont(name) {
  return name && new FontFace(FONT_FAMILY, `url(${mediaURL(name)})`, { weight: '1 1000' }).load().catch(() => undefined);
}
