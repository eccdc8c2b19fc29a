import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

export default defineConfig([
  globalIgnores(["*/", "!crates/", "crates/*", "!crates/pathlab/"]),
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  {
    files: ["crates/pathlab/web/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      // Map, file and solver names must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  {
    // Callbacks of `page.evaluate` run in the browser.
    files: ["*.js", "crates/pathlab/tests/browser/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
]);
