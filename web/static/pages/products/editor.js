// Adds or edits one product.

import { del, path, post, put } from '../../lib/api.js';
import { fill, h } from '../../lib/dom.js';
import { checkbox, confirm, dialog, field } from '../../lib/forms.js';
import { t } from '../../lib/i18n.js';
import { barcode, picture, productName } from '../../lib/product.js';
import { store } from '../../lib/store.js';
import { button, toast } from '../../lib/ui.js';

const PREVIEW_PIXELS = 256;

/** A product with no id is new. onchange(product) follows a save or a removal. */
export function editProduct(product, onchange) {
  let { id } = product;
  const photo = pictureEditor(product);
  const details = detailsEditor(product.attributes);
  // Left empty, it goes on following the store's.
  const ownCurrency = product.currency === store.currency ? '' : product.currency;
  const text = (name, attributes) => field(t(`field.${name}`), h('input', { name, value: product[name] ?? '', autocomplete: 'off', ...attributes }));

  async function onsubmit({ inactive, ...values }) {
    const body = { ...values, inactive: Boolean(inactive), attributes: details.values() };
    const saved = await (id ? put(path`/products/${id}`, body) : post('/products', body));
    // Should the picture be refused, the next try must not add the product again.
    id = saved.id;
    await photo.save(id);
    toast(t('saved'));
    await onchange(saved);
  }
  async function remove() {
    if (!(await confirm({ title: t('product.remove', { name: productName(product) }), text: t('product.remove.text'), submit: t('remove') }))) return;
    await del(path`/products/${id}`);
    opened.close();
    await onchange();
  }

  const opened = dialog({ title: id ? t('product.edit') : t('product.add'), onsubmit, actions: id && button(t('remove'), { kind: 'danger', onclick: remove }) },
    text('name'), photo.element,
    h('.pairs',
      text('gtin', { value: barcode(product.gtin), inputmode: 'numeric' }), text('sku'),
      text('price', { inputmode: 'decimal' }), text('sale_price', { inputmode: 'decimal' }),
      text('brand'), text('category'),
      text('variant', { placeholder: t('product.variant.example') }), text('currency', { value: ownCurrency, placeholder: store.currency, maxlength: 3 })),
    field(t('field.description'), h('textarea', { name: 'description', rows: 2, value: product.description ?? '' })),
    h('details', h('summary', t('product.more')), h('.stack', details.element,
      field(t('field.picture'), h('input', { name: 'picture_url', type: 'url', value: product.picture_url ?? '' }), t('product.picture_url.hint')))),
    checkbox(t('product.inactive'), { name: 'inactive', checked: Boolean(product.inactive) }));
}

function pictureEditor(product) {
  // The chosen file; null to remove the picture; undefined to leave it.
  let chosen;
  const frame = h('div', picture(product));
  const caption = h('p.muted.small.truncate');
  const input = h('input', { type: 'file', accept: 'image/*', hidden: true, onchange: () => input.files[0] && choose(input.files[0]) });
  const chooser = button(t('picture.choose'), { icon: 'picture', onclick: () => input.click() });
  const remover = button(t('picture.remove'), { kind: 'quiet', icon: 'trash', iconOnly: true, hidden: !product.picture, onclick: () => choose(null) });

  async function choose(file) {
    chosen = file;
    caption.textContent = file?.name ?? '';
    remover.hidden = !file;
    if (!file) input.value = '';
    chooser.focus();
    fill(frame, (file && (await thumbnail(file))) ?? picture({ name: product.name }));
  }
  return {
    element: h('.picture-editor', frame, h('.grow.stack.tight', h('.row', chooser, remover, input), caption)),
    async save(id) {
      if (chosen) await put(path`/products/${id}/picture`, chosen);
      else if (chosen === null) await del(path`/products/${id}/picture`);
    },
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

function detailsEditor(attributes = {}) {
  const rows = h('.stack.tight', Object.entries(attributes).map(row));
  function row([name, value]) {
    function remove() {
      element.remove();
      adder.focus();
    }
    const element = h('.detail-row',
      h('input', { value: name, 'aria-label': t('detail.name'), placeholder: t('detail.name.example') }),
      h('textarea', { value, rows: 1, 'aria-label': t('detail.value'), placeholder: t('detail.value.example') }),
      button(t('detail.remove'), { kind: 'quiet', icon: 'close', iconOnly: true, onclick: remove }));
    return element;
  }
  const adder = button(t('detail.add'), { icon: 'plus', onclick: () => rows.appendChild(row(['', ''])).firstChild.focus() });
  return {
    element: h('.stack.tight', rows, h('.row', adder)),
    values: () => Object.fromEntries([...rows.children].map(({ children: [name, value] }) => [name.value.trim(), value.value]).filter(([name]) => name)),
  };
}
