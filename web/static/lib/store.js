// What the page knows of the appliance and of its user.

/** The last answer of GET /api/v1/status. The shell fills it in before a page starts. */
export const store = { name: '', time_zone: undefined, currency: '', demo: false, warnings: [] };

export const isAdmin = document.documentElement.dataset.role === 'administrator';

/** The name of the account or token that opened the page. */
export const { caller } = document.documentElement.dataset;

let skewMs = 0;

/** Tells the page the appliance's time, which stamps every event and may differ from this device's. */
export function setClock(time) {
  skewMs = new Date(time) - Date.now();
}

/** The appliance's time in milliseconds. */
export function now() {
  return Date.now() + skewMs;
}

let demoPanel;

/** Loads the demo's controls, once, if this is the demo. */
export function loadDemoPanel() {
  if (store.demo) demoPanel ??= import('/demo/panel.js').catch((error) => console.warn(error));
}
