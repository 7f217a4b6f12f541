// What the two transports share: a queue of decoded messages, and a reason once the connection is dead.
import { Decoder, Encoder } from "@msgpack/msgpack";

/** @import { Message } from "./types.js" */

const encoder = new Encoder({ ignoreUndefined: true });
const decoder = new Decoder();

/** @param {Message} message */
export const encode = (message) => encoder.encode(message);

export class Link {
  /** Why the link is dead, or "" while it lives. */
  failure = "";
  /** Called when a message comes or the link dies. */
  onActivity = () => {};
  /** @type {Message[]} */
  #inbox = [];

  /** The messages that have come since the last call. */
  receive() {
    return this.#inbox.splice(0);
  }

  /** @param {Uint8Array} bytes one whole message, which the link may keep */
  accept(bytes) {
    let message;
    try {
      message = /** @type {Message} */ (decoder.decode(bytes));
    } catch {
      return this.refuseStranger();
    }
    if (typeof message?.type !== "string") return this.refuseStranger();
    this.#inbox.push(message);
    this.onActivity();
  }

  refuseStranger() {
    this.close("the reply is not the Understudy protocol; is that the right port?");
  }

  close(why = "closed") {
    this.failure ||= why;
    this.onActivity();
  }
}

/** @typedef {Link & {send(message: Uint8Array<ArrayBuffer>): void, readonly backedUp: boolean}} Transport */
