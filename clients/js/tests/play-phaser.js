// Plays the Phaser example in Chromium until the bots have reached flags and killed, and prints the tally as JSON.
//   node play-phaser.js ws://HOST:PORT/ws [SCREENSHOT.png]
import { openPage } from "./browser.js";

const [server, screenshot] = process.argv.slice(2);
const { page, close } = await openPage("../examples/phaser", `?server=${encodeURIComponent(server)}`);
try {
  const done = "globalThis.arena?.tally.flags >= 2 && arena.tally.blue + arena.tally.red >= 1";
  await page.waitForFunction(done, null, { timeout: 90_000, polling: 100 });
} finally {
  if (screenshot) await page.screenshot({ path: screenshot });
  console.log("@" + JSON.stringify(await page.evaluate("globalThis.arena?.tally")));
  await close();
}
