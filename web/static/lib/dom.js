// Builds the DOM from nodes and text. Nothing here parses HTML, so a user's text stays text.

const SVG = 'http://www.w3.org/2000/svg';
const PROPERTIES = new Set(['value', 'checked', 'selected']);

/** h('a.button', {href: '/', onclick}, 'Text', child, [more]). Null, undefined and false are left out. */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split('.');
  return build(document.createElement(tag || 'div'), classes, content);
}

/** Like h, for SVG elements. */
export function svg(selector, ...content) {
  const [tag, ...classes] = selector.split('.');
  return build(document.createElementNS(SVG, tag), classes, content);
}

function build(element, classes, content) {
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  element.classList.add(...classes.filter(Boolean));
  // Children come first, so that a select has its options when it gets its value.
  element.append(...nodes(content));
  for (const [name, value] of Object.entries(attributes)) set(element, name, value);
  return element;
}

function set(element, name, value) {
  if (value === undefined || value === null) return;
  if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
  else if (name === 'class') element.classList.add(...(value || '').split(' ').filter(Boolean));
  // The content security policy forbids the style attribute, but not this.
  else if (name === 'style') Object.entries(value).forEach(([key, text]) => element.style.setProperty(key, text));
  else if (PROPERTIES.has(name)) element[name] = value;
  else if (name.startsWith('aria-')) element.setAttribute(name, value);
  else if (value !== false) element.setAttribute(name, value === true ? '' : value);
}

function nodes(content) {
  return content.flat(Infinity).filter((child) => child !== null && child !== undefined && child !== false && child !== '');
}

/** Replaces an element's children. */
export function fill(element, ...content) {
  element.replaceChildren(...nodes(content));
  return element;
}

/** One of the icons in templates/icons.html. */
export function icon(name) {
  return svg('svg.icon', { 'aria-hidden': true }, svg('use', { href: `#icon-${name}` }));
}

const FOCUSABLE = 'a[href], button, input, select, textarea, summary';

/** Swaps an element for its redrawn self, keeping the keyboard's place. */
export function swap(old, fresh) {
  const place = old.contains(document.activeElement) ? [...old.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement) : null;
  old.replaceWith(fresh);
  if (place !== null) (fresh.querySelectorAll(FOCUSABLE)[place] ?? fresh).focus({ preventScroll: true });
  return fresh;
}

/** Returns show(items), which keeps parent's children in step with a list and redraws only the items that differ. */
export function keyedList(parent, keyOf, draw) {
  let rows = new Map();
  return (items) => {
    const next = new Map(items.map((item) => [keyOf(item), refreshed(rows.get(keyOf(item)), item, draw)]));
    for (const [key, row] of rows) if (!next.has(key)) row.element.remove();
    let cursor = parent.firstChild;
    for (const { element } of next.values()) {
      if (element === cursor) cursor = cursor.nextSibling;
      else parent.insertBefore(element, cursor);
    }
    rows = next;
  };
}

// Items are compared by identity first, so a changed item must be a new object.
function refreshed(row, item, draw) {
  if (row?.item === item) return row;
  const text = JSON.stringify(item);
  if (row?.text === text) return { ...row, item };
  return { item, text, element: row ? swap(row.element, draw(item)) : draw(item) };
}

/** Calls action once the calls have paused, as after typing. */
export function debounce(action, ms = 200) {
  let timer;
  return (...values) => {
    clearTimeout(timer);
    timer = setTimeout(action, ms, ...values);
  };
}

/** Calls action at most once every ms and never twice at once; the last call is never lost. */
export function throttle(action, ms = 1000) {
  let busy = false;
  let wanted = false;
  return async function run() {
    wanted = busy;
    if (busy) return;
    busy = true;
    try {
      await action();
    } finally {
      setTimeout(() => {
        busy = false;
        if (wanted) run();
      }, ms);
    }
  };
}
