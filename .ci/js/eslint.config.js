import js from '@eslint/js';
import globals from 'globals';

const parsesHTML = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

export default [
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, sourceType: 'module', globals: globals.browser },
    rules: {
      eqeqeq: 'error',
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-restricted-globals': ['error', 'event', 'name', 'status', 'top', 'length', 'open', 'close', 'confirm', 'find'],
      'no-restricted-properties': ['error', ...parsesHTML.map((property) => ({ property, message: 'Build nodes with h() from lib/dom.js.' }))],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
];
