// What follows from a shelf's role. An ordinary shelf has none.

import { has, t } from '../../lib/i18n.js';

export const onFloor = ({ role }) => !role || role === 'display';
export const holdsItems = ({ role }) => role !== 'exit' && role !== 'desk';
export const forSale = (shelf) => holdsItems(shelf) && shelf.role !== 'display';
export const takesPlan = (shelf) => onFloor(shelf) || shelf.role === 'stockroom';
export const hasKiosk = (shelf) => onFloor(shelf) || shelf.role === 'fitting_room';

/** What is said of a place with nothing in it. */
export const emptyText = ({ role }) => t(has(`shelf.about.${role}`) ? `shelf.about.${role}` : 'shelf.empty');
