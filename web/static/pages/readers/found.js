// Devices that are plugged in or publishing, and that are no reader yet.

import { get, post } from '../../lib/api.js';
import { h, keyedList } from '../../lib/dom.js';
import { t } from '../../lib/i18n.js';
import { poll } from '../../lib/live.js';
import { button, disc, toast } from '../../lib/ui.js';
import { addReader } from './editor.js';
import { readerFault } from './parts.js';
import { freeReaderName, profileTitle } from './rig.js';

const REFRESH_MS = 1500;
const MAX_TOPICS = 20;

/** Keeps a list of the found devices, and tells oncount(how many). Returns {element, stop}. */
export function foundDevices(rig, oncount) {
  const element = h('ul.list.found');
  const show = keyedList(element, (found) => found.id, (found) => foundRow(rig, found, actions));
  // By port: 'probing', or the fault of the last probe.
  const probes = new Map();
  let [ports, topics, refused] = [[], [], []];

  function draw() {
    const all = [...ports.filter((port) => !port.reader).map((port) => portView(port, probes.get(port.path))), ...topicViews(topics), ...strangerViews(refused)];
    show(all);
    oncount(all.length);
  }
  async function reload() {
    [{ ports }, { topics, refused_sign_ins: refused }] = await Promise.all([get('/ports'), get('/topics')]);
    [ports, topics, refused] = [ports ?? [], topics ?? [], refused ?? []];
    draw();
  }
  async function probe(port) {
    probes.set(port, 'probing');
    draw();
    const answer = await post('/probe', { port }).finally(() => probes.delete(port));
    if (answer.fault) probes.set(port, answer.fault);
    draw();
    return answer;
  }
  async function adopt(reader) {
    await post('/readers', reader);
    await Promise.all([rig.reload(), reload()]);
    toast(t('reader.added', { name: reader.name }));
  }
  const actions = { probe, adopt };
  return { element, stop: poll(reload, REFRESH_MS) };
}

function portView({ path, url, adapter, profile, baud }, probe) {
  return { id: path, link: 'serial', detail: [adapter, path].filter(Boolean).join(' · '), probe, reader: { url, profile, baud } };
}

// A device with several topics is one device.
function topicViews(topics) {
  const views = new Map();
  for (const { topic, filter, name, profile, status_topic: status, adoptable } of topics) {
    const id = filter || topic;
    if (!views.get(id)?.reader.profile) views.set(id, { id, link: 'broker', detail: id, adoptable, reader: { name, profile, topic: id, status_topic: status } });
  }
  return [...views.values()].slice(0, MAX_TOPICS);
}

// A device that tried to sign in as an existing reader is a fault on that reader's card instead.
function strangerViews(refused) {
  const addresses = new Set(refused.filter(({ code }) => code === 'unknown_device').map(({ address }) => address));
  return [...addresses].slice(0, MAX_TOPICS).map((address) => ({ id: address, link: 'broker', detail: t('found.stranger', { address }), reader: {} }));
}

function foundRow(rig, { id, link, detail, probe, adoptable, reader }, actions) {
  const byHand = () => addReader(rig, reader, link);
  async function addPort() {
    const { url, profile, baud } = reader.profile ? reader : await actions.probe(id);
    if (profile) await actions.adopt({ name: freeReaderName(rig, profile), url, profile, baud });
  }
  const addTopic = () => (adoptable && reader.profile ? actions.adopt(reader) : byHand());
  const probing = probe === 'probing';
  return h('li', disc(link === 'serial' ? 'plug' : 'signal', 'accent'),
    h('.grow', h('strong', reader.profile ? profileTitle(rig, reader.profile) : t(`found.${link}`)), h('p.muted.small', probing ? t('found.probing') : detail)),
    button(t(probing ? 'found.busy' : 'add'), {
      kind: 'primary', 'aria-label': t('found.add', { name: id }), 'aria-busy': probing || null, onclick: link === 'serial' ? addPort : addTopic,
    }),
    probe?.code && readerFault(probe, 'warn', button(t('found.by_hand'), { onclick: byHand })));
}
