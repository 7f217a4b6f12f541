/* Draws the truth: every entity as the game sent it, with bots coloured by state or by team. */
import { MOVES, NONE } from "./api.js";
import { BACKDROP, BAD, INK, MUTED, SEEN, stateColour, teamColour } from "./palette.js";

/**
 * @typedef {import("./pen.js").Pen} Pen
 * @typedef {import("./pen.js").Point} Point
 * @typedef {import("./api.js").Frame} Frame
 * @typedef {{row: number, bot: number, at: Point, radius: number}} Spot  An entity on the canvas; `bot` may be -1.
 */

/** With more bodies than this in view, each is drawn plainly. */
const CROWD = 150;
const MOST_LABELS = 60;

/** Where each entity in view is. @param {Pen} pen @param {Frame} frame @returns {Spot[]} */
export function placeEntities(pen, { entities, bots }) {
    const botOf = new Int32Array(entities.id.length).fill(-1);
    bots.row.forEach((row, bot) => row !== NONE && (botOf[row] = bot));
    const { dims, down } = pen.art;
    const spots = [];
    for (let row = 0; row < botOf.length; row++) {
        const bot = botOf[row];
        const extent = Math.max(entities.size[row * dims], entities.size[row * dims + down]) / 2;
        const radius = (entities.radius[row] || (bot >= 0 ? bots.radius[bot] : extent)) * pen.camera.scale;
        const at = pen.at(entities.pos, row);
        if (pen.inView(at, radius + 40)) spots.push({ row, bot, at, radius });
    }
    return spots;
}

/** @param {Pen} pen @param {Frame} frame @param {Spot} spot */
function drawThing(pen, frame, { row, at, radius }) {
    const { entities } = frame;
    const { art, camera, ctx } = pen;
    const kind = frame.kindOf(row);
    const team = entities.team[row];
    const half = [0, art.down].map((axis) => (entities.size[row * art.dims + axis] * camera.scale) / 2 || radius || 4);
    const box = () => pen.box([at[0] - half[0], at[1] - half[1]], [at[0] + half[0], at[1] + half[1]]);
    const boxed = entities.size[row * art.dims] > 0;
    if (kind === "door") {
        if ((frame.stats.get("open")?.[row] ?? 0) >= 0.5) box().stroke("#c99a5b99", 1, [3, 3]);
        else box().fill("#7a5a32").stroke("#c99a5b", 1.5);
    } else if (kind === "obstacle") {
        box().fill("#3d4a63").stroke("#7484a5", 1.25);
    } else if (kind === "hazard") {
        box().fill(`${BAD}30`).stroke(`${BAD}88`, 1);
        LevelArt.glyph(ctx, kind, ...at, Math.min(8, ...half));
    } else if (kind === "projectile") {
        const [x, y] = art.flat(entities.vel, row * art.dims);
        const colour = team ? teamColour(team) : "#ffe9b0";
        pen.path([at, [at[0] - x * camera.scale * 0.06, at[1] - y * camera.scale * 0.06]]).stroke(`${colour}66`, 2);
        pen.circle(at, Math.max(radius, 2)).fill(colour);
    } else if (LevelArt.GLYPHS.has(kind)) {
        const colour = team ? teamColour(team) : undefined;
        if (kind === "base")
            pen.circle(at, Math.max(radius, 12))
                .fill(`${teamColour(team)}1a`)
                .stroke(`${teamColour(team)}88`, 1, [4, 4]);
        const size = Math.max(Math.min(radius * 1.2, 14), 5);
        const shift = entities.holder[row] === NONE ? 0 : size;
        LevelArt.glyph(ctx, kind, at[0] + shift, at[1] - shift / 2, size, colour);
    } else {
        (boxed ? box() : pen.circle(at, Math.max(radius, 3))).fill(`${teamColour(team)}55`).stroke(teamColour(team), 1);
    }
}

/** @param {Frame} frame @param {Spot} spot @param {boolean} byTeam */
function bodyColour(frame, { row, bot }, byTeam) {
    if (byTeam) return teamColour(frame.entities.team[row]);
    return bot >= 0 ? stateColour(frame.stateOf(bot)) : INK;
}

/** @param {Pen} pen @param {Frame} frame @param {Spot} spot @param {string} colour */
function drawBody(pen, frame, spot, colour) {
    const { row, bot, at } = spot;
    const { entities, bots } = frame;
    const { art, ctx } = pen;
    const radius = Math.max(spot.radius || 6, 3.5);
    const moves = bot >= 0 ? MOVES[bots.moves[bot]] : "";
    let [dx, dy] = art.flat(entities.facing, row * art.dims);
    if (!dx && !dy && bot >= 0 && moves !== "first_person") [dx, dy] = art.flat(bots.aim, bot * art.dims);
    const length = Math.hypot(dx, dy) || 1;
    /** @param {number} ahead @param {number} aside @returns {Point} */
    const local = (ahead, aside) => [
        at[0] + ((dx * ahead - dy * aside) * radius) / length,
        at[1] + ((dy * ahead + dx * aside) * radius) / length,
    ];
    const tall = halfHeight(pen, frame, spot);
    if (moves === "thrust") {
        pen.path([local(1.35, 0), local(-0.95, 0.9), local(-0.5, 0), local(-0.95, -0.9)]);
        ctx.closePath();
    } else if (art.side) {
        ctx.beginPath();
        ctx.roundRect(at[0] - radius, at[1] - tall, 2 * radius, 2 * tall, radius * 0.7);
    } else {
        pen.circle(at, radius);
    }
    const team = entities.team[row];
    if (team) pen.stroke(teamColour(team), 6);
    pen.stroke(BACKDROP, 3).fill(colour);
    if (moves !== "thrust" && (dx || dy))
        pen.path([local(0.85, 0), local(0.1, 0.45), local(0.1, -0.45)]).fill(`${BACKDROP}cc`);
    const health = frame.stats.get("health")?.[row] ?? NaN;
    if (health < 1) {
        const [left, y] = [at[0] - radius, at[1] - tall - 6];
        pen.path([
            [left, y],
            [left + 2 * radius, y],
        ]).stroke("#ffffff30", 2.5);
        if (health > 0)
            pen.path([
                [left, y],
                [left + 2 * radius * health, y],
            ]).stroke(health > 0.35 ? SEEN : BAD, 2.5);
    }
}

/** Plain dots, a colour at a time, which keeps thousands cheap and legible.
 * @param {Pen} pen @param {Spot[]} spots @param {(spot: Spot) => string} colourOf @param {number} least width in pixels */
function drawCrowd(pen, spots, colourOf, least) {
    const { ctx } = pen;
    for (const [colour, some] of Map.groupBy(spots, colourOf)) {
        ctx.fillStyle = colour;
        for (const { at, radius } of some) {
            if (radius > 2.5) pen.circle(at, radius).ctx.fill();
            else ctx.fillRect(at[0] - least / 2, at[1] - least / 2, least, least);
        }
    }
}

/** @param {Pen} pen @param {Frame} frame @param {Spot[]} things */
function drawThings(pen, frame, things) {
    const sizes = Map.groupBy(things, ({ radius }) => things.length > CROWD && radius < 4);
    for (const spot of sizes.get(false) ?? []) drawThing(pen, frame, spot);
    const colours = frame.head.kinds.map((kind) => `${LevelArt.GLYPHS.get(kind)?.[0] ?? MUTED}88`);
    drawCrowd(pen, sizes.get(true) ?? [], ({ row }) => colours[frame.entities.kind[row]], 1.5);
}

/** Half of what a body measures up the screen, in pixels. @param {Pen} pen @param {Frame} frame @param {Spot} spot */
export function halfHeight({ art, camera }, { entities, bots }, { row, bot, radius }) {
    const height = art.side ? entities.size[row * art.dims + 1] || (bots.height[bot] ?? 0) : 0;
    return Math.max(radius || 6, 3.5, (height * camera.scale) / 2);
}

/** @param {Pen} pen @param {Frame} frame @param {Spot[]} spots @param {{labels: boolean, teams: boolean}} layers */
export function drawEntities(pen, frame, spots, layers) {
    const { ctx } = pen;
    const player = frame.head.kinds.indexOf("player");
    /** @param {Spot} spot */
    const isBody = ({ row, bot }) => bot >= 0 || frame.entities.kind[row] === player;
    /** @param {Spot} spot */
    const isHeld = ({ row }) => frame.entities.holder[row] !== NONE;
    const floors = Map.groupBy(spots, ({ row }) => pen.onFloor(frame.entities.pos, row));
    for (const here of [false, true]) {
        ctx.globalAlpha = here ? 1 : 0.22;
        const some = floors.get(here) ?? [];
        const bodies = some.filter(isBody);
        const loose = some.filter((spot) => !isBody(spot) && !isHeld(spot));
        const held = some.filter((spot) => !isBody(spot) && isHeld(spot));
        drawThings(pen, frame, loose);
        if (bodies.length > CROWD) drawCrowd(pen, bodies, (spot) => bodyColour(frame, spot, layers.teams), 3.5);
        else for (const spot of bodies) drawBody(pen, frame, spot, bodyColour(frame, spot, layers.teams));
        if (bodies.length <= CROWD) drawThings(pen, frame, held);
        for (const { bot, at, radius } of bodies)
            if (frame.bots.stuck[bot]) pen.circle(at, radius + 6).stroke(BAD, 2, [3, 4]);
        if (!here || !layers.labels || bodies.length > MOST_LABELS) continue;
        for (const spot of bodies) {
            const { row, bot, at } = spot;
            const text = `${frame.entities.id[row]} ${bot >= 0 ? frame.stateOf(bot) : "player"}`;
            pen.label(text, at, halfHeight(pen, frame, spot) + 15, bot >= 0 ? "#b6c2d9" : MUTED);
        }
    }
}
