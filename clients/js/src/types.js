// The shapes that the package's calls take and give. Their keys are the protocol's own: see protocol/SPEC.md.

/** @typedef {ArrayLike<number>} Vector Two or three components, as the world's `dims` says. */

/**
 * @typedef {object} World
 * @property {Record<string, unknown>} [level] Open space if absent.
 * @property {"lockstep" | "realtime"} [mode]
 * @property {string[]} [buttons]
 * @property {number} [seed]
 * @property {number} [tick_rate]
 * @property {2 | 3} [dims]
 * @property {"-y" | "y" | "z"} [up]
 * @property {"right" | "left"} [handed]
 * @property {"centre" | "feet"} [anchor]
 * @property {string[]} [kinds] The game's own kinds. Those that the shipped brains know need no listing.
 * @property {Record<string, string>} [kind_map]
 * @property {"server" | "game"} [sight]
 * @property {string} [name]
 */

/**
 * @typedef {object} Entity
 * @property {number} id
 * @property {string} kind
 * @property {Vector} pos
 * @property {Vector} [vel]
 * @property {Vector} [facing]
 * @property {number} [team]
 * @property {number} [radius]
 * @property {Vector} [size]
 * @property {number} [holder]
 * @property {Record<string, number | boolean>} [stats]
 */

/**
 * @typedef {{moves: "stick" | "thrust" | "platformer" | "first_person", radius: number, speed: number}
 *   & Record<string, unknown>} Body
 */

/**
 * @typedef {object} Spawn
 * @property {number} id The entity that the bot drives.
 * @property {string} brain
 * @property {Body} body
 * @property {number} [skill]
 * @property {Record<string, unknown>} [params]
 * @property {Record<string, string | false>} [actions]
 */

/**
 * @typedef {object} Options
 * @property {string} [address] HOST:PORT in Node; a ws:// or wss:// URL in a page.
 * @property {string} [token]
 * @property {string} [match] The name of a match that several connections share.
 * @property {number} [timeout] Seconds that a silent server gets; 10 by default.
 * @property {number} [staleAfter] Seconds of game time after which controls lapse to neutral; 0.5 by default.
 * @property {(message: string) => void} [onWarning] `console.warn` by default.
 */

/** @typedef {{type: string} & Record<string, any>} Message A message or an event. */

export {};
