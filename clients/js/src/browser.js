// The package as a page sees it: a client over WebSocket.
import { BaseClient } from "./client.js";
import { WebSocketLink } from "./websocket.js";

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
    const address = options.address || "ws://127.0.0.1:7412/ws";
    if (!/^wss?:\/\//.test(address))
      throw new TypeError(`the address is "${address}"; a page needs a URL, such as ws://127.0.0.1:7412/ws`);
    const url = new URL(address);
    if (options.match) url.searchParams.set("match", options.match); // a balancer cannot read a page's frames
    super(world, { ...options, address }, () => new WebSocketLink(url.href));
  }
}
