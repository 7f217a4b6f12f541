/* A playtest's report.html, opened from disk as a person would open it. */
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";
import { launch, open, start } from "./support.js";

const SANDBOX = `${process.env.UNDERSTUDY_BUILD ?? "build"}/understudy-sandbox`;
const folder = mkdtempSync(`${tmpdir()}/understudy-report-`);
const browser = await launch();
after(async () => {
    await browser.close();
    rmSync(folder, { recursive: true });
});

/** @param {string[]} options @param {string[]} command */
async function openReport(options, command) {
    await start("understudy", ["playtest", "--out", folder, ...options, "--", ...command]).exited;
    return open(browser, `file://${folder}/report.html`);
}

/** @param {import("./support.js").Page} page */
function mapPicture(page) {
    return page.locator("#map").evaluate((canvas) => /** @type {HTMLCanvasElement} */ (canvas).toDataURL());
}

test("the report shows a finding's text as text, and its pin and layers on the map", async () => {
    const markup = "</script><img src=x onerror=alert(1)>";
    const script = `${SANDBOX} arena --bots 30 --seconds 20; echo '${markup}'; exit 3`;
    const { page, faults } = await openReport(["--runs", "2"], ["sh", "-c", script]);
    assert.equal(await page.textContent("#verdict"), "failed");
    assert.equal(await page.textContent("#findings li pre").then((text) => text?.split("\n").pop()), markup);
    assert.match((await page.textContent("#findings li code")) ?? "", /^understudy replay \S+run-\d.urec --tick 1199/);
    assert.equal(await page.locator("img").count(), 0);
    const pictures = new Set([await mapPicture(page)]);
    for (const layer of ["coverage", "deaths", "pins"]) {
        await page.uncheck(`#show-${layer}`);
        pictures.add(await mapPicture(page));
    }
    assert.equal(pictures.size, 4);
    assert.deepEqual(faults, []);
});

test("the report shows a mesh one floor at a time", async () => {
    const { page, faults } = await openReport(["--runs", "1"], [SANDBOX, "turf", "--3d", "--seconds", "20"]);
    await page.selectOption("#floor", { index: 0 });
    const downstairs = await mapPicture(page);
    await page.selectOption("#floor", { index: 1 });
    assert.notEqual(await mapPicture(page), downstairs);
    assert.deepEqual(faults, []);
});
