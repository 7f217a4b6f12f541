// Packs entities into the protocol's columns. Typed arrays are little-endian wherever JavaScript games run.

/** @import { Entity } from "./types.js" */

const NO_ENTITY = 0xffffffff;

export const SHIPPED_KINDS = [
  ...["player", "weapon", "projectile", "poi", "loot", "key", "door"],
  ...["switch", "exit", "target", "trinket", "base", "obstacle", "hazard"],
];

/**
 * @param {Entity} entity
 * @param {string} key
 * @param {number} value
 */
function wholeNumber(entity, key, value) {
  if (value >>> 0 !== value) throw new TypeError(`entity ${entity.id}: ${key} is ${value}; expected 0 to 4294967294`);
  return value;
}

/**
 * Leaves out the columns that no entity uses.
 * @param {readonly Entity[]} entities
 * @param {Map<string, number>} kinds
 * @param {number} dims
 */
export function packEntities(entities, kinds, dims) {
  const count = entities.length;
  const id = new Uint32Array(count);
  const kind = new Uint32Array(count);
  const pos = new Float32Array(count * dims);
  const absent = (/** @type {number} */ width) => new Float32Array(count * width).fill(NaN);
  let vel, facing, size, radius, team, holder;
  /** @type {Record<string, Float32Array> | undefined} */
  let stats;

  /** @type {(column: Float32Array, row: number, key: string, vector: ArrayLike<number>) => void} */
  const put = (column, row, key, vector) => {
    if (vector?.length !== dims) throw new TypeError(`entity ${id[row]}: ${key} should be a list of ${dims} numbers`);
    for (let axis = 0; axis < dims; axis++) column[row * dims + axis] = vector[axis];
  };

  for (let row = 0; row < count; row++) {
    const entity = entities[row];
    const kindNumber = kinds.get(entity.kind);
    if (kindNumber === undefined)
      throw new TypeError(`entity ${entity.id}: kind is "${entity.kind}"; list it in the world's kinds or kind_map`);
    id[row] = wholeNumber(entity, "id", entity.id);
    kind[row] = kindNumber;
    put(pos, row, "pos", entity.pos);
    if (entity.vel) put((vel ??= absent(dims)), row, "vel", entity.vel);
    if (entity.facing) put((facing ??= absent(dims)), row, "facing", entity.facing);
    if (entity.size) put((size ??= new Float32Array(count * dims)), row, "size", entity.size);
    if (entity.radius) (radius ??= new Float32Array(count))[row] = entity.radius;
    if (entity.team) (team ??= new Uint32Array(count))[row] = wholeNumber(entity, "team", entity.team);
    if (entity.holder != null)
      (holder ??= new Uint32Array(count).fill(NO_ENTITY))[row] = wholeNumber(entity, "holder", entity.holder);
    for (const name in entity.stats) {
      stats ??= /** @type {Record<string, Float32Array>} */ (Object.create(null));
      (stats[name] ??= absent(1))[row] = Number(entity.stats[name]);
    }
  }
  return { id, kind, pos, vel, facing, size, radius, team, holder, stats };
}
