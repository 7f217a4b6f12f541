// How a tee (DDNet's character) runs, jumps and falls under the default tuning, in units and ticks.
//
// To save bandwidth, a DDNet server describes a tee only when it strays from what coasting would predict, so a
// snapshot's tee may be three seconds old. Every DDNet client has to bring it up to date, and that is what this is
// for. The hook is left out: a tee that hangs from one is placed less exactly.
import { symbolAt } from "./map.js";

export const TICKS_PER_SECOND = 50;
export const HALF_WIDTH = 14;
const GRAVITY = 0.5;
const GROUND = { speed: 10, accel: 2, friction: 0.5, jump: 13.2 };
const AIR = { speed: 5, accel: 1.5, friction: 0.95, jump: 12 };

const perSecond = (/** @type {number} */ value, power = 1) => value * TICKS_PER_SECOND ** power;
const jumpHeight = (/** @type {number} */ impulse) => (impulse * (impulse + GRAVITY)) / (2 * GRAVITY);

/** The same physics, as the protocol describes a body. */
export const BODY = /** @type {const} */ ({
  moves: "platformer",
  digital: true,
  radius: HALF_WIDTH,
  height: 2 * HALF_WIDTH,
  speed: perSecond(GROUND.speed),
  accel: perSecond(GROUND.accel, 2),
  air_speed: perSecond(AIR.speed),
  air_accel: perSecond(AIR.accel, 2),
  gravity: perSecond(GRAVITY, 2),
  jump_height: jumpHeight(GROUND.jump),
  min_jump_height: jumpHeight(GROUND.jump),
  air_jumps: 1,
  air_jump_height: jumpHeight(AIR.jump),
  weapon: { range: 700, shot_speed: 2200, cooldown: 0.125 },
});

/** @typedef {{x: number, y: number, vx: number, vy: number}} Tee */

/**
 * @param {string[]} rows
 * @param {number} x
 * @param {number} y
 */
const touchesFloor = (rows, x, y) =>
  symbolAt(rows, x - HALF_WIDTH, y) === "#" || symbolAt(rows, x + HALF_WIDTH, y) === "#";

/** @type {(rows: string[], x: number, y: number) => boolean} */
const overlaps = (rows, x, y) => touchesFloor(rows, x, y - HALF_WIDTH) || touchesFloor(rows, x, y + HALF_WIDTH);

/** @type {(rows: string[], tee: Tee) => boolean} */
export const isGrounded = (rows, { x, y }) => touchesFloor(rows, x, y + HALF_WIDTH + 5);

/**
 * Moves a tee on by one tick.
 * @param {string[]} rows
 * @param {Tee} tee
 * @param {number} direction -1, 0 or 1
 * @param {boolean} jumps whether a jump starts on this tick
 */
export function advance(rows, tee, direction, jumps = false) {
  const { speed, accel, friction, jump } = isGrounded(rows, tee) ? GROUND : AIR;
  tee.vy = jumps ? -jump : tee.vy + GRAVITY;
  if (direction === 0) tee.vx *= friction;
  else if (tee.vx * direction <= speed) tee.vx = direction * Math.min(tee.vx * direction + accel, speed);

  // Above 550 units a second, the game holds back sideways motion.
  const holdBack = 1.4 ** (-Math.max(perSecond(Math.hypot(tee.vx, tee.vy)) - 550, 0) / 2000);
  const steps = Math.floor(Math.hypot(tee.vx * holdBack, tee.vy)) + 1;
  for (let step = 0; step < steps; step++) {
    const [x, y] = [tee.x + (tee.vx * holdBack) / steps, tee.y + tee.vy / steps];
    const blocked = overlaps(rows, x, y);
    const stopsX = blocked && overlaps(rows, x, tee.y);
    const stopsY = blocked && overlaps(rows, tee.x, y);
    const hitsCorner = blocked && !stopsX && !stopsY;
    if (stopsX || hitsCorner) tee.vx = 0;
    else tee.x = x;
    if (stopsY || hitsCorner) tee.vy = 0;
    else tee.y = y;
  }
  // The game keeps what its network format can carry.
  [tee.x, tee.y] = [Math.round(tee.x), Math.round(tee.y)];
  [tee.vx, tee.vy] = [tee.vx, tee.vy].map((part) => (Math.sign(part) * Math.round(Math.abs(part) * 256)) / 256);
}
