// What the kiosk and the page that brands it both know of a brand.

import { path, url } from '../../lib/api.js';

export const OWN_LANGUAGES = ['en', 'ja'];

export const mediaURL = (name) => url(path`/brand/media/${name}`);

export const isVideo = (name) => /\.(mp4|webm)$/.test(name);

/** The key of a product's gallery. */
export const styleOf = (product) => product.style || product.name;

/** An entry of an object whose keys are users' text. */
export const own = (object, key) => (Object.hasOwn(object ?? {}, key) ? object[key] : undefined);

/** The kiosk's own phrases: in Japanese for Japanese, and else in English. */
export async function ownWords(language) {
  const response = await fetch(`/static/words/${language.split('-')[0] === 'ja' ? 'ja' : 'en'}/kiosk.json`);
  return response.json();
}
