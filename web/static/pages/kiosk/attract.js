import { h, icon } from '../../lib/dom.js';
import { t } from '../../lib/i18n.js';
import { picture, price, productName } from '../../lib/product.js';

export function attract({ shop, offers }) {
  return h('section.attract',
    h('p.shop', shop),
    h('.invitation', h('span.lift', icon('hand')), h('h1', t('attract.title')), h('p', t('attract.text'))),
    h('ul.featured', offers.map(({ product }) => h('li', picture(product), h('strong.clamp', productName(product)), price(product)))));
}
