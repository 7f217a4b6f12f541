// The connection as a game sees it: describe the world, spawn bots, and call `step` once a tick. The client remembers
// the world, the brains, the bots and their standing orders, and tells them to each new connection.
import { Bot, hold, letGo } from "./bot.js";
import { packEntities, SHIPPED_KINDS } from "./columns.js";
import { Line, now } from "./line.js";
import { encode } from "./link.js";

/** @import { Transport } from "./link.js" */
/** @import { Entity, Message, Options, Spawn, World } from "./types.js" */
/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

const PROTOCOL = 1;
const SET_UP_SECONDS = 120; // preparing a large level takes far longer than a tick
const STANDING = ["goto", "flag", "skill", "sees", "debug"];
const SET_UP_REPLIES = ["ready", "spawned", "despawned", "loaded", "error"];

/** What the server refused. `code` is its error code, or `unreachable` when a lockstep game found no server in time. */
export class UnderstudyError extends Error {
  /** @override */
  name = "UnderstudyError";

  /** @param {Record<string, any>} error */
  constructor({ code, message }) {
    super(message);
    /** @type {string} */
    this.code = code;
  }
}

const standingKey = (/** @type {Message} */ { type, bot, name }) => `${type} ${bot} ${name}`;
const view = (/** @type {Uint8Array} */ bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export class BaseClient {
  /** @type {Map<number, Bot>} */
  bots = new Map();
  /** The number that the next snapshot will carry. */
  tick = 0;
  /** True if `step` waits for the server. A playtest turns it on. */
  lockstep = true;

  #line;
  #address;
  #timeout;
  #staleAfter;
  #onWarning;
  #overrides;

  /** @type {Bytes} */
  #world = new Uint8Array();
  #dims = 2;
  #tickSeconds = 1 / 60;
  /** @type {Map<string, number>} */
  #kinds = new Map();
  /** @type {Map<string, number>} */
  #bits = new Map();
  /** @type {Record<string, string>} */
  #brains = {};
  /** @type {Set<Record<string, string>>} */
  #unconfirmedBrains = new Set();
  /** @type {Map<Bot, Bytes>} */
  #spawns = new Map();
  /** @type {Map<string, Message>} */
  #standing = new Map();
  /** The tick that carried each event, once one has. @type {WeakMap<Message, number>} */
  #sentAt = new WeakMap();

  /** What to do with the reply to each set-up request that has none yet. @type {((error?: Message) => void)[]} */
  #awaited = [];
  #ready = false;
  #resendStanding = false;
  #outageTold = false;
  #stepping = false;
  #closed = false;
  /** @type {UnderstudyError | undefined} */
  #refusal;

  /** @type {number | undefined} */
  #applied;
  #asked = -1;
  #answered = -1;
  #freshAt = -1;
  /** @type {Message[]} */
  #eventsOut = [];
  /** @type {Message[]} */
  #eventsIn = [];
  /** @type {UnderstudyError[]} */
  #errors = [];

  /**
   * @param {World} world
   * @param {Options & {address: string}} options
   * @param {() => Transport} open
   * @param {World} [overrides] keys that win over those of every world
   */
  constructor(world, options, open, overrides = {}) {
    this.#address = options.address;
    this.#timeout = options.timeout ?? 10;
    this.#staleAfter = options.staleAfter ?? 0.5;
    this.#onWarning = options.onWarning ?? ((/** @type {string} */ text) => console.warn(`Understudy: ${text}`));
    this.#overrides = overrides;
    const hello = encode({ type: "hello", protocol: PROTOCOL, token: options.token, match: options.match });
    this.#line = new Line(open, hello, this.#timeout, {
      welcomed: () => this.#startAfresh(),
      heard: (message) => this.#handle(message),
      refused: (error) => this.#refuse(error),
      down: () => this.#noteOutage(),
    });
    this.setWorld(world);
  }

  /** True while a server has accepted the world. */
  get connected() {
    return this.#ready;
  }

  /**
   * Changes the level. The bots start afresh in it, without their `goto` orders.
   * @param {World} world
   */
  setWorld(world) {
    const kinds = [...new Set([...(world.kinds ?? []), ...Object.keys(world.kind_map ?? {}), ...SHIPPED_KINDS])];
    const message = { ...world, ...this.#overrides, type: "world", kinds };
    this.#world = encode(message);
    this.lockstep = message.mode !== "realtime";
    this.#kinds = new Map(kinds.map((kind, number) => [kind, number]));
    this.#dims = world.dims ?? 2;
    this.#tickSeconds = 1 / (world.tick_rate ?? 60);
    this.#bits.clear();
    world.buttons?.forEach((name, bit) => this.#bits.set(name, 1 << bit));
    for (const bot of this.bots.values()) {
      bot.aim.length = this.#dims;
      letGo(bot);
      this.#endOrder(bot, "none");
    }
    this.#sendWorld();
  }

  /**
   * Adds or replaces brain files.
   * @param {Record<string, string>} files names and YAML text
   */
  loadBrains(files) {
    const batch = { ...files };
    this.#unconfirmedBrains.add(batch);
    if (this.#ready) this.#sendBrains(batch);
  }

  /**
   * Asks for a bot. If the server refuses it, a later `step` rejects with the reason and the bot leaves `bots`.
   * @param {Spawn} spawn
   */
  spawn(spawn) {
    if (this.bots.has(spawn.id)) throw new RangeError(`there is a bot ${spawn.id} already`);
    const bot = new Bot(spawn.id, this.#dims, this.#bits, (event) => this.send(event));
    const message = encode({ type: "spawn", bots: [spawn] });
    this.bots.set(bot.id, bot);
    this.#spawns.set(bot, message);
    if (this.#ready) this.#sendSpawn(bot, message);
    return bot;
  }

  /** @param {Bot} bot */
  despawn(bot) {
    if (this.#forget(bot) && this.#ready) this.#request(encode({ type: "despawn", ids: [bot.id] }), () => {});
  }

  /**
   * Adds one of the protocol's events, such as `noise` or `damage`, to the next snapshot.
   * @param {Message} event
   */
  send(event) {
    event = structuredClone(event);
    const bot = this.bots.get(event.bot);
    if (STANDING.includes(event.type) && (bot || event.bot == null)) {
      this.#standing.delete(standingKey(event)); // so that they are told again in the order given
      this.#standing.set(standingKey(event), event);
    }
    if (bot && event.type === "goto") bot.order = "going";
    else if (bot && event.type === "stop") this.#endOrder(bot, "none");
    this.#eventsOut.push(event);
  }

  /**
   * Sends a snapshot, updates every bot's controls, and resolves to the server's events. In lockstep mode that takes
   * until the server has answered. In realtime mode it is all done by the time the call returns. It rejects with an
   * `UnderstudyError` for whatever the server refused, and can be called again afterwards.
   * @param {readonly Entity[]} entities everything that exists now
   * @param {number} [dt] seconds since the last step, for a game with no fixed tick
   * @returns {Promise<Message[]>}
   */
  async step(entities, dt) {
    if (this.#closed) throw new Error("the client is closed");
    if (this.#stepping) throw new Error("in lockstep mode, await each step before the next");
    const columns = packEntities(entities, this.#kinds, this.#dims);
    const snapshot = { type: "snapshot", tick: this.tick, dt: dt || undefined, entities: columns };
    for (const { buttons } of this.bots.values()) buttons.pressed = buttons.released = 0;
    if (this.lockstep) {
      this.#stepping = true;
      await this.#exchange(snapshot).finally(() => (this.#stepping = false));
    } else {
      const used = this.#applied; // these entities moved under the controls from before this step's news
      this.#pump();
      if (this.#ready && !this.#line.link?.backedUp) this.#sendSnapshot(snapshot, used);
    }
    if (!this.#ready) this.#eventsOut = [];
    if ((this.tick - this.#freshAt) * (dt || this.#tickSeconds) > this.#staleAfter) this.bots.forEach(letGo);
    this.tick++;
    if (this.#errors.length) throw this.#errors.shift();
    return this.#eventsIn.splice(0);
  }

  close() {
    this.#line.close();
    this.#ready = false;
    this.#closed = true;
  }

  /** @param {Message} snapshot */
  async #exchange(snapshot) {
    const deadline = now() + this.#timeout;
    this.#pump();
    while (this.#answered !== this.tick) {
      if (this.#refusal) {
        if (!this.#errors.includes(this.#refusal)) this.#errors.push(this.#refusal);
        return;
      }
      if (this.#ready && this.#asked !== this.tick) this.#sendSnapshot(snapshot, this.#applied);
      await this.#line.activity();
      if (this.#closed) return;
      this.#pump();
      if (!this.#line.link && now() > deadline) {
        this.#errors.push(new UnderstudyError({ code: "unreachable", message: this.#outageText() }));
        return;
      }
    }
  }

  #pump() {
    if (this.#awaited.length) this.#line.pump(Math.max(this.#timeout, SET_UP_SECONDS));
    else this.#line.pump(this.#answered < this.#asked ? this.#timeout : Infinity);
  }

  /**
   * @param {Message} snapshot
   * @param {number | undefined} applied
   */
  #sendSnapshot(snapshot, applied) {
    let events = this.#eventsOut.splice(0);
    if (this.#resendStanding)
      events = [...this.#standing.values(), ...events.filter((e) => e.type !== "stop" && !STANDING.includes(e.type))];
    this.#resendStanding = false;
    this.#asked = this.tick;
    for (const event of events) this.#sentAt.set(event, this.tick);
    this.#line.link?.send(encode({ ...snapshot, applied, events }));
  }

  /**
   * @param {Bytes} message
   * @param {(error?: Message) => void} settle
   */
  #request(message, settle) {
    this.#line.link?.send(message);
    if (this.#line.link) this.#awaited.push(settle);
  }

  #startAfresh() {
    this.#asked = -1;
    this.#awaited = [];
    this.#sendWorld();
  }

  #sendWorld() {
    const world = this.#world;
    this.#ready = false;
    this.#refusal = this.#applied = undefined;
    this.#request(world, (error) => {
      if (world !== this.#world) return;
      // Another server, or a later try, may have room.
      if (error?.code === "server_full") return this.#line.link?.close(error.message);
      if (error) return this.#refuse(error);
      this.#outageTold = false;
      this.#ready = this.#resendStanding = true;
      if (Object.keys(this.#brains).length) this.#sendBrains(this.#brains);
      this.#unconfirmedBrains.forEach((files) => this.#sendBrains(files));
      this.#spawns.forEach((spawn, bot) => this.#sendSpawn(bot, spawn));
    });
  }

  /** @param {Record<string, string>} files */
  #sendBrains(files) {
    this.#request(encode({ type: "brains", files }), (error) => {
      this.#unconfirmedBrains.delete(files);
      if (error) this.#errors.push(new UnderstudyError(error));
      else Object.assign(this.#brains, files);
    });
  }

  /**
   * @param {Bot} bot
   * @param {Bytes} spawn
   */
  #sendSpawn(bot, spawn) {
    this.#request(spawn, (error) => {
      if (!error) return;
      this.#forget(bot);
      this.#errors.push(new UnderstudyError(error));
    });
  }

  #outageText() {
    return `no Understudy server at ${this.#address} (${this.#line.whyDown}); is \`understudy serve\` running?`;
  }

  #noteOutage() {
    this.#ready = false;
    if (this.#outageTold || this.#refusal) return;
    this.#outageTold = true;
    this.#takeEvent({ type: "warning", code: "disconnected", message: this.#outageText() }, this.tick);
  }

  /**
   * Nothing can be played until the game or the server changes.
   * @param {Message} error
   */
  #refuse(error) {
    if (!this.#refusal) this.#errors.push((this.#refusal = new UnderstudyError(error)));
  }

  /** @param {Message} message */
  #handle(message) {
    if (message.type === "controls") this.#takeControls(message);
    else if (message.type === "error" && message.tick != null) {
      this.#answered = message.tick;
      this.#dropRefusedOrders(message.tick);
      this.#errors.push(new UnderstudyError(message));
    } else if (SET_UP_REPLIES.includes(message.type))
      this.#awaited.shift()?.(message.type === "error" ? message : undefined);
    for (const event of message.events ?? []) this.#takeEvent(event, message.tick ?? this.tick);
  }

  /** @param {Message} message */
  #takeControls({ tick, bots }) {
    this.#answered = this.#applied = this.#freshAt = tick;
    if (!bots?.id || !this.#ready) return;
    const [id, move, aim, buttons] = [bots.id, bots.move, bots.aim, bots.buttons].map(view);
    const dims = this.#dims;
    for (let row = 0; row < id.byteLength / 4; row++) {
      const bot = this.bots.get(id.getUint32(row * 4, true));
      if (!bot) continue;
      bot.move[0] = move.getFloat32(row * 8, true);
      bot.move[1] = move.getFloat32(row * 8 + 4, true);
      for (let axis = 0; axis < dims; axis++) bot.aim[axis] = aim.getFloat32((row * dims + axis) * 4, true);
      hold(bot, buttons.getInt32(row * 4, true));
    }
  }

  /**
   * @param {Message} event
   * @param {number} tick
   */
  #takeEvent(event, tick) {
    const bot = this.bots.get(event.bot);
    if (event.type === "warning") this.#onWarning(event.message);
    else if (bot && event.type === "state") bot.state = event.to;
    else if (bot && (event.type === "arrived" || event.type === "failed")) {
      const order = this.#standing.get(standingKey({ type: "goto", bot: bot.id }));
      const replacedSince = !order || (this.#sentAt.get(order) ?? Infinity) > tick;
      if (replacedSince) return;
      this.#endOrder(bot, event.type);
    }
    this.#eventsIn.push(event);
  }

  /**
   * @param {Bot} bot
   * @param {Bot["order"]} outcome
   */
  #endOrder(bot, outcome) {
    bot.order = outcome;
    this.#standing.delete(standingKey({ type: "goto", bot: bot.id }));
  }

  /**
   * One of them may be what was wrong, so none is sent again.
   * @param {number} tick
   */
  #dropRefusedOrders(tick) {
    for (const [key, event] of this.#standing) {
      if (this.#sentAt.get(event) !== tick) continue;
      this.#standing.delete(key);
      const bot = this.bots.get(event.bot);
      if (bot && event.type === "goto") bot.order = "failed";
    }
  }

  /** @param {Bot} bot */
  #forget(bot) {
    if (!this.#spawns.delete(bot)) return false;
    this.bots.delete(bot.id);
    for (const [key, event] of this.#standing) if (event.bot === bot.id) this.#standing.delete(key);
    this.#eventsOut = this.#eventsOut.filter((event) => event.bot !== bot.id || event.type === "check");
    letGo(bot);
    bot.buttons.pressed = bot.buttons.released = 0;
    return true;
  }
}
