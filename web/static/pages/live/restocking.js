// Restocking mode, which keeps staff's own handling out of the figures.

import { put } from '../../lib/api.js';
import { h, keyedList } from '../../lib/dom.js';
import { timeOfDay } from '../../lib/format.js';
import { dialog, field, select } from '../../lib/forms.js';
import { t } from '../../lib/i18n.js';
import { button, notice, pageActions } from '../../lib/ui.js';

const MINUTES = [15, 30, 60, 120];

export function endRestocking(shelf) {
  return put('/restocking', { shelf, minutes: 0 });
}

export function askRestocking(shelves, chosen = '') {
  const places = [{ value: '', label: t('restock.everywhere') }, ...shelves.map(({ id, name }) => ({ value: id, label: name }))];
  dialog({
    title: t('restock.start'),
    submit: t('restock.confirm'),
    onsubmit: ({ shelf, minutes }) => put('/restocking', { shelf, minutes: Number(minutes) }),
  },
  h('p.muted', t('restock.about')),
  field(t('restock.where'), select(places, { name: 'shelf', value: chosen })),
  field(t('restock.length'), select(MINUTES.map((count) => ({ value: count, label: t('restock.minutes', { count }) })), { name: 'minutes', value: 30 })));
}

/** Puts the button in the page's head. Returns the notice that shows while the mode is on, and show(shelves). */
export function restockingControl() {
  let all = [];
  const element = h('div', { hidden: true });
  const start = button(t('restock.start'), { icon: 'box', hidden: true, onclick: () => askRestocking(all) });
  const showNotice = keyedList(element, () => 'notice', ({ where, until }) =>
    notice('info', t('restock.on', { where }), t('restock.until', { time: timeOfDay(until) }), button(t('restock.end'), { onclick: () => endRestocking('') })));
  pageActions(start);

  function show(shelves) {
    const on = shelves.filter((shelf) => shelf.restocking);
    all = shelves;
    start.hidden = on.length === shelves.length;
    element.hidden = on.length === 0;
    showNotice(on.length === 0 ? [] : [{ where: describe(on, shelves), until: on.map((shelf) => shelf.restocking_until).sort().pop() }]);
  }
  return { element, show };
}

function describe(some, all) {
  if (some.length === all.length) return t('restock.everywhere');
  return some.length > 3 ? t('shelf_count', { count: some.length }) : some.map((shelf) => shelf.name).join(', ');
}
