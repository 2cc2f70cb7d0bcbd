// Server-sent streams that reconnect for ever. A hidden tab lets go of its
// stream, because a browser allows only six connections to one host.

import { url } from './api.js';

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 5000;

/**
 * Follows a stream. `on` maps a message's name to its handler. `opened` runs at each connection and
 * `lost` at each loss. With `silenceMs`, that long without a message counts as a loss. Returns stop().
 */
export function follow(route, { query, on, opened, lost, silenceMs }) {
  let source, timer;
  let retryMs = FIRST_RETRY_MS;

  function close() {
    clearTimeout(timer);
    source?.close();
  }
  function fail() {
    close();
    timer = setTimeout(connect, retryMs);
    retryMs = Math.min(retryMs * 2, LAST_RETRY_MS);
    lost?.();
    document.dispatchEvent(new Event('connection'));
  }
  function heard() {
    clearTimeout(timer);
    if (silenceMs) timer = setTimeout(fail, silenceMs);
  }
  function connect() {
    close();
    if (document.hidden) return;
    heard();
    source = new EventSource(url(route, query));
    source.onerror = fail;
    source.onopen = () => {
      retryMs = FIRST_RETRY_MS;
      opened?.();
      document.dispatchEvent(new Event('connection'));
    };
    for (const [name, handle] of Object.entries(on)) {
      source.addEventListener(name, (message) => {
        heard();
        handle(JSON.parse(message.data));
      });
    }
  }

  document.addEventListener('visibilitychange', connect);
  connect();
  return () => {
    document.removeEventListener('visibilitychange', connect);
    close();
  };
}

const listeners = new Set();
let stop;

/**
 * Calls event(e) for each stored event, on one stream that the whole page shares. Events are not
 * replayed after a break: load afresh in opened(). preview(e) gets events that are not yet stored. Returns stop().
 */
export function onEvents(listener) {
  const tell = (name) => (value) => listeners.forEach((each) => each[name]?.(value));
  listeners.add(listener);
  stop ??= follow('/events/stream', { on: { message: tell('event'), preview: tell('preview') }, opened: tell('opened') });
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    stop?.();
    stop = undefined;
  };
}

/** Calls load now and then every ms while the tab is visible. A failure waits for the next turn. Returns stop(). */
export function poll(load, ms) {
  let timer;
  let stopped = false;
  async function turn() {
    try {
      if (!document.hidden) await load();
    } catch (error) {
      // The shell's banners tell of the appliance's own trouble.
      if (!error.code) console.error(error);
    }
    if (!stopped) timer = setTimeout(turn, ms);
  }
  turn();
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}

/** Whether the appliance now serves other pages than the one that is loaded. */
export async function upgraded() {
  try {
    const response = await fetch('/static/build', { cache: 'no-store' });
    return response.ok && (await response.text()) !== document.documentElement.dataset.build;
  } catch {
    return false;
  }
}
