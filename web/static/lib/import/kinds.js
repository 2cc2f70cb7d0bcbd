// The files that can be imported. counts(report) gives [word, number] pairs, and columns(…) the editor of the mapping.

import { h } from '../dom.js';
import { t } from '../i18n.js';
import { barcode, price, productName } from '../product.js';
import { table } from '../ui.js';
import { byColumn, byField } from './columns.js';
import { salesHistory, salesQuestions } from './sales.js';

const PREVIEW_ROWS = 5;

const changes = (report) => [['added', report.added], ['changed', report.changed], ['unchanged', report.unchanged]];
const skipped = (report) => ['skipped', (report.skipped ?? []).reduce((sum, note) => sum + note.count, 0)];

export const productFile = {
  name: 'products',
  route: '/catalog/import',
  hasProgress: true,
  hasPrices: true,
  counts: (report) => [...changes(report), skipped(report), ...(report.deactivated > 0 ? [['deactivated', report.deactivated]] : [])],
  columns: byColumn,
  preview: ({ preview }) => preview?.length > 0 && h('section.import-preview', h('h3', t('import.preview')), table([
    { label: t('field.name'), cell: productName },
    { label: t('field.price'), cell: price, number: true },
    { label: t('field.gtin'), cell: (product) => barcode(product.gtin) },
    { label: t('field.sku'), cell: (product) => product.sku },
  ], preview.slice(0, PREVIEW_ROWS))),
};

export const tagFile = {
  name: 'tags',
  route: '/ties/import',
  counts: (report) => [...changes(report), skipped(report)],
  columns: byField(['tag', 'gtin', 'sku']),
};

export const salesFile = {
  name: 'sales',
  route: '/sales/import',
  counts: (report) => [['sales', report.sales], ['refunds', report.refunds], ['repeated', report.repeated], skipped(report),
    ...[['corrected', report.corrected], ['cancelled', report.cancelled]].filter(([, count]) => count > 0)],
  sendsName: true,
  questions: salesQuestions,
  history: salesHistory,
  columns: byField(['gtin', 'sku', 'tag', 'quantity', 'receipt', 'register', 'date', 'time', 'status', 'name', 'variant']),
};
