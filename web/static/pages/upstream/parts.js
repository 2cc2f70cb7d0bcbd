// What destinations and sources have in common.

import { fill, h } from '../../lib/dom.js';
import { declaredBadge, editButton, removeButton } from '../../lib/entry.js';
import { field } from '../../lib/forms.js';
import { t } from '../../lib/i18n.js';
import { badge, disc, faultNotice, spinner } from '../../lib/ui.js';
import { deleteEntry } from '../manage/entries.js';

const LINKS = { https: 'http', mqtts: 'mqtt', postgresql: 'postgres', mariadb: 'mysql' };
const EXAMPLES = {
  http: 'https://hq.example/events',
  mqtt: 'mqtts://user:pass@host',
  postgres: 'postgres://user:pass@host/db',
  mysql: 'mysql://user:pass@host/db',
};

export const schemeOf = (address) => address.trim().match(/^(\w+):\/\//)?.[1].toLowerCase() ?? '';
export const linkOf = (address) => LINKS[schemeOf(address)] ?? schemeOf(address);
export const isDatabase = (address) => ['postgres', 'mysql'].includes(linkOf(address));
export const listOf = (text = '') => text.split(/[,\n、]/).map((each) => each.trim()).filter(Boolean);

export function cardHead(list, { settings: { name, url }, declared }, { state, tone, edit, reload }) {
  return h('header.entry-head', disc(isDatabase(url) ? 'database' : 'globe', tone),
    h('.grow', h('.row', h('h3', name), badge(state, tone), declared && declaredBadge()), h('p.muted.small.truncate', { title: url }, url)),
    !declared && h('.entry-tools', editButton(name, edit), removeButton(name, t(`${list}.remove.text`), () => deleteEntry(list, name).then(reload))));
}

/** Returns input(name, attributes): a labelled field for one of the settings. */
export function inputsFor(settings) {
  return (name, attributes = {}, hint = undefined) => field(t(`setting.${name}`),
    h('input', { name, value: [settings[name] ?? []].flat().join(', '), autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false', ...attributes }), hint);
}

export const SECRET = { type: 'password', autocomplete: 'new-password' };

/** The address, with an example of each kind. `parts` pairs a test of the address with the fields that apply when it holds. */
export function addressField(settings, links, parts, examples = {}) {
  const samples = links.map((link) => h('span.example', h('span', t(`link.${link}`)), h('code', examples[link] ?? EXAMPLES[link])));
  const control = inputsFor(settings)('url', { required: true, inputmode: 'url', oninput: (event) => follow(event.target.value) }, samples);
  function follow(address) {
    links.forEach((link, i) => (samples[i].hidden = links.includes(linkOf(address)) && link !== linkOf(address)));
    for (const [applies, fieldset] of parts) fieldset.hidden = fieldset.disabled = !applies(address);
  }
  follow(settings.url ?? '');
  return control;
}

/** A form's values, without the empty ones. */
export function filledValues(form) {
  const values = Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ''));
  values.url = values.url.trim();
  return values;
}

/** Shows a test's progress in slot, and then what it returns. */
export async function showTest(slot, test) {
  // A verdict holds only for the settings that were tried.
  slot.closest('form').addEventListener('input', () => fill(slot), { once: true });
  fill(slot, spinner()).scrollIntoView({ block: 'nearest' });
  fill(slot, await test().catch((fault) => faultNotice(fault))).scrollIntoView({ block: 'nearest' });
}
