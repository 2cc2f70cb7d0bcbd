// Letting new devices into the broker for a while, so that they can be found.

import { del, post } from '../../lib/api.js';
import { h } from '../../lib/dom.js';
import { t } from '../../lib/i18n.js';
import { button } from '../../lib/ui.js';

const ROUTE = '/broker/invitation';

/** Returns {element, show(invitation)}, and calls onchange() after starting or stopping. */
export function invitationRow(onchange) {
  const text = h('p.grow.muted', { role: 'status' });
  const start = button(t('invite.start'), { icon: 'signal', onclick: () => post(ROUTE).then(onchange) });
  const stop = button(t('invite.stop'), { onclick: () => del(ROUTE).then(onchange) });
  const element = h('.row.invitation', { hidden: true }, text, start, stop);
  function show({ needed, seconds_left: left }) {
    const words = left > 0 ? t('invite.open', { count: Math.ceil(left / 60) }) : t('invite.closed');
    if (text.textContent !== words) text.textContent = words;
    element.hidden = !needed;
    start.hidden = left > 0;
    stop.hidden = left === 0;
  }
  return { element, show };
}
