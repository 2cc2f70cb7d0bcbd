import { get, post } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { field, form } from '../lib/forms.js';
import { t } from '../lib/i18n.js';
import { nameInput, nextAddress, passwordField, setupHint } from './access/fields.js';

export default async function signIn(root) {
  const { needed } = await get('/setup');
  const name = nameInput({ autocomplete: 'username' });
  async function onsubmit(values) {
    await post('/session', values);
    location.replace(nextAddress('/'));
  }
  fill(root,
    needed && setupHint(),
    form({ submit: t('signin.submit'), onsubmit }, field(t('account.name'), name), passwordField(t('account.password'), 'password', { existing: true })),
    !needed && h('details.muted.small', h('summary', t('signin.forgot')), h('p', t('signin.forgot.text'), ' ', h('code', 'shelfd admin reset'))));
  name.focus();
}
