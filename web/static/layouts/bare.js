import { offerPreferences, startPage } from './start.js';

offerPreferences();
startPage();
