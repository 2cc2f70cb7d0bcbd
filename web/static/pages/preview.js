// The kiosk inside the Kiosk page's frame. It draws what that page sends, and follows no shelf.

import { store } from '../lib/store.js';
import { openStage } from './kiosk/stage.js';

export default function (root) {
  let shown;
  const stage = openStage(root, async () => shown.link);
  addEventListener('message', async ({ origin, data }) => {
    if (origin !== location.origin) return;
    shown = data;
    Object.assign(store, data.store);
    stage.play(data.scene);
    await stage.dress(data.look, data.language).catch((error) => console.warn(error));
  });
  parent.postMessage('ready', location.origin);
}
