import { date } from '../../lib/format.js';
import { t } from '../../lib/i18n.js';

export const countName = (count) => count.name || t('count.unnamed', { date: date(count.started) });
