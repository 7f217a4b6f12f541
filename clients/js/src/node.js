// The package as Node sees it: a client over TCP that takes its defaults from the environment.
import { env } from "node:process";
import { BaseClient } from "./client.js";
import { splitAddress, TcpLink } from "./tcp.js";

export { Bot } from "./bot.js";
export { UnderstudyError } from "./client.js";

/** @typedef {import("./types.js").World} World */
/** @typedef {import("./types.js").Entity} Entity */
/** @typedef {import("./types.js").Spawn} Spawn */
/** @typedef {import("./types.js").Options} Options */
/** @typedef {import("./types.js").Message} Message */

export class Client extends BaseClient {
  /**
   * @param {World} world
   * @param {Options} [options]
   */
  constructor(world, options = {}) {
    const address = options.address || env.UNDERSTUDY_ADDR || "127.0.0.1:7411";
    const token = options.token || env.UNDERSTUDY_TOKEN || undefined;
    const host = splitAddress(address);
    /** @type {World} */
    const overrides = {};
    if (env.UNDERSTUDY_SEED) overrides.seed = Number(env.UNDERSTUDY_SEED);
    if (env.UNDERSTUDY_MODE) overrides.mode = /** @type {World["mode"]} */ (env.UNDERSTUDY_MODE);
    super(world, { ...options, address, token }, () => new TcpLink(host), overrides);
  }
}
