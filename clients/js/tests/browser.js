// Opens one of this package's pages in headless Chromium, served by Vite on loopback at PAGE_PORT.
import { execFileSync } from "node:child_process";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { createServer } from "vite";

/**
 * @param {string} folder what to serve, relative to this file
 * @param {string} query
 */
export async function openPage(folder, query = "") {
  const root = fileURLToPath(new URL(folder, import.meta.url));
  const server = { host: "127.0.0.1", port: Number(process.env.PAGE_PORT), strictPort: true, hmr: false };
  const cacheDir = fileURLToPath(new URL(`../../node_modules/.vite/${basename(root)}`, import.meta.url));
  const vite = await createServer({ root, server, cacheDir, logLevel: "error" });
  await vite.listen();
  const executablePath = process.env.CHROMIUM || execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage({ viewport: { width: 960, height: 600 } });
  page.on("pageerror", (error) => {
    console.error(error);
    process.exitCode = 1;
  });
  await page.goto(vite.resolvedUrls?.local[0] + query);
  return { page, close: () => Promise.all([browser.close(), vite.close()]) };
}
