// Puts the JavaScript client under the orders of clients/tests, whose probe.py describes the commands.
// It runs in Node and in a page alike.
import { decode, encode } from "@msgpack/msgpack";
import { Client, UnderstudyError } from "understudy-client";

/** @type {Client} */
let client;
/** @type {string[]} */
let buttons = [];

/** @type {Record<string, (command: any) => unknown>} */
const commands = {
  open({ world, options: { stale_after, ...options } }) {
    client?.close();
    client = new Client(world, { ...options, staleAfter: stale_after, onWarning() {} });
    buttons = world.buttons ?? [];
  },
  recode: ({ bytes }) => ({ bytes: encode(decode(bytes)) }),
  world: ({ world }) => client.setWorld(world),
  brains: ({ files }) => client.loadBrains(files),
  spawn: ({ bot }) => void client.spawn(bot),
  despawn: ({ id }) => client.bots.forEach((bot) => bot.id === id && client.despawn(bot)),
  send: ({ event }) => client.send(event),

  async step({ entities }) {
    /** @type {object[]} */
    const errors = [];
    const events = await client.step(entities).catch((error) => {
      if (!(error instanceof UnderstudyError)) throw error;
      errors.push({ code: error.code, message: error.message });
      return [];
    });
    const bots = [...client.bots.values()].map((bot) => ({
      id: bot.id,
      move: bot.move,
      aim: bot.aim,
      down: buttons.filter((button) => bot.isPressed(button)),
      pressed: buttons.filter((button) => bot.justPressed(button)),
      released: buttons.filter((button) => bot.justReleased(button)),
      order: bot.order,
      state: bot.state,
      relative: bot.moveRelative([0, 2], [-1, 0]),
      point: bot.aimPoint([0, 0, 0], 10),
    }));
    return { bots, events, errors, connected: client.connected };
  },

  // Replies are decoded between steps, so in Node the cost is all the time that the event loop was busy.
  async bench({ entities, frames, pause }) {
    const busy = () => /** @type {any} */ (performance).eventLoopUtilization?.().active;
    const seconds = [];
    for (let frame = 0; frame < frames; frame++) {
      const [start, busyBefore] = [performance.now(), busy()];
      await client.step(entities);
      const stepped = performance.now() - start;
      for (const { id, pos } of entities) client.bots.get(id)?.move.forEach((move, axis) => (pos[axis] += move));
      await new Promise((resolve) => setTimeout(resolve, pause * 1000));
      seconds.push((busyBefore ? Number(busy()) - busyBefore : stepped) / 1000);
    }
    return { seconds };
  },
};

/** @param {string} line */
export async function run(line) {
  const command = /** @type {{do: string}} */ (decode(Uint8Array.from(atob(line), (letter) => letter.charCodeAt(0))));
  const reply = encode((await commands[command.do](command)) ?? {});
  return "@" + btoa(Array.from(reply, (byte) => String.fromCharCode(byte)).join(""));
}
