# SPDX-License-Identifier: MIT
root: true
extends: eslint:recommended
env: { browser: true, es6: true }
parserOptions: { ecmaVersion: 2019, sourceType: module }
rules:
  eqeqeq: error
  max-len: [error, 100]
  max-lines-per-function: [error, 70]
  no-shadow: error
  no-var: error
  prefer-const: error
  quotes: [error, double]
  semi: error
