// The probe in Chromium, over WebSocket.
import { createInterface } from "node:readline";
import { openPage } from "./browser.js";

const { page, close } = await openPage(".");
await page.waitForFunction("globalThis.run");
for await (const line of createInterface({ input: process.stdin }))
  console.log(await page.evaluate(`run(${JSON.stringify(line)})`));
await close();
