// What every layout does: the language and theme choices, and starting the page's own module.

import { fill } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { button, faultNotice } from '../lib/ui.js';

const YEAR_SECONDS = 365 * 24 * 3600;
const DARK_MEDIA = { auto: '(prefers-color-scheme: dark)', light: 'not all', dark: 'all' };

// Cookies, so that the server draws the next page in the right language and colours from its first byte.
function remember(name, value) {
  document.cookie = `${name}=${value}; Path=/; Max-Age=${YEAR_SECONDS}; SameSite=Lax`;
}

export function offerPreferences() {
  document.getElementById('language').addEventListener('change', ({ target }) => {
    remember('shelfd_lang', target.value);
    const address = new URL(location);
    address.searchParams.delete('lang');
    history.replaceState(null, '', address);
    location.reload();
  });
  document.getElementById('theme').addEventListener('change', ({ target }) => {
    remember('shelfd_theme', target.value);
    document.getElementById('dark-theme').media = DARK_MEDIA[target.value];
  });
}

export async function startPage() {
  const root = document.getElementById('page');
  try {
    const page = await import(`../pages/${document.documentElement.dataset.page}.js`);
    await page.default(root);
  } catch (error) {
    fill(root, faultNotice(error, 'bad', button(t('retry'), { onclick: () => location.reload() })));
  }
}
