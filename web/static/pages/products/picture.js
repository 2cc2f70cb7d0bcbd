// The picture in a product's editor. Nothing is changed until the product is saved.

import { del, path, post, put } from '../../lib/api.js';
import { fill, h } from '../../lib/dom.js';
import { t } from '../../lib/i18n.js';
import { picture } from '../../lib/product.js';
import { button } from '../../lib/ui.js';

const PREVIEW_PIXELS = 256;

export function pictureEditor(product, onremove) {
  // The chosen file; null to remove the picture; undefined to leave it.
  let chosen;
  const frame = h('div');
  const caption = h('p.muted.small.truncate');
  const input = h('input', { type: 'file', accept: 'image/*', hidden: true, onchange: () => input.files[0] && choose(input.files[0]) });
  const chooser = button(t('picture.choose'), { icon: 'picture', onclick: () => input.click() });
  const remover = button(t('picture.remove'), { kind: 'quiet', icon: 'trash', iconOnly: true, onclick: remove });

  /** Drops what was chosen, and shows a product's own picture. */
  function show(shown) {
    chosen = undefined;
    input.value = '';
    caption.textContent = '';
    remover.hidden = !shown.picture;
    fill(frame, picture(shown));
  }
  async function choose(file) {
    chosen = file;
    caption.textContent = file.name;
    remover.hidden = false;
    chooser.focus();
    fill(frame, (await thumbnail(file)) ?? picture({ name: product.name }));
  }
  function remove() {
    show({ name: product.name });
    chosen = null;
    chooser.focus();
    onremove();
  }
  /** Has the chosen file checked and shrunk. Gives the function that stores it, once the product has been saved. */
  async function prepare() {
    if (!chosen) return (saved, before) => chosen === null && saved.picture === before.picture && del(path`/products/${saved.id}/picture`);
    const { data } = await post('/catalog/pictures/prepare', chosen);
    const prepared = new Blob([Uint8Array.from(atob(data), (character) => character.charCodeAt(0))]);
    return (saved) => put(path`/products/${saved.id}/picture`, prepared);
  }

  show(product);
  return {
    element: h('.picture-editor', frame, h('.grow.stack.tight', h('.row', chooser, remover, input), caption)),
    changed: () => chosen !== undefined,
    show,
    prepare,
  };
}

// Drawn on a canvas, since the content security policy lets no image load from a file.
async function thumbnail(file) {
  try {
    const bitmap = await createImageBitmap(file, { resizeWidth: PREVIEW_PIXELS, resizeQuality: 'high' });
    const canvas = h('canvas', { width: bitmap.width, height: bitmap.height });
    canvas.getContext('2d').drawImage(bitmap, 0, 0);
    return h('span.picture', canvas);
  } catch {
    return null;
  }
}
