/* Asks the server for things. The page pulls each frame when it is ready for one, so a slow page misses frames
 * and the server never queues any. */

export const NONE = 0xffffffff;
export const MOVES = ["stick", "thrust", "platformer", "first_person"];
export const CROSSINGS = ["walk", "jump", "drop", "ladder", "lift", "door", "teleport", "action"];

/** @typedef {Record<string, string | number | undefined>} Query */

/** An answer from the server, as against none at all. */
export class Refusal extends Error {}

/** @param {string} call @param {Query} query */
async function get(call, query) {
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const response = await fetch(
        `api/${call}?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`,
    );
    if (!response.ok) throw new Refusal(await response.text());
    return response;
}

/** @returns {Promise<Listing>} */
export const getListing = async () => (await get("matches", {})).json();
/** @param {Query} query @returns {Promise<Setting>} */
export const getSetting = async (query) => (await get("level", query)).json();
/** @param {Query} query @returns {Promise<Zones>} */
export const getZones = async (query) => (await get("zones", query)).json();
/** @param {Query} query @returns {Promise<Overview>} */
export const getOverview = async (query) => (await get("timeline", query)).json();
/** @param {Query} query */
export const getFrame = async (query) => new Frame(await (await get("frame", query)).arrayBuffer());

/** One moment of a match: a JSON head, then columns of entities, bots and routes. */
export class Frame {
    /** @type {Map<number, number> | undefined} */
    #rows;

    /** @param {ArrayBuffer} bytes */
    constructor(bytes) {
        const headSize = new DataView(bytes).getUint32(0, true);
        /** @type {FrameHead} */
        this.head = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, headSize)));
        this.byteLength = bytes.byteLength;
        /** The bot that the head's detail, reason and feed are about. @type {number | undefined} */
        this.subject = undefined;

        /** @type {Map<string, Uint32Array | Float32Array>} */
        const columns = new Map();
        let at = 4 + headSize;
        for (const [name, type, count] of this.head.columns) {
            columns.set(name, type === "u32" ? new Uint32Array(bytes, at, count) : new Float32Array(bytes, at, count));
            at += 4 * count;
        }
        /**
         * @template {string} Key
         * @param {string} prefix @param {Key[]} keys
         */
        const group = (prefix, keys) =>
            /** @type {Record<Key, Uint32Array | Float32Array>} */ (
                Object.fromEntries(keys.map((key) => [key, columns.get(prefix + key) ?? new Uint32Array()]))
            );
        this.entities = group("", ["id", "kind", "team", "holder", "pos", "vel", "facing", "size", "radius"]);
        this.bots = group("bot.", [
            "id",
            "row",
            "brain",
            "state",
            "moves",
            "stuck",
            "radius",
            "height",
            "move",
            "aim",
            "buttons",
            "route_end",
        ]);
        this.routes = group("route.", ["pos", "how"]);
        this.stats = new Map(
            [...columns].filter(([name]) => name.startsWith("stat.")).map(([name, values]) => [name.slice(5), values]),
        );
    }

    /** A bot's place in `bots`, or -1. @param {number | undefined} id */
    botIndex(id) {
        return id === undefined ? -1 : this.bots.id.indexOf(id);
    }

    /** @param {number} id */
    rowOf(id) {
        this.#rows ??= new Map(Array.from(this.entities.id, (each, row) => [each, row]));
        return this.#rows.get(id);
    }

    /** @param {number} bot */
    stateOf(bot) {
        return this.head.labels[this.bots.state[bot]];
    }

    /** @param {number} bot */
    brainOf(bot) {
        return this.head.labels[this.bots.brain[bot]];
    }

    /** @param {number} row */
    kindOf(row) {
        return this.head.kinds[this.entities.kind[row]];
    }
}
