// Plays on a running DDNet server, and prints what happened as JSON.
//   node trial.js PORT MAP_FILE goals COUNT    eight runners go to random places that running and jumping can reach
//   node trial.js PORT MAP_FILE chase SECONDS  eight chasers go after a player who keeps running to such places
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { parse } from "node:path";
import { Adapter } from "../adapter.js";
import { readMap, TILE } from "../map.js";
import { TICKS_PER_SECOND } from "../tee.js";
import { isInPit, Reach } from "./reach.js";

/** @import { Bot, Entity } from "understudy-client" */
/** @typedef {{from: number[], goal: number[], ideal: number, began: number}} Trip */

const BOTS = 8;
const GOALS = 60;
const GIVE_UP_TICKS = 30 * TICKS_PER_SECOND;

const [port, mapFile, kind, amount] = process.argv.slice(2);
const where = { host: "127.0.0.1", port: Number(port), maps: parse(mapFile).dir };

/** @type {(a: ArrayLike<number>, b: ArrayLike<number>) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

let seed = Number(process.env.UNDERSTUDY_SEED ?? 1);
const random = () => (seed = (seed * 48271 + 11) % 0x7fffffff) / 0x7fffffff;

// The search is too slow to run between ticks, so the goals are drawn and timed first.
const map = readMap(mapFile);
const { places, targets } = drawGoals(new Reach(map));
/** @type {Set<string>} */
const pits = new Set();
const known = new Set(places.map(String));
for (const [x, y] of [...places].sort((a, b) => a[0] - b[0])) {
  const left = String([x - TILE, y]);
  if (known.has(left) ? pits.has(left) : isInPit(map, [x, y])) pits.add(String([x, y]));
}

/** @param {Reach} reach */
function drawGoals(reach) {
  const { places } = reach;
  const drawn = Array.from({ length: GOALS }, () => places[Math.floor(random() * places.length)]);
  return { places, targets: drawn.map((place) => ({ place, ticksFrom: reach.ticksTo(place) })) };
}

/**
 * Keeps an adapter's bots on trips. A trip is judged by where the tee is when the bot says that it is over.
 * @param {Adapter} adapter
 * @param {(trip: Trip, ticks: number, at: number[], order: string) => void} ended
 * @param {(trip: Trip) => void} [began]
 */
function sendOnTrips(adapter, ended, began) {
  /** @type {Map<Bot, Trip>} */
  const trips = new Map();
  adapter.on("tick", (/** @type {Entity[]} */ entities, _events, /** @type {number} */ tick) => {
    for (const bot of adapter.bots) {
      const tee = entities.find(({ id }) => id === bot.id);
      const trip = trips.get(bot);
      if (!tee || tee.stats?.stunned || (trip && bot.order === "going" && tick - trip.began < GIVE_UP_TICKS)) continue;
      const from = Array.from(tee.pos);
      if (trip) ended(trip, tick - trip.began, from, bot.order);
      trips.delete(bot);
      if (tee.vel?.[1]) continue; // what it can reach is known once it stands
      const gaps = places.map((place) => distance(place, from));
      const here = gaps.indexOf(Math.min(...gaps));
      const open = targets.filter(({ ticksFrom }) => ticksFrom[here] > 0 && ticksFrom[here] < Infinity);
      if (!open.length || pits.has(String(places[here]))) {
        // Nothing can be reached from here. A trip that ended in the pit by mistake has been counted as missed.
        if (tick % TICKS_PER_SECOND === 0) [...adapter.players].find(([, its]) => its === bot)?.[0].game.Kill();
        continue;
      }
      const { place, ticksFrom } = open[Math.floor(random() * open.length)];
      const next = { from, goal: place, ideal: ticksFrom[here], began: tick };
      trips.set(bot, next);
      began?.(next);
      bot.goto(place);
    }
  });
}

/** @param {number} count */
async function goals(count) {
  const adapter = new Adapter({ ...where, count: BOTS, brain: "runner" });
  const counted = new Set();
  const result = { in_time: 0, misses: /** @type {string[]} */ ([]), late: /** @type {string[]} */ ([]) };
  await adapter.join();
  sendOnTrips(
    adapter,
    (trip, ticks, at, order) => {
      if (!counted.has(trip)) return;
      const story = `from ${trip.from} to ${trip.goal}: ${order} at ${at} after ${ticks} ticks, ideally ${trip.ideal}`;
      if (order !== "arrived" || distance(at, trip.goal) > 1.5 * TILE) result.misses.push(story);
      else if (ticks > 2 * trip.ideal + 2 * TICKS_PER_SECOND) result.late.push(story);
      else result.in_time++;
    },
    (trip) => counted.size < count && counted.add(trip),
  );
  const seen = [];
  while (result.in_time + result.late.length + result.misses.length < count)
    seen.push((await once(adapter, "tick"))[2]);
  await adapter.leave();
  // DDNet does not wait for a busy machine, so this says how fair the run was.
  return { ...result, share_of_ticks_played: seen.length / (seen[seen.length - 1] - seen[0] + 1) };
}

/**
 * The same eight players with nothing to chase would be near the quarry by chance, so that is measured too: against
 * where the quarry was, or would be, half of the run away.
 * @param {number} seconds
 */
async function chase(seconds) {
  const quarry = new Adapter({ ...where, count: 1, brain: "runner", name: "quarry" });
  const brainFiles = { chaser: readFileSync(new URL("../chaser.yaml", import.meta.url), "utf8") };
  const pack = new Adapter({ ...where, count: BOTS, brain: "chaser", brainFiles });
  await quarry.join();
  await pack.join();
  sendOnTrips(quarry, () => {});
  /** @type {{quarry: ArrayLike<number>, pack: ArrayLike<number>[]}[]} */
  const frames = [];
  while (frames.length < seconds * TICKS_PER_SECOND) {
    const [entities] = /** @type {[Entity[]]} */ (await once(pack, "tick"));
    const hunted = entities.find(({ id }) => id === quarry.bots[0]?.id);
    if (hunted) frames.push({ quarry: hunted.pos, pack: entities.filter((e) => e !== hunted).map((e) => e.pos) });
  }
  await Promise.all([quarry.leave(), pack.leave()]);
  const medianTiles = (/** @type {number} */ shift) => {
    const gaps = frames.flatMap(({ pack }, i) =>
      pack.map((at) => distance(at, frames[(i + shift) % frames.length].quarry)),
    );
    return gaps.sort((a, b) => a - b)[gaps.length >> 1] / TILE;
  };
  const caught = new Set(
    frames.flatMap((f) => f.pack.flatMap((at, i) => (distance(at, f.quarry) < 3 * TILE ? [i] : []))),
  );
  const ran = frames.reduce((sum, { quarry }, i) => sum + distance(quarry, frames[Math.max(i - 1, 0)].quarry), 0);
  return {
    came_within_3_tiles: caught.size,
    median_tiles: medianTiles(0),
    median_tiles_by_chance: medianTiles(frames.length >> 1),
    quarry_ran_tiles: Math.round(ran / TILE),
  };
}

console.log("@" + JSON.stringify(await (kind === "chase" ? chase : goals)(Number(amount))));
