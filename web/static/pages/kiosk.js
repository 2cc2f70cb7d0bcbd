// The shoppers' screen. Each message is a whole scene, so the page keeps no
// history, and whatever goes wrong it falls back on the attract screen.

import { get } from '../lib/api.js';
import { keyedList, throttle } from '../lib/dom.js';
import { follow, upgraded } from '../lib/live.js';
import { loadDemoPanel, store } from '../lib/store.js';
import { attract } from './kiosk/attract.js';
import { comparison, single, suggestions } from './kiosk/products.js';

// The feed speaks every six seconds at the least.
const SILENCE_MS = 14000;
const TURN_MS = 9000;
const CHECK_MS = 2000;
const ON_SHOW = 4;
const NOTHING = { held: [], suggested: [], featured: [] };

export default function (root) {
  let scene = NOTHING;
  let turn = 0;
  let connected = false;
  const parts = { attract, single, comparison, suggestions };
  const show = keyedList(root, (part) => part.name, (part) => parts[part.name](part));

  function draw() {
    const { held, suggested, featured } = scene;
    if (held.length === 0) return show([{ name: 'attract', shop: store.name, currency: store.currency, offers: onShow(featured, turn) }]);
    show([{ name: held.length === 1 ? 'single' : 'comparison', grid: scene.grid, held }, ...(suggested.length > 0 ? [{ name: 'suggestions', suggested }] : [])]);
  }

  function play(next) {
    scene = next;
    draw();
  }

  const check = throttle(async () => {
    await loadStatus();
    draw();
    if (connected && (await upgraded())) location.reload();
  }, CHECK_MS);

  draw();
  follow('/kiosk/stream', {
    query: { shelf: shelvesAsked() },
    on: { message: play },
    opened() {
      connected = true;
      check();
    },
    lost() {
      connected = false;
      play(NOTHING);
      check();
    },
    silenceMs: SILENCE_MS,
  });
  setInterval(() => {
    turn++;
    draw();
  }, TURN_MS);
  document.addEventListener('visibilitychange', () => {
    play(NOTHING);
    stayAwake();
  });
  stayAwake();
  navigator.serviceWorker?.register('/static/pages/kiosk/worker.js', { scope: '/kiosk' }).catch(() => {});
}

/** /kiosk?shelf=a&shelf=b, or ?shelf=a,b. */
function shelvesAsked() {
  return new URLSearchParams(location.search).getAll('shelf').flatMap((value) => (value.includes(',') ? [value, ...value.split(',')] : value));
}

function onShow(featured, turn) {
  if (featured.length <= ON_SHOW) return featured;
  return Array.from({ length: ON_SHOW }, (_, i) => featured[(turn * ON_SHOW + i) % featured.length]);
}

async function loadStatus() {
  try {
    Object.assign(store, await get('/status'));
    loadDemoPanel();
  } catch (fault) {
    // This screen is no longer paired, and the reload leads to pairing.
    if (fault.status === 401) location.reload();
  }
}

function stayAwake() {
  // Browsers grant this, and service workers, only over HTTPS or on localhost.
  navigator.wakeLock?.request('screen').catch(() => {});
}
