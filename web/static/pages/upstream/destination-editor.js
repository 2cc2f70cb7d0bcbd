import { post } from '../../lib/api.js';
import { h } from '../../lib/dom.js';
import { checkbox, dialog, field, select } from '../../lib/forms.js';
import { has, t } from '../../lib/i18n.js';
import { button, notice } from '../../lib/ui.js';
import { codeArea, failureNotice, nameField, saveEntry } from '../manage/entries.js';
import { addressField, filledValues, inputsFor, isDatabase, linkOf, listOf, schemeOf, SECRET, showTest } from './parts.js';

const KINDS = ['picked_up', 'put_back', 'sold', 'returned', 'moved', 'missing', 'appeared', 'retracted', 'scanned', 'interest', 'stock_count', 'alert', 'reader_down', 'reader_up', 'gap'];

export const kindName = (kind) => (has(`event.${kind}`) ? t(`event.${kind}`) : kind);

export function destinationVerdict({ ok, error }) {
  return ok ? notice('good', t('test.works'), t('test.nothing_sent')) : failureNotice(error);
}

/** With nothing saved, it adds a destination. */
export function editDestination(saved, onchange) {
  const settings = saved ?? {};
  const input = inputsFor(settings);
  const web = h('fieldset.stack', input('token', SECRET, t('setting.token.hint')));
  const signing = h('fieldset.stack', input('hmac_secret', SECRET, t('setting.hmac_secret.hint')));
  const cluster = h('fieldset.stack', input('failover', { placeholder: 'node2.example:1883, node3.example:1883' }));
  const certificates = h('fieldset.stack', input('ca_file', {}, t('setting.ca_file.hint')), input('cert_file'), input('key_file'));
  const database = h('fieldset.stack', input('commit_group', {}, t('setting.commit_group.hint')),
    field(t('setting.statement'), codeArea({ name: 'statement', value: settings.statement ?? '', placeholder: 'UPDATE stock SET on_hand = on_hand - :quantity WHERE gtin = :gtin' }), t('setting.statement.hint')));
  const verdict = h('.stack', { role: 'status' });

  function read(form) {
    const values = filledValues(form);
    return { start: settings.start, ...values, kinds: new FormData(form).getAll('kinds'), failover: listOf(values.failover), max_backlog: Number(values.max_backlog ?? 0) };
  }
  async function onsubmit(_, form) {
    await saveEntry('destinations', read(form), { isNew: !saved });
    await onchange();
  }
  const test = ({ currentTarget: { form } }) => form.reportValidity() && showTest(verdict, async () => destinationVerdict(await post('/destinations/test', read(form))));

  dialog({ title: saved ? t('entry.edit', saved) : t('destinations.add'), onsubmit, actions: button(t('test'), { onclick: test }) },
    nameField(saved?.name, 'head-office'),
    addressField(settings, ['http', 'mqtt', 'postgres', 'mysql'], [
      [(address) => linkOf(address) === 'http', web], [(address) => linkOf(address) === 'http', signing], [(address) => linkOf(address) === 'mqtt', cluster],
      [(address) => ['https', 'mqtts'].includes(schemeOf(address)), certificates], [isDatabase, database],
    ]),
    web,
    !saved && field(t('setting.start'), select(['oldest', 'now'].map((value) => ({ value, label: t(`start.${value}`) })), { name: 'start' })),
    h('div',
      h('details', { open: Boolean(settings.kinds) }, h('summary', t('setting.kinds')), h('p.muted.small', t('setting.kinds.hint')),
        h('.kinds', KINDS.map((value) => checkbox(kindName(value), { name: 'kinds', value, checked: Boolean(settings.kinds?.includes(value)) })))),
      h('details', h('summary', t('more_settings')), h('.stack',
        input('max_backlog', { type: 'number', min: 10, step: 1, placeholder: '5000000' }, t('setting.max_backlog.hint')), signing, cluster, certificates, database))),
    verdict);
}
