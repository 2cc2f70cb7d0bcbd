// Pages through a list whose route takes `after` and `limit`.

import { h } from '../../lib/dom.js';
import { t } from '../../lib/i18n.js';
import { button } from '../../lib/ui.js';

const PAGE_SIZE = 50;

export function pager(reload) {
  let places = [];
  let following;
  const turn = (to) => async () => {
    places = to();
    await reload();
    scrollTo({ top: 0 });
  };
  const back = button(t('pager.back'), { icon: 'left', iconOnly: true, onclick: turn(() => places.slice(0, -1)) });
  const onward = button(t('pager.onward'), { icon: 'right', iconOnly: true, onclick: turn(() => [...places, following]) });
  const place = h('span.muted');
  const element = h('nav.row.pager', { hidden: true, 'aria-label': t('pager') }, back, place, onward);
  return {
    element,
    // One row more than is shown tells whether another page follows.
    query: () => ({ after: places.at(-1), limit: PAGE_SIZE + 1 }),
    reset: () => (places = []),
    /** Gives the rows to show, or null after stepping back from a page that has emptied. next ends a page of large rows. */
    take(rows, placeOf, next) {
      if (rows.length === 0 && places.pop()) return null;
      following = rows.length > PAGE_SIZE ? placeOf(rows[PAGE_SIZE - 1]) : next;
      back.disabled = places.length === 0;
      onward.disabled = !following;
      element.hidden = back.disabled && onward.disabled;
      place.textContent = t('pager.place', { page: places.length + 1 });
      return rows.slice(0, PAGE_SIZE);
    },
  };
}
