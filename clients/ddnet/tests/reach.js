// Which places running and jumping can reach, by a search over the game's own physics. The server has no part in it.
import { HEART_REACH, symbolAt, TILE } from "../map.js";
import { advance, HALF_WIDTH, isGrounded } from "../tee.js";

/** @import { Tee } from "../tee.js" */
/** @typedef {Tee & {airJump: boolean}} State */

const TICKS_PER_CHOICE = 4;
const STATES_IN_A_PIT = 8000;

/** Every state that a new player can get into, with near states merged, and the choices that join them. */
export class Reach {
  /** Where a tee can stand, a tile apart, with the states that stand there. @type {Map<string, number[]>} */
  #tiles = new Map();
  /** For each state, those that lead to it. @type {number[][]} */
  #before;

  /**
   * @param {ReturnType<typeof import("../map.js").readMap>} map
   * @param {number} most how many states to find before giving up
   */
  constructor({ rows, spawns, hearts }, most = Infinity) {
    const states = spawns.map(([x, y]) => ({ x, y, vx: 0, vy: 0, airJump: true }));
    this.#before = spawns.map(() => []);
    /** @type {Map<number, number>} */
    const numbers = new Map();
    for (let from = 0; from < states.length && states.length < most; from++)
      for (const tee of choices(rows, hearts, states[from])) {
        const stands = tee.vy === 0 && symbolAt(rows, tee.x, tee.y + HALF_WIDTH + 2) === "#";
        const cell = (tee.x >> 4) * rows.length * 2 + (tee.y >> 4);
        const motion = (Math.round(tee.vx / 5) + 4) * 32 + Math.round(Math.min(tee.vy, 24) / 4) + 8;
        const key = ((cell * 256 + motion) * 2 + +tee.airJump) * 2 + +stands;
        let to = numbers.get(key);
        if (to === undefined) {
          numbers.set(key, (to = states.push(tee) - 1));
          this.#before.push([]);
          if (stands) this.#addStand(tee, to);
        }
        this.#before[to].push(from);
      }
    this.isComplete = states.length < most;
  }

  /** The places where a tee can stand. */
  get places() {
    return [...this.#tiles.keys()].map((place) => place.split(",").map(Number));
  }

  /**
   * The fewest ticks to one of `places` from each of them: Infinity where there is no way.
   * @param {number[]} goal
   */
  ticksTo(goal) {
    const queue = [...(this.#tiles.get(String(goal)) ?? [])];
    const ticks = new Float32Array(this.#before.length).fill(Infinity);
    queue.forEach((state) => (ticks[state] = 0));
    for (const state of queue)
      for (const earlier of this.#before[state])
        if (ticks[earlier] === Infinity) {
          ticks[earlier] = ticks[state] + TICKS_PER_CHOICE;
          queue.push(earlier);
        }
    return [...this.#tiles.values()].map((states) => ticks[states[0]]);
  }

  /**
   * @param {Tee} tee
   * @param {number} state
   */
  #addStand({ x, y }, state) {
    const middle = (Math.floor(x / TILE) + 0.5) * TILE;
    if (Math.abs(x - middle) > TILE / 4) return;
    const place = `${middle},${Math.ceil(y / TILE) * TILE - HALF_WIDTH - 1}`;
    this.#tiles.set(place, [...(this.#tiles.get(place) ?? []), state]);
  }
}

/**
 * Where each way of holding the keys for a few ticks leaves a tee that survives it.
 * @param {string[]} rows
 * @param {number[][]} hearts
 * @param {State} state
 */
function* choices(rows, hearts, state) {
  const nearby = hearts.filter(([x]) => Math.abs(x - state.x) < 4 * TILE);
  const grounded = isGrounded(rows, state);
  for (const direction of [-1, 0, 1])
    for (const jumps of state.airJump || grounded ? [false, true] : [false]) {
      const tee = {
        x: state.x,
        y: state.y,
        vx: state.vx,
        vy: state.vy,
        airJump: grounded || (state.airJump && !jumps),
      };
      let alive = true;
      for (let tick = 0; tick < TICKS_PER_CHOICE && alive; tick++) {
        advance(rows, tee, direction, jumps && tick === 0);
        tee.airJump ||= isGrounded(rows, tee);
        alive = isSafe(rows, tee) && nearby.every(([x, y]) => Math.hypot(x - tee.x, y - tee.y) >= HEART_REACH);
      }
      if (alive) yield tee;
    }
}

/** @type {(rows: string[], tee: Tee) => boolean} */
function isSafe(rows, { x, y }) {
  const reach = (2 * HALF_WIDTH) / 3;
  const inside = x > 0 && y > 0 && x < rows[0].length * TILE && y < rows.length * TILE;
  return inside && [-reach, reach].every((dx) => [-reach, reach].every((dy) => symbolAt(rows, x + dx, y + dy) !== "^"));
}

/**
 * Whether a place lies in a pit with no way out. Merging states lends a path a few units at each step, so `ticksTo`
 * can find a way where there is none. A search that starts in the pit itself holds only true states.
 * @param {ReturnType<typeof import("../map.js").readMap>} map
 * @param {number[]} place
 */
export const isInPit = (map, place) => new Reach({ ...map, spawns: [place] }, STATES_IN_A_PIT).isComplete;
