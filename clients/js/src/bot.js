// A bot as the game meets it: a gamepad to read, and orders to give.

/** @import { Message, Vector } from "./types.js" */

/** Made by `Client.spawn`. Its controls change only during `Client.step`. */
export class Bot {
  /** @type {[number, number]} */
  move = [0, 0];
  /** @type {number[]} */
  aim;
  /** The name of the brain's current state. */
  state = "";
  /** How the last `goto` stands. @type {"none" | "going" | "arrived" | "failed"} */
  order = "none";
  /** Button masks, which the client keeps. */
  buttons = { held: 0, pressed: 0, released: 0 };
  #bits;
  #send;

  /**
   * @param {number} id
   * @param {number} dims
   * @param {Map<string, number>} bits
   * @param {(event: Message) => void} send
   */
  constructor(id, dims, bits, send) {
    /** @readonly */
    this.id = id;
    this.aim = Array(dims).fill(0);
    this.#bits = bits;
    this.#send = send;
  }

  /**
   * True while the button is down, and for one step after a tap that fell between two steps.
   * @param {string} button
   */
  isPressed(button) {
    return this.#has(this.buttons.held | this.buttons.pressed, button);
  }

  /** @param {string} button */
  justPressed(button) {
    return this.#has(this.buttons.pressed, button);
  }

  /** @param {string} button */
  justReleased(button) {
    return this.#has(this.buttons.released, button);
  }

  /**
   * The stick as a player would push it under a camera, whose axes are given along the ground.
   * @param {Vector} right
   * @param {Vector} forward
   */
  moveRelative(right, forward) {
    const [x, y] = this.move;
    return [right, forward].map((axis) => (x * axis[0] + y * axis[1]) / (Math.hypot(axis[0], axis[1]) || 1));
  }

  /**
   * Where a mouse would be: `distance` from `origin` along the aim.
   * @param {Vector} origin
   * @param {number} distance
   */
  aimPoint(origin, distance) {
    return this.aim.map((component, axis) => origin[axis] + component * distance);
  }

  /**
   * Orders the bot to a place. `order` tells how it goes.
   * @param {Vector} pos
   * @param {number} [radius] how near is near enough
   */
  goto(pos, radius) {
    this.#send({ type: "goto", bot: this.id, pos: Array.from(pos), radius });
  }

  stop() {
    this.#send({ type: "stop", bot: this.id });
  }

  /** @param {number} value from 0 to 1 */
  setSkill(value) {
    this.#send({ type: "skill", bot: this.id, value });
  }

  /**
   * @param {string} name
   * @param {number | boolean} value
   */
  setFlag(name, value) {
    this.#send({ type: "flag", bot: this.id, name, value });
  }

  /**
   * @param {number} mask
   * @param {string} button
   */
  #has(mask, button) {
    const bit = this.#bits.get(button);
    if (bit === undefined)
      throw new RangeError(`no button "${button}"; the world's buttons are [${[...this.#bits.keys()].join(", ")}]`);
    return (mask & bit) !== 0;
  }
}

/**
 * @param {Bot} bot
 * @param {number} mask the buttons that are down now
 */
export function hold({ buttons }, mask) {
  buttons.pressed |= mask & ~buttons.held;
  buttons.released |= buttons.held & ~mask;
  buttons.held = mask;
}

/** @param {Bot} bot */
export function letGo(bot) {
  bot.move.fill(0);
  bot.aim.fill(0);
  hold(bot, 0);
}
