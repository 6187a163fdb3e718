import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target', 'dist', '.aws-sam'] },
  js.configs.recommended,
  { files: ['functions/**', 'tests/**'], languageOptions: { globals: globals.browser } },
  { files: ['examples/**', 'tests/**'], languageOptions: { globals: globals.node } },
];
