/* How the page keeps up with a large match: `make bench-page`. Headless Chromium paints with no GPU, so the frame
 * rate is a floor; the time in the page's own code carries over. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launch, open, start, startServer, textOnceIt } from "./support.js";

const SECONDS = 5;
const SIDE = 225;

const folder = mkdtempSync(join(tmpdir(), "understudy-"));
/** Rooms of 16 cells, with wide doors. @param {number} r @param {number} c */
const isWall = (r, c) =>
    [
        [r, c],
        [c, r],
    ].some(([a, b]) => a % (SIDE - 1) === 0 || (a % 16 === 0 && b % 16 < 10));
const rows = Array.from({ length: SIDE }, (_, r) =>
    [...Array(SIDE).keys()].map((c) => (isWall(r, c) ? "#" : ".")).join(""),
);
writeFileSync(join(folder, "rooms.txt"), rows.join("\n"));

const browser = await launch();
const server = await startServer();
const level = ["--level", join(folder, "rooms.txt")];
const game = start("understudy-sandbox", [
    "turf",
    ...level,
    "--bots",
    "1000",
    "--seconds",
    "600",
    "--realtime",
    "--addr",
    server.address,
]);
const { page } = await open(browser, server.url);
await textOnceIt(page, "#bot-count", "1000");
const tools = await page.context().newCDPSession(page);
await tools.send("Performance.enable", { timeDomain: "threadTicks" });
let frames = 0;
page.on("requestfinished", (request) => (frames += +request.url().includes("api/frame")));

async function busySeconds() {
    const { metrics } = await tools.send("Performance.getMetrics");
    return ["ScriptDuration", "TaskDuration"].map(
        (wanted) => metrics.find(({ name }) => name === wanted)?.value ?? NaN,
    );
}

console.log("\nThe page, watching 1,000 skirmishers\nview                   frames/s  script ms  main thread ms");
const views = {
    "whole level": [],
    "a bot picked": ["ArrowDown"],
    "all routes": ["6"],
    "following, close": [..."6f+++++"],
};
for (const [name, keys] of Object.entries(views)) {
    for (const key of keys) await page.keyboard.press(key);
    const before = await busySeconds();
    frames = 0;
    await page.waitForTimeout(1000 * SECONDS);
    const each = (await busySeconds()).map((seconds, i) => ((1000 * (seconds - before[i])) / frames).toFixed(1));
    console.log(
        name.padEnd(20),
        (frames / SECONDS).toFixed(0).padStart(10),
        each[0].padStart(10),
        each[1].padStart(15),
    );
}
await browser.close();
await game.stop();
await server.stop();
rmSync(folder, { recursive: true });
