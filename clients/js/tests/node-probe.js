// The probe in Node, over TCP.
import { createInterface } from "node:readline";
import { run } from "./probe.js";

for await (const line of createInterface({ input: process.stdin })) console.log(await run(line));
process.exit();
