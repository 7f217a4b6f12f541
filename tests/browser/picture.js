/* Takes the README's picture: `make picture`. Bots change, so it looks through a match for a moment with much to show. */
import { mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launch, open, record, startViewer, textOnceIt } from "./support.js";

const GAME = ["turf", "--mode", "trinkets", "--seed", "4", "--seconds", "60"];
const TRAIL_TICKS = 90;

/** @param {string} url @param {number} bot @param {number} frame @returns {Promise<Detail | undefined>} */
async function detailAt(url, bot, frame) {
    for (;;) {
        const bytes = Buffer.from(
            await (await fetch(`${url}api/frame?bot=${bot}&frame=${frame}&tree=none`)).arrayBuffer(),
        );
        /** @type {FrameHead} */
        const head = JSON.parse(bytes.toString("utf8", 4, 4 + bytes.readUInt32LE()));
        if (head.pending === undefined) return head.detail;
    }
}

/** @param {Detail} detail */
function interest({ tree = "", view, mind, target, trip, body }) {
    const players = mind.memories?.filter(({ kind }) => kind === "player") ?? [];
    const [seen, lost] = [true, false].map((now) => Math.min(2, players.filter((each) => each.seen === now).length));
    const states = Object.values(mind.weights ?? {}).filter(Boolean).length;
    const route = Math.min(tree.length / 100, 8) + Math.min(Number(trip.left_to_go ?? 0) / 100, 5);
    const [x, y] = /** @type {number[]} */ (body.pos);
    const clear = mind.memories?.every(
        ({ kind, pos }) => kind === "trinket" || Math.hypot(pos[0] - x, pos[1] - y) > 130,
    );
    return view.length && clear ? route + 2 * seen + lost + states + (target ? 2 : 0) : 0;
}

const folder = mkdtempSync(join(tmpdir(), "understudy-"));
renameSync(await record(folder, GAME), join(folder, "trinkets.urec"));
const viewer = await startViewer(["replay", join(folder, "trinkets.urec")]);
let best = { score: -1, bot: 1, frame: 0 };
for (let bot = 1; bot <= 6; bot++) {
    for (let frame = 1200; frame < 3000; frame += 15) {
        const detail = await detailAt(viewer.url, bot, frame);
        if (detail && interest(detail) > best.score) best = { score: interest(detail), bot, frame };
    }
}

const browser = await launch();
const address = `${viewer.url}#bot=${best.bot}&frame=${best.frame - TRAIL_TICKS}`;
const { page } = await open(browser, address, { viewport: { width: 1600, height: 820 }, deviceScaleFactor: 1.5 });
for (let frame = best.frame - TRAIL_TICKS; frame <= best.frame; frame += 5) {
    await page.evaluate((hash) => (location.hash = hash), `bot=${best.bot}&frame=${frame}`);
    await textOnceIt(page, "#tick", new RegExp(`^tick ${frame}$`));
}
await textOnceIt(page, "#trip", "status");
await page.screenshot({ path: process.argv[2] });
await browser.close();
await viewer.stop();
rmSync(folder, { recursive: true });
