// Paths start at the crate's root, where `npm run check` runs ESLint.

import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...markup.map((property) => ({ property, message: "Users' text must stay text: use make()." }))],
    },
  },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
