import js from '@eslint/js';

const MARKUP_SINKS = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'write'];

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      'no-var': 'error',
      'prefer-const': ['error', { destructuring: 'all' }],
      'no-eval': 'error',
    },
  },
  {
    // The page's files are joined into one script, so only tsc can tell whether a global name exists.
    files: ['page/**/*.js'],
    languageOptions: { sourceType: 'script' },
    rules: {
      'no-undef': 'off',
      'no-unused-vars': ['error', { vars: 'local' }],
      'no-restricted-properties': [
        'error',
        ...MARKUP_SINKS.map((property) => ({ property, message: 'Names must stay text.' })),
      ],
    },
  },
  {
    files: ['tests/browser/*.mjs'],
    languageOptions: {
      globals: {
        process: false,
        console: false,
        URL: false,
        URLSearchParams: false,
        Event: false,
        history: false,
        navigator: false,
        window: false,
        document: false,
        location: false,
        performance: false,
        requestAnimationFrame: false,
        getComputedStyle: false,
      },
    },
  },
];
