// Sends a count's scans in order. They wait in the browser through a gap in the Wi-Fi, and through a reload.

import { post } from '../../lib/api.js';

const RETRY_MS = 2000;

const newID = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** Returns {add(batch), waiting()}. The callbacks get the batch with its answer or its fault; onstall gets nothing. */
export function outbox(count, { ontaken, onrefused, onstall }) {
  // An id alone could be another count's after a restore.
  const key = `shelfd.count.${count.id}.${count.started}`;
  const read = () => JSON.parse(localStorage.getItem(key) ?? '[]');
  const write = (batches) => (batches.length > 0 ? localStorage.setItem(key, JSON.stringify(batches)) : localStorage.removeItem(key));
  const drop = (batch) => write(read().filter((each) => each.id !== batch.id));
  let sending = false;

  async function send(batch) {
    try {
      const taken = await post(`/counts/${count.id}/batches`, batch);
      drop(batch);
      ontaken(batch, taken);
    } catch (fault) {
      if ([0, 401, 429].includes(fault.status) || fault.status >= 500) {
        onstall();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        return;
      }
      drop(batch);
      onrefused(batch, fault);
    }
  }
  async function drain() {
    if (sending) return;
    sending = true;
    for (let [next] = read(); next; [next] = read()) await send(next);
    sending = false;
  }
  drain();
  return {
    add(batch) {
      write([...read(), { id: newID(), ...batch }]);
      drain();
    },
    waiting: () => read().length,
  };
}
