import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["js/types"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules: { "max-len": ["error", 120], eqeqeq: ["error", "smart"], "prefer-const": "error", "no-var": "error" },
  },
];
