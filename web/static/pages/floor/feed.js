// The live floor. The server sends everything once and then only what changed,
// so a shelf or task that is as it was stays the same object and is not redrawn.

import { follow } from '../../lib/live.js';
import { setClock } from '../../lib/store.js';
import { showTaskCounts } from '../../lib/ui.js';

const SILENCE_MS = 15000;

/** Calls show(floor, update) after each change. floor has shelves, shelf(id), tasks, counts, total and recent. */
export function watchFloor(show) {
  let shelves = new Map();
  let tasks = new Map();
  const floor = { shelf: (id) => shelves.get(id) };

  function message({ time, ...update }) {
    setClock(time);
    if (Object.keys(update).length === 0) return;
    shelves = merged(shelves, update.shelves, update.order);
    tasks = merged(tasks, update.tasks, update.task_order);
    floor.shelves = [...shelves.values()];
    floor.tasks = [...tasks.values()];
    floor.recent = update.recent ?? floor.recent;
    floor.counts = update.counts ?? floor.counts;
    floor.total = showTaskCounts(floor.counts);
    show(floor, update);
  }

  follow('/floor/stream', { on: { message }, silenceMs: SILENCE_MS });
}

function merged(known, changed = [], order) {
  for (const each of changed) known.set(each.id, each);
  return order ? new Map(order.map((id) => [id, known.get(id)])) : known;
}
