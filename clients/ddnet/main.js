#!/usr/bin/env node
// The adapter's command line.
import { readFileSync } from "node:fs";
import { parse } from "node:path";
import { parseArgs } from "node:util";
import { Adapter } from "./adapter.js";

const USAGE = `Usage: understudy-ddnet [OPTIONS]

Joins a DDNet server as several players, driven by the Understudy server at UNDERSTUDY_ADDR.

  --server HOST:PORT   The DDNet server (127.0.0.1:8303). Its password is taken from DDNET_PASSWORD
  --bots N             How many players (4)
  --brain NAME|FILE    A shipped brain, or a .yaml file (skirmisher)
  --skill S            From 0 to 1 (0.6)
  --free-for-all       The bots go after each other too, and not only after people
  --lag MS             The round trip to a DDNet server on another machine
  --maps DIR           Where the server's .map files are (/usr/share/games/ddnet/data/maps)
  --help               Show this text`;

/** @param {unknown} error */
function fail(error) {
  console.error(`understudy-ddnet: ${error instanceof Error ? error.message : error}`);
  process.exit(2);
}

/** @type {(option: string, text: string | undefined, least: number, most: number) => number} */
function numberIn(option, text, least, most) {
  if (!text || !(Number(text) >= least && Number(text) <= most))
    throw new Error(`${option} is "${text ?? ""}"; expected ${least} to ${most}`);
  return Number(text);
}

async function main() {
  const { values } = parseArgs({
    options: {
      server: { type: "string", default: "127.0.0.1:8303" },
      bots: { type: "string", default: "4" },
      brain: { type: "string", default: "skirmisher" },
      skill: { type: "string", default: "0.6" },
      "free-for-all": { type: "boolean" },
      lag: { type: "string" },
      maps: { type: "string", default: "/usr/share/games/ddnet/data/maps" },
      help: { type: "boolean" },
    },
  });
  if (values.help) return console.log(USAGE);
  const [host, port] = values.server.split(":");
  const { name: brain, ext } = parse(values.brain);
  const adapter = new Adapter({
    host,
    port: numberIn("the port of --server", port, 1, 65535),
    password: process.env.DDNET_PASSWORD,
    maps: values.maps,
    count: numberIn("--bots", values.bots, 1, 64),
    brain,
    brainFiles: ext ? { [brain]: readFileSync(values.brain, "utf8") } : undefined,
    skill: numberIn("--skill", values.skill, 0, 1),
    lag: values.lag ? numberIn("--lag", values.lag, 0, 500) / 1000 : undefined,
    freeForAll: values["free-for-all"],
  });
  adapter.once("error", (error) =>
    adapter
      .on("error", () => {})
      .leave()
      .finally(() => fail(error)),
  );
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => adapter.leave().finally(() => process.exit()));
  await adapter.join();
  console.log(`${adapter.players.size} players have joined ${values.server}`);
}

main().catch(fail);
