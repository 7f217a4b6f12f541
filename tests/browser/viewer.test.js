/* The viewer in a real browser, against the real programs. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { encode } from "@msgpack/msgpack";
import { launch, open, record, start, startServer, startViewer, textOnceIt } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await launch();
const scratch = mkdtempSync(join(tmpdir(), "understudy-"));
after(async () => {
    await browser.close();
    rmSync(scratch, { recursive: true });
});

/** Opens a viewer for one test, which fails if the page throws or looks outside, or the program ends badly.
 * @param {import("node:test").TestContext} t @param {Awaited<ReturnType<typeof startViewer>>} program */
async function visit(t, program, url = program.url) {
    t.after(async () => {
        const { code, errors } = await program.stop();
        assert.equal(code, 0, errors);
    });
    const { page, faults } = await open(browser, url);
    t.after(async () => {
        await page.close();
        assert.deepEqual(faults, []);
    });
    return page;
}

/** How many pixels of a canvas have this colour, and the first of them. @param {Page} page @param {string} selector @param {number[]} rgb */
function findColour(page, selector, rgb) {
    return page.locator(selector).evaluate(async (element, wanted) => {
        await new Promise(requestAnimationFrame);
        const canvas = /** @type {HTMLCanvasElement} */ (element);
        const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
        const found = [];
        for (let i = 0; i < pixels.length; i += 4)
            if (pixels[i + 3] === 255 && wanted.every((value, k) => pixels[i + k] === value)) found.push(i / 4);
        return { count: found.length, x: found[0] % canvas.width, y: Math.floor(found[0] / canvas.width) };
    }, rgb);
}

/** @param {Page} page */
async function tickOf(page) {
    return Number((await textOnceIt(page, "#tick", /\d/)).replace("tick ", ""));
}

/** @param {Page} page @param {number} tick */
function reach(page, tick) {
    return textOnceIt(page, "#tick", new RegExp(`^tick ${tick}$`));
}

/** Plays a game from inside a page, over /ws. Gives each reply as text, or "refused".
 * @param {Page} page @param {string} url @param {object[]} messages @returns {Promise<string[] | "refused">} */
function playFromPage(page, url, messages) {
    const frames = messages.map((message) => [...encode(message)]);
    return page.evaluate(
        ({ address, all }) =>
            new Promise((resolve) => {
                const socket = Object.assign(new WebSocket(address), { binaryType: "arraybuffer" });
                /** @type {string[]} */
                const replies = [];
                Object.assign(window, { socket });
                socket.onerror = () => resolve("refused");
                socket.onopen = () => all.forEach((frame) => socket.send(new Uint8Array(frame)));
                socket.onmessage = ({ data }) =>
                    replies.push(new TextDecoder().decode(data)) === all.length && resolve(replies);
            }),
        { address: `${url.replace("http", "ws")}ws`, all: frames },
    );
}

test("the demo opens, and a click on a bot shows why it does what it does", async (t) => {
    const page = await visit(t, await startViewer(["demo", "arena", "--", "--speed", "1"]));
    await textOnceIt(page, "#mode", "live");
    await textOnceIt(page, "#bot-count", /^4$/);
    const first = await tickOf(page);
    await page.waitForFunction(
        (tick) => parseInt(document.querySelector("#tick")?.textContent?.slice(5) ?? "") > tick + 5,
        first,
    );

    await page.keyboard.press("Space");
    await textOnceIt(page, "#mode", "paused");
    const dot = await page
        .locator(".bot:not(.absent) .dot")
        .first()
        .evaluate((each) => getComputedStyle(each).backgroundColor);
    const body = await findColour(page, "#map", dot.match(/\d+/g)?.map(Number) ?? []);
    await page.locator("#map").click({ position: body });
    await textOnceIt(page, "#bot-name", /^Bot [1-4]$/);
    await textOnceIt(page, "#bot-brain", "derp");

    await page.keyboard.press("Space");
    await textOnceIt(page, "#why", /\w+ \w+/);
    await textOnceIt(page, "#conditions", "armed");
    await textOnceIt(page, "#buttons", "firedash");
    await textOnceIt(page, "#feed .happening", "→");
    assert.ok((await findColour(page, "#sticks", [255, 180, 84])).count > 100, "a stick is pushed");
});

test("a replay is scrubbed, stepped and played, by mouse and by keyboard", async (t) => {
    const path = await record(scratch, ["turf", "--seconds", "20"]);
    const page = await visit(t, await startViewer(["replay", path, "--tick", "60", "--bot", "2"]));
    await reach(page, 60);
    await textOnceIt(page, "#bot-name", "Bot 2");
    await textOnceIt(page, "#weights", "attack");

    const bar = (await page.locator("#timeline").boundingBox()) ?? assert.fail();
    await page.mouse.move(bar.x + bar.width / 4, bar.y + 15);
    await page.mouse.down();
    await textOnceIt(page, "#tick", /^tick (29|30)\d$/);
    await page.mouse.move(bar.x + (bar.width * 3) / 4, bar.y + 15, { steps: 5 });
    await page.mouse.up();
    await textOnceIt(page, "#tick", /^tick (89|90)\d$/);

    const there = await tickOf(page);
    for (const [key, by] of Object.entries({ ".": 1, ArrowRight: 61, ",": 60, ArrowLeft: 0 })) {
        await page.keyboard.press(key);
        await reach(page, there + by);
    }
    await page.waitForURL(`**/#bot=2&frame=${there}`);

    /* A decision in the history leads to its tick, where it is the bot's reason. */
    const decision = page.locator("#feed .happening:not(.from-game)").first();
    const [reason, title] = [await decision.locator("span").textContent(), await decision.getAttribute("title")];
    await decision.click();
    await reach(page, Number(title?.match(/\d+/)?.[0]));
    await textOnceIt(page, "#why", reason ?? assert.fail());

    await page.keyboard.press("ArrowDown");
    await textOnceIt(page, "#bot-name", "Bot 3");
    await page.keyboard.press("Home");
    await reach(page, 0);
    await page.locator("#speed").selectOption("16");
    await page.locator("#play").click();
    await reach(page, 1199);
});

test("the recording that pins format 1 plays with its states, reasons and routes", async (t) => {
    const page = await visit(
        t,
        await startViewer(["replay", "tests/recordings/format-1.urec", "--tick", "30", "--bot", "1"]),
    );
    await textOnceIt(page, "#notice", "another build");
    await textOnceIt(page, "#state", "travel");
    await textOnceIt(page, "#why", "ordered to go to");
    assert.ok((await findColour(page, "#map", [255, 180, 84])).count > 300, "its route is drawn");
});

test("every sample game draws with every layer", async (t) => {
    for (const game of [["space"], ["dungeon"], ["heist"], ["turf", "--3d"]]) {
        const path = await record(scratch, [...game, "--seconds", "2"]);
        const page = await visit(t, await startViewer(["replay", path, "--tick", "100", "--bot", "1"]));
        await textOnceIt(page, "#trip", "status");
        const zones = page.waitForResponse(/api\/zones/);
        for (const key of "678f+") await page.keyboard.press(key);
        await (await zones).finished();
        assert.ok((await findColour(page, "#map", [255, 180, 84])).count > 10, `${game} shows the picked bot`);
        if (game.length > 1) {
            assert.deepEqual(await page.locator("#floors button").allTextContents(), ["Floor 2", "Floor 1", "All"]);
            await page.getByRole("button", { name: "Floor 1" }).click();
            await textOnceIt(page, "#floors [aria-pressed=true]", "Floor 1");
            await page.keyboard.press("PageUp");
            await textOnceIt(page, "#floors [aria-pressed=true]", "Floor 2");
        }
    }
});

test("names from a game stay text", async (t) => {
    const name = "<img src=x onerror=alert(1)>";
    const server = await startServer();
    const page = await visit(t, server);
    await page.locator("#empty").waitFor();
    const replies = await playFromPage(page, server.url, [
        { type: "hello", protocol: 1, match: name },
        { type: "world", name, buttons: [name] },
        { type: "spawn", bots: [{ id: 1, brain: "runner", body: { moves: "stick", radius: 1, speed: 5 } }] },
        { type: "snapshot", tick: 0, entities: [{ id: 1, kind: name, pos: [0, 0], stats: { [name]: 1 } }] },
    ]);
    assert.match(replies[3], /controls/);
    await page.locator(".bot").click();
    const check = [
        ...encode({
            type: "snapshot",
            tick: 1,
            entities: [{ id: 1, kind: name, pos: [0, 0] }],
            events: [{ type: "check", bot: 1, name, ok: false, message: name }],
        }),
    ];
    await page.evaluate((bytes) => Reflect.get(window, "socket").send(new Uint8Array(bytes)), check);
    await page.locator("#map").hover();
    for (const selector of ["#matches", "#about", "#buttons", "#feed", "#pointer"])
        await textOnceIt(page, selector, name);
    assert.equal(await page.locator("img").count(), 1);
});

test("a page from another origin gets in only when it is allowed", async (t) => {
    const site = createServer((_, response) => response.end("a game")).listen(0, "127.0.0.1");
    t.after(() => site.close());
    await once(site, "listening");
    const origin = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (site.address()).port}`;
    const { page } = await open(browser, origin);
    for (const allowed of [false, true]) {
        const server = await startServer(allowed ? ["--allow-origin", origin] : []);
        t.after(server.stop);
        const replies = await playFromPage(page, server.url, [{ type: "hello", protocol: 1 }]);
        assert.match(String(replies), allowed ? /welcome/ : /^refused$/);
        const read = await page.evaluate(
            (url) =>
                fetch(`${url}api/matches`).then(
                    (answer) => answer.text(),
                    () => "refused",
                ),
            server.url,
        );
        assert.match(read, allowed ? /matches/ : /^refused$/);
    }
    await page.close();
});

test("a server with a token asks for it once, and a match that ends gives way to the next", async (t) => {
    const env = { UNDERSTUDY_TOKEN: "s3cret+/=&" };
    const server = await startServer([], env);
    const page = await visit(t, server);
    for (const token of ["wrong", env.UNDERSTUDY_TOKEN]) {
        await page.getByLabel("token").fill(token);
        await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
    }
    await page.locator("#empty").waitFor();
    assert.equal(page.url(), server.url);
    for (const name of ["arena", "space"]) {
        const game = start("understudy-sandbox", [name, "--speed", "1", "--addr", server.address], env);
        await textOnceIt(page, "#about", name);
        await game.stop();
        await textOnceIt(page, "#notice", "has ended");
    }
});
