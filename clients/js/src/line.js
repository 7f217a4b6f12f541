// Keeps a welcomed connection to a server. A new connection is dialled beside the old one and takes over once it is
// welcomed, so a draining server keeps playing until its successor answers.

/** @import { Transport } from "./link.js" */
/** @import { Message } from "./types.js" */

const RETRY_SECONDS = 0.25;

export const now = () => performance.now() / 1000;

/**
 * @typedef {object} Listener
 * @property {() => void} welcomed A new connection has taken over, and knows nothing yet.
 * @property {(message: Message) => void} heard
 * @property {(error: Message) => void} refused The first handshake was turned down.
 * @property {() => void} down There is no connection; called at every failed try.
 */

export class Line {
  /** @type {Transport | undefined} */
  link;
  whyDown = "no answer";
  /** @type {Transport | undefined} */
  #next;
  #dialAt = 0;
  #dialledAt = 0;
  #silentSince = NaN;
  #draining = false;
  #welcomedOnce = false;
  #wake = () => {};
  #open;
  #hello;
  #timeout;
  #listener;

  /**
   * @param {() => Transport} open
   * @param {Uint8Array<ArrayBuffer>} hello
   * @param {number} timeout
   * @param {Listener} listener
   */
  constructor(open, hello, timeout, listener) {
    this.#open = open;
    this.#hello = hello;
    this.#timeout = timeout;
    this.#listener = listener;
  }

  /** @param {number} patience seconds that the server may stay silent; Infinity if it owes nothing */
  pump(patience) {
    const link = this.link;
    if (link) {
      const messages = link.receive();
      for (const message of messages) this.#handle(link, message);
      if (messages.length || patience === Infinity) this.#silentSince = NaN;
      else if (Number.isNaN(this.#silentSince)) this.#silentSince = now();
      else if (now() - this.#silentSince > patience) link.close(`no answer for ${patience} s`);
      if (link.failure) {
        this.link = undefined;
        this.#report(link);
      }
    }
    if (this.#draining || !this.link) this.#dial();
  }

  /** Resolves when there is something to pump, or soon anyway. @returns {Promise<void>} */
  activity() {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, 50);
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  close() {
    this.link?.close();
    this.#next?.close();
    this.link = this.#next = undefined;
  }

  #dial() {
    if (!this.#next) {
      if (now() < this.#dialAt) return;
      this.#next = this.#open();
      this.#next.onActivity = () => this.#wake();
      this.#next.send(this.#hello);
      this.#dialledAt = now();
    }
    const link = this.#next;
    for (const message of link.receive()) {
      if (link !== this.link && message.type === "welcome") this.#takeOver(link);
      else if (link === this.link) this.#handle(link, message);
      else if (message.type === "error") {
        this.#handle(link, { ...message, fatal: true });
        if (!this.#welcomedOnce) this.#listener.refused(message);
      }
    }
    if (link === this.link) return;
    if (now() - this.#dialledAt > this.#timeout) link.close(`no answer for ${this.#timeout} s`);
    if (link.failure) {
      this.#next = undefined;
      this.#dialAt = now() + RETRY_SECONDS;
      if (!this.link) this.#report(link);
    }
  }

  /** @param {Transport} link */
  #takeOver(link) {
    this.link?.close();
    this.link = link;
    this.#next = undefined;
    this.#dialAt = now() + RETRY_SECONDS;
    this.#silentSince = NaN;
    this.#draining = false;
    this.#welcomedOnce = true;
    this.#listener.welcomed();
  }

  /**
   * @param {Transport} link
   * @param {Message} message
   */
  #handle(link, message) {
    if (message.type === "draining") this.#draining = true;
    else if (message.type === "error" && message.fatal) {
      link.close();
      link.failure = message.message;
    } else this.#listener.heard(message);
  }

  /** @param {Transport} link */
  #report(link) {
    this.whyDown = link.failure;
    this.#listener.down();
  }
}
