// One shelf on the dashboard.

import { h, icon } from '../../lib/dom.js';
import { number } from '../../lib/format.js';
import { t } from '../../lib/i18n.js';
import { picture, productName } from '../../lib/product.js';
import { badge } from '../../lib/ui.js';

const MAX_TILES = 8;

export function needsRefill({ plan, quantity, in_hand: inHand = 0 }) {
  return Boolean(plan) && quantity + inHand < (plan.refill_below || plan.quantity);
}

export function isStray(shelf, line) {
  return shelf.has_plan && !line.plan && line.quantity > 0 && Boolean(line.product.key);
}

export function shelfCard(shelf, open) {
  const shown = shelf.stock.length > MAX_TILES ? shelf.stock.slice(0, MAX_TILES - 1) : shelf.stock;
  const hidden = shelf.stock.length - shown.length;
  return h('article.card.shelf', { class: !shelf.known && 'unknown', 'data-shelf': shelf.id },
    h('header',
      h('h2.grow', h('button.truncate', { type: 'button', onclick: () => open(shelf.id) }, shelf.name)),
      shelf.known ? h('span.muted.number', t('item_count', { count: shelf.quantity })) : badge(t('shelf.unknown'), 'warn', 'unknown'),
      icon('right')),
    shown.length > 0
      ? h('ul.tiles', shown.map((line) => tile(shelf, line)), hidden > 0 && h('li.tile', h('span.picture.placeholder.neutral.more', `+${hidden}`)))
      : h('p.muted.bare-shelf', shelf.known && !shelf.uncalibrated && t('shelf.empty')),
    h('footer.row', shelf.known ? badges(shelf) : h('span.muted.small', t('shelf.unknown.short'))));
}

function tile(shelf, line) {
  const short = shelf.known && needsRefill(line);
  const tone = short ? (line.quantity === 0 ? 'bad' : 'warn') : shelf.known && isStray(shelf, line) && 'info';
  const held = shelf.known && line.in_hand > 0;
  const count = shelf.known ? [number(line.quantity), short && `/${line.plan.quantity}`] : '?';
  return h('li.tile', { class: held && 'held', title: productName(line.product) },
    picture(line.product),
    h('span.count', { class: tone && `flagged ${tone}` }, count),
    held && h('span.hand', { role: 'img', 'aria-label': t('in_hand.count', { count: line.in_hand }) }, icon('hand')),
    h('span.name', productName(line.product)));
}

function badges(shelf) {
  const refills = shelf.stock.filter(needsRefill).length;
  const strays = shelf.stock.filter((line) => isStray(shelf, line)).length;
  const all = [
    shelf.restocking && badge(t('shelf.restocking'), 'info', 'box'),
    shelf.uncalibrated && badge(t('shelf.uncalibrated'), 'warn'),
    refills > 0 && badge(t('shelf.refills', { count: refills }), 'warn'),
    strays > 0 && badge(t('shelf.strays', { count: strays }), 'info'),
    shelf.poor_coverage > 0 && badge(t('shelf.weak', { count: shelf.poor_coverage }), 'neutral', 'signal'),
  ].filter(Boolean);
  if (all.length > 0) return all;
  return shelf.has_plan ? badge(t('shelf.as_planned'), 'good', 'check') : h('span.muted.small', t('shelf.no_plan'));
}
