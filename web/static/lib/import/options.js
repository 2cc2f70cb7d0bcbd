// The choices that overrule how a file is read.

import { fill, h } from '../dom.js';
import { checkbox, field, select } from '../forms.js';
import { t } from '../i18n.js';

const ENCODINGS = ['UTF-8', 'Shift_JIS', 'EUC-JP', 'Windows-1250', 'Windows-1251', 'Windows-1252', 'GBK', 'Big5', 'EUC-KR'];
const HEADER_ROWS = Array.from({ length: 100 }, (_, i) => String(i + 1));
const MENDED_HERE = new Set(['ambiguous_price', 'no_header', 'no_sheet', 'garbled_text', 'assumed_decimal_point']);

const plain = (value) => ({ value, label: value });

/** Returns {element, update(report, fault)}, and keeps request.options in step with the controls. */
export function fileOptions(kind, request, onchange) {
  const automatic = { value: '', label: t('import.auto') };
  function set(name, value) {
    request.options[name] = value;
    // Another sheet has other columns.
    if (name === 'sheet') request.mapping.clear();
    onchange();
  }
  const choice = (name, choices) => field(t(`import.option.${name}`), select([automatic, ...choices], { onchange: (event) => set(name, event.target.value) }));
  const sheets = h('div', { hidden: true });
  const details = h('details', h('summary', t('import.options')), h('.grid',
    sheets,
    choice('encoding', ENCODINGS.map(plain)),
    choice('header_row', [{ value: 'none', label: t('import.no_header') }, ...HEADER_ROWS.map(plain)]),
    kind.hasPrices && choice('decimal', [{ value: '.', label: '1,280.50' }, { value: ',', label: '1.280,50' }])));
  return {
    element: h('div', details, kind.hasPrices && checkbox(t('import.deactivate_missing'), { onchange: (event) => set('deactivate_missing', event.target.checked) })),
    update(report, fault) {
      if (sheets.hidden && report?.file.sheets?.length > 1) fill(sheets, choice('sheet', report.file.sheets.map(plain))).hidden = false;
      if ([fault, ...(report?.warnings ?? [])].some((each) => MENDED_HERE.has(each?.code))) details.open = true;
    },
  };
}
