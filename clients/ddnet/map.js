// A DDNet map as rows of the protocol's grid, with its hearts and the places where players appear.
import { readFileSync } from "node:fs";
import { TileId, TwMapParser } from "teeworlds/lib/components/twmap_parser.js";

export const TILE = 32;

/** @type {Record<number, string>} */
const SYMBOLS = {
  [TileId.SOLID]: "#",
  [TileId.NOHOOK]: "#",
  [TileId.DEATH]: "^",
  [TileId.FREEZE]: "^",
  [TileId.DFREEZE]: "^",
};

const SPAWN_TILES = [192, 193, 194]; // anybody's, red and blue
const HEART_TILE = 198;
/** In DDNet a heart heals nobody: it freezes a tee whose centre comes this near. */
export const HEART_REACH = 48;

/** @param {string} path */
export function readMap(path) {
  const { game_layer, front_layer } = TwMapParser.parse(readFileSync(path));
  if (!game_layer?.tiles) throw new Error(`${path} has no game layer`);
  const isDeadlyInFront = (/** @type {number} */ x, /** @type {number} */ y) =>
    SYMBOLS[front_layer?.tiles?.[y]?.[x]?.id ?? TileId.AIR] === "^";
  const rows = game_layer.tiles.map((row, y) =>
    row.map(({ id }, x) => SYMBOLS[id] ?? (isDeadlyInFront(x, y) ? "^" : ".")).join(""),
  );
  const { tiles } = game_layer;
  const placesOf = (/** @type {number[]} */ ids) =>
    tiles.flatMap((row, y) =>
      row.flatMap(({ id }, x) => (ids.includes(id) ? [[(x + 0.5) * TILE, (y + 0.5) * TILE]] : [])),
    );
  return { rows, spawns: placesOf(SPAWN_TILES), hearts: placesOf([HEART_TILE]) };
}

/**
 * The symbol under a point. As in the game, the edge tiles go on for ever.
 * @param {string[]} rows
 * @param {number} x
 * @param {number} y
 */
export function symbolAt(rows, x, y) {
  return rows[tileOf(y, rows.length)][tileOf(x, rows[0].length)];
}

/** @type {(units: number, count: number) => number} */
const tileOf = (units, count) => Math.min(Math.max(Math.floor((units + 0.5) / TILE), 0), count - 1);
