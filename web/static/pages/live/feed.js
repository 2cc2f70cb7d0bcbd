// The live shop. The server sends everything once and then only what changed,
// so a shelf or task that is as it was stays the same object and is not redrawn.

import { follow } from '../../lib/live.js';
import { setClock } from '../../lib/store.js';
import { showTaskCounts } from '../../lib/ui.js';

const SILENCE_MS = 15000;

/** Calls show(shop, update) after each change. shop has shelves, shelf(id), tasks, counts, total, recent and connected. */
export function watchShop(show) {
  let shelves = new Map();
  let tasks = new Map();
  const shop = { shelf: (id) => shelves.get(id) };

  function message({ time, ...update }) {
    setClock(time);
    if (Object.keys(update).length === 0) return;
    shelves = merged(shelves, update.shelves, update.order);
    tasks = merged(tasks, update.tasks, update.task_order);
    shop.shelves = [...shelves.values()];
    shop.tasks = [...tasks.values()];
    shop.recent = update.recent ?? shop.recent;
    shop.counts = update.counts ?? shop.counts;
    shop.connected = true;
    shop.total = showTaskCounts(shop.counts);
    show(shop, update);
  }

  function lost() {
    if (!shop.connected) return;
    shop.connected = false;
    show(shop, {});
  }

  follow('/floor/stream', { on: { message }, lost, silenceMs: SILENCE_MS });
}

function merged(known, changed = [], order) {
  for (const each of changed) known.set(each.id, each);
  return order ? new Map(order.map((id) => [id, known.get(id)])) : known;
}
