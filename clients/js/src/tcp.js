// Length-prefixed frames over TCP, for Node.
import { Buffer } from "node:buffer";
import { connect } from "node:net";
import { Link } from "./link.js";

const MAX_FRAME_BYTES = 64 << 20;

/** @param {string} address */
export function splitAddress(address) {
  const [, host, port] = /^\[?(.+?)\]?:(\d+)$/.exec(address.trim()) ?? [];
  if (!(Number(port) > 0 && Number(port) < 65536))
    throw new TypeError(`the address is "${address}"; expected HOST:PORT, such as 127.0.0.1:7411`);
  return { host, port: Number(port) };
}

export class TcpLink extends Link {
  #socket;
  /** @type {Buffer} */
  #partial = Buffer.alloc(0);

  /** @param {{host: string, port: number}} address */
  constructor(address) {
    super();
    this.#socket = connect({ ...address, noDelay: true })
      .on("data", (/** @type {Buffer} */ chunk) => this.#cutFrames(chunk))
      .on("error", (/** @type {Error & {code?: string}} */ error) => this.close(error.message || error.code))
      .on("close", () => this.close("the server closed the connection"));
  }

  get backedUp() {
    return this.#socket.writableLength > 0;
  }

  /** @param {Uint8Array} message */
  send(message) {
    const frame = Buffer.allocUnsafe(4 + message.length);
    frame.writeUInt32BE(message.length);
    frame.set(message, 4);
    if (!this.failure) this.#socket.write(frame);
  }

  /** @override @param {string} [why] */
  close(why) {
    this.#socket.destroy();
    super.close(why);
  }

  /** @param {Buffer} chunk */
  #cutFrames(chunk) {
    let bytes = this.#partial.length ? Buffer.concat([this.#partial, chunk]) : chunk;
    while (bytes.length >= 4 && !this.failure) {
      const end = 4 + bytes.readUInt32BE();
      if (end > MAX_FRAME_BYTES) return this.refuseStranger();
      if (end > bytes.length) break;
      this.accept(bytes.subarray(4, end));
      bytes = bytes.subarray(end);
    }
    this.#partial = bytes;
  }
}
