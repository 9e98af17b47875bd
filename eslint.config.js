import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

export default defineConfig(
  { ignores: ["**/dist/", "**/.turbo/"] },
  js.configs.recommended,
  tseslint.configs.strict,
  { languageOptions: { globals: globals.node } },
  {
    files: ["*/*/src/**/*.ts"],
    extends: [tseslint.configs.strictTypeChecked],
    // Run in one package, it loads the types of that package alone.
    languageOptions: { parserOptions: { project: "./tsconfig.json", tsconfigRootDir: process.cwd() } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      // An abort's reason is the caller's, and may be anything.
      "@typescript-eslint/prefer-promise-reject-errors": ["error", { allowThrowingUnknown: true }],
    },
  },
  { files: ["packages/reader/browser/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["apps/cli/bin/*.js"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  // Libraries report through return values, events and errors.
  { files: ["packages/*/src/**"], rules: { "no-console": "error" } },
);
