/* Starts the real programs on ports that the system picks, and opens their pages in headless Chromium. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const BUILD = process.env.UNDERSTUDY_BUILD ?? "build";

/** @type {Set<import("node:child_process").ChildProcess>} */
const children = new Set();
process.on("exit", () => children.forEach((child) => child.kill("SIGKILL")));

/** @param {string} program @param {string[]} args @param {Record<string, string>} [env] */
export function start(program, args, env = {}) {
    const child = spawn(`${BUILD}/${program}`, args, {
        env: {
            ...process.env,
            UNDERSTUDY_TOKEN: "",
            UNDERSTUDY_LISTEN: "127.0.0.1:0",
            UNDERSTUDY_HTTP: "127.0.0.1:0",
            ...env,
        },
    });
    children.add(child);
    let errors = "";
    child.stderr.on("data", (text) => (errors += text));
    const lines = createInterface(child.stdout);
    /** @type {string[]} */
    const printed = [];
    lines.on("line", (line) => printed.push(line));
    const exited = once(child, "close").then(([code]) => ({ code, errors }));
    return {
        exited,
        /** The first group of the first line that matches. @param {RegExp} pattern @returns {Promise<string>} */
        async find(pattern) {
            for (;;) {
                const found = printed.map((line) => pattern.exec(line)?.[1]).find(Boolean);
                if (found) return found;
                if (!Array.isArray(await Promise.race([once(lines, "line"), exited])))
                    throw new Error(`${program} ended: ${errors}`);
            }
        },
        stop() {
            child.kill("SIGINT");
            return exited;
        },
    };
}

/** A command that serves the viewer. @param {string[]} args @param {Record<string, string>} [env] */
export async function startViewer(args, env) {
    const program = start("understudy", args, env);
    return { ...program, url: await program.find(/(http:\/\/[\w.:]+\/[#\w=&]*)/) };
}

/** @param {string[]} args @param {Record<string, string>} [env] */
export async function startServer(args = [], env) {
    const server = await startViewer(["serve", ...args], env);
    return { ...server, address: await server.find(/^listening on (\S+)/) };
}

/** Plays a sample game into a recording. @param {string} folder @param {string[]} args */
export async function record(folder, args) {
    const server = await startServer(["--record", folder]);
    const { code, errors } = await start("understudy-sandbox", [...args, "--addr", server.address]).exited;
    const { errors: log } = await server.stop();
    const path = /recording to (\S+)/.exec(log)?.[1];
    if (code !== 0 || !path) throw new Error(errors + log);
    return path;
}

export function launch() {
    return chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
}

/** Opens a page, and gathers its script errors, policy violations and requests to other origins.
 * @param {import("playwright-core").Browser} browser @param {string} url
 * @param {import("playwright-core").BrowserContextOptions} [options] */
export async function open(browser, url, options) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, ...options });
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
    page.on(
        "request",
        (request) => new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()),
    );
    await page.goto(url);
    return { page, faults };
}

/** Waits until an element's text matches, and gives that text.
 * @param {Page} page @param {string} selector @param {RegExp | string} wanted */
export async function textOnceIt(page, selector, wanted) {
    const element = page.locator(selector, { hasText: wanted }).first();
    return (await element.textContent()) ?? "";
}
