// One binary WebSocket message a frame, for pages.
import { Link } from "./link.js";

// A browser counts what it has queued for a moment even when the connection is keeping up.
const BACKED_UP_BYTES = 256 << 10;

export class WebSocketLink extends Link {
  #socket;
  /** @type {Uint8Array<ArrayBuffer>[]} */
  #early = [];

  /** @param {string} url */
  constructor(url) {
    super();
    this.#socket = new WebSocket(url);
    this.#socket.binaryType = "arraybuffer";
    // A browser does not tell a page why it could not connect.
    let why = `could not connect; a server lets this page in with --allow-origin ${globalThis.location?.origin}`;
    this.#socket.onopen = () => {
      why = "the server closed the connection";
      this.#early.splice(0).forEach((message) => this.send(message));
    };
    this.#socket.onmessage = ({ data }) => this.accept(new Uint8Array(data));
    this.#socket.onclose = ({ reason }) => this.close(reason || why);
  }

  get backedUp() {
    return this.#socket.bufferedAmount > BACKED_UP_BYTES;
  }

  /** @param {Uint8Array<ArrayBuffer>} message */
  send(message) {
    if (this.#socket.readyState === WebSocket.CONNECTING) this.#early.push(message);
    else if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(message);
  }

  /** @override @param {string} [why] */
  close(why) {
    this.#socket.close();
    super.close(why);
  }
}
