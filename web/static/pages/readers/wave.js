// Finds the antenna that a tag is waved at, and puts it on a shelf.

import { get } from '../../lib/api.js';
import { fill, h } from '../../lib/dom.js';
import { dialog } from '../../lib/forms.js';
import { t } from '../../lib/i18n.js';
import { poll } from '../../lib/live.js';
import { now, setClock } from '../../lib/store.js';
import { button, empty, notice } from '../../lib/ui.js';
import { sightingsOf } from './live.js';
import { strength } from './parts.js';
import { antennaLabel, isDeclared, profileOf, readerSetting, shelfAt, shelfName } from './rig.js';
import { editShelf, shelfChoice } from './shelves.js';
import { waveWatch } from './waving.js';

const LISTEN_MS = 300;

export function beacon(icon, title, text) {
  return h('.beacon', empty({ icon, title, text }));
}

async function everySighting(rig) {
  const views = await Promise.all(rig.readers.map(async ({ name, profile }) => {
    const repeats = (readerSetting(rig, name)?.reports ?? profileOf(rig, profile)?.reports) === 'continuous';
    // A reader that cannot run has no live view.
    const sightings = await sightingsOf(name).catch((fault) => (fault.status === 404 ? [] : Promise.reject(fault)));
    return sightings.map((sighting) => ({ ...sighting, at: `${name}/${sighting.antenna}`, repeats }));
  }));
  return views.flat();
}

export async function mapByWaving(rig) {
  setClock((await get('/system')).clock.time);
  const hear = waveWatch();
  const prompts = { ready: beacon('signal', t('wave.ready'), t('wave.ready.text')), now: beacon('hand', t('wave.now'), t('wave.now.text')) };
  const prompt = h('div', { role: 'status' }, prompts.ready);
  const stop = poll(async () => {
    const { learning, found } = hear(await everySighting(rig), now());
    if (!learning && !prompts.now.isConnected) fill(prompt, prompts.now);
    if (!found || !element.open) return;
    element.close();
    offerShelf(rig, found);
  }, LISTEN_MS);
  function byHand() {
    element.close();
    editShelf(rig);
  }
  const element = dialog({ title: t('wave.title'), onclose: stop, actions: button(t('wave.by_hand'), { onclick: byHand }) },
    !rig.readers.some((reader) => reader.state !== 'down') && notice('warn', t('wave.no_reader')), prompt);
}

function offerShelf(rig, sighting) {
  const current = shelfAt(rig, sighting.at);
  const choice = !(current && isDeclared(rig, 'shelves', current.id)) && shelfChoice(rig, sighting.at);
  async function again() {
    element.close();
    await mapByWaving(rig);
  }
  const element = dialog({ title: t('wave.found'), onsubmit: choice?.save, actions: button(t('wave.again'), { kind: 'quiet', onclick: again }) },
    notice('good', antennaLabel(rig, sighting.at), h('span.row.small', strength(sighting), sighting.tag && h('span.code', sighting.tag))),
    choice ? choice.fields : notice('info', t('wave.declared', { name: shelfName(current) })));
}
