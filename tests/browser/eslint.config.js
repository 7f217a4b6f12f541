/* Run from the project's root, by `make lint-page`. */
import js from "@eslint/js";
import globals from "globals";

export default [
    js.configs.recommended,
    { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error", "no-shadow": "error" } },
    {
        files: ["server/**/*.js"],
        languageOptions: { globals: globals.browser },
        rules: {
            "no-restricted-properties": [
                "error",
                ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
                    property,
                    message: "Text from a game must never become markup.",
                })),
            ],
        },
    },
    { files: ["server/**/*.js"], ignores: ["**/level.js"], languageOptions: { globals: { LevelArt: "readonly" } } },
    { files: ["server/viewer/level.js", "server/report/*.js"], languageOptions: { sourceType: "script" } },
    { files: ["tests/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
