import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  { files: ["frontend/viewer/*.js"], languageOptions: { globals: { ...globals.browser, d3: "readonly" } } },
];
