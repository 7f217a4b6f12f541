/* Draws zones as tinted areas, and the portals that join them. */
import { traceCrossing } from "./thoughts.js";

/** @typedef {import("./pen.js").Pen} Pen */

/** Steps of the golden angle keep neighbouring numbers far apart in hue. @param {number} zone @param {number} alpha */
const tint = (zone, alpha) => `hsl(${(zone * 137.5) % 360} 70% 62% / ${alpha})`;

/** @type {WeakMap<object, HTMLCanvasElement>} */
const bitmaps = new WeakMap();

/** @param {NonNullable<Zones["map"]>} map */
function paint({ columns, rows, runs }) {
    const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
    const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    for (let i = 0, cell = 0; i < runs.length; cell += runs[i], i += 2) {
        if (runs[i + 1] < 0) continue;
        ctx.fillStyle = tint(runs[i + 1], 0.2);
        ctx.fillRect(cell % columns, Math.floor(cell / columns), runs[i], 1);
    }
    return canvas;
}

/** @param {Pen} pen @param {Zones} found */
export function drawZones(pen, { zones = [], portals = [], map, patches }) {
    const { ctx } = pen;
    if (map) {
        const bitmap = bitmaps.get(map) ?? paint(map);
        bitmaps.set(map, bitmap);
        const [from, to] = [pen.at(map.from), pen.at(map.to)];
        ctx.save();
        ctx.imageSmoothingEnabled = false;
        ctx.transform(to[0] - from[0], 0, 0, to[1] - from[1], ...from);
        ctx.drawImage(bitmap, 0, 0, 1, 1);
        ctx.restore();
    }
    for (const [zone, ...corners] of patches ?? [])
        if (pen.onFloor(corners)) pen.path(pen.all(corners)).fill(tint(zone, 0.2));
    zones.forEach(({ name, centre, low, high }, zone) => {
        if (!pen.onFloor(centre)) return;
        if (!map && !patches) pen.box(pen.at(low), pen.at(high), 2).fill(tint(zone, 0.13)).stroke(tint(zone, 0.45), 1);
        if (zones.length <= 80) pen.label(name ?? `zone ${zone}`, pen.at(centre), -18, tint(zone, 1));
    });
    for (const { how, entry, exit } of portals) {
        const [from, to] = [pen.at(entry), pen.at(exit)];
        if (!(pen.onFloor(entry) || pen.onFloor(exit)) || !(pen.inView(from, 50) || pen.inView(to, 50))) continue;
        const colour = how === "walk" ? "#dfe7f599" : how === "jump" || how === "drop" ? "#7fa6d977" : "#c99a5bcc";
        traceCrossing(pen, from, to, how).stroke(colour, 1.25, how === "walk" ? undefined : [2, 4]);
        pen.circle(to, 2).fill(colour);
    }
}
