// The controls beside an entry of a list that can be edited.

import { confirm } from './forms.js';
import { t } from './i18n.js';
import { badge, button } from './ui.js';

export const iconButton = (label, icon, onclick) => button(label, { kind: 'quiet', icon, iconOnly: true, onclick });

export const editButton = (name, onclick) => iconButton(t('entry.edit', { name }), 'edit', onclick);

/** Asks first, with text that says what follows. */
export function removeButton(name, text, remove, title = t('entry.remove', { name })) {
  return iconButton(title, 'trash', async () => (await confirm({ title, text, submit: t('remove') })) && remove());
}

export const declaredBadge = () => badge(t('entry.declared'), 'neutral', 'key');
