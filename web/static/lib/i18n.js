// The page's words: common.json and the page's own catalogue, put in the page by the server.

const messages = new Map(Object.entries(JSON.parse(document.getElementById('messages').textContent)));

export const language = document.documentElement.lang;

/** The browser's own region where it speaks the page's language, so that dates read as they do locally. */
export const locale = navigator.languages.find((tag) => /^[a-z]{2}-[A-Z]{2}$/.test(tag) && tag.startsWith(language)) ?? language;

export function has(key) {
  return messages.has(key);
}

/** t('items', {count: 3}) fills in {count}. With a count of 1, 'items.one' is used where the language has it. */
export function t(key, values = {}) {
  const text = (values.count === 1 && messages.get(`${key}.one`)) || messages.get(key) || key;
  return text.replace(/\{(\w+)\}/g, (_, name) => (typeof values[name] === 'number' ? values[name].toLocaleString(locale) : (values[name] ?? '')));
}
