/* Draws what bots have in mind: routes, and for the picked one its view, tree, memories, beliefs and squad. */
import { CROSSINGS, NONE } from "./api.js";
import { brief } from "./dom.js";
import { ACCENT, BAD, BELIEF, INK, SEEN, stateColour } from "./palette.js";

/**
 * @typedef {import("./pen.js").Pen} Pen
 * @typedef {import("./pen.js").Point} Point
 * @typedef {import("./api.js").Frame} Frame
 */

const SQUAD = "#4fd6d0";
const TRAIL_SECONDS = 4;

/** The bot's position, then each step that is left. @param {Pen} pen @param {Frame} frame @param {number} bot */
function routeOf(pen, { bots, entities, routes }, bot) {
    const first = bot ? bots.route_end[bot - 1] : 0;
    if (bots.row[bot] === NONE || first === bots.route_end[bot]) return { first, points: [] };
    const points = [pen.at(entities.pos, bots.row[bot])];
    for (let step = first; step < bots.route_end[bot]; step++) points.push(pen.at(routes.pos, step));
    return { first, points };
}

/** @param {Pen} pen @param {Frame} frame */
export function drawAllRoutes(pen, frame) {
    const alpha = frame.bots.id.length > 100 ? "28" : "70";
    for (let bot = 0; bot < frame.bots.id.length; bot++)
        pen.path(routeOf(pen, frame, bot).points).stroke(stateColour(frame.stateOf(bot)) + alpha, 1);
}

/** A straight line, or an arc for a crossing that leaves the ground.
 * @param {Pen} pen @param {Point} from @param {Point} to @param {string} how */
export function traceCrossing(pen, from, to, how) {
    const airborne = pen.art.side && (how === "jump" || how === "drop");
    if (!airborne) return pen.path([from, to]);
    const top = Math.min(from[1], to[1]) - (how === "jump" ? 0.5 * Math.abs(to[0] - from[0]) + 8 : 0);
    pen.path([from]).ctx.quadraticCurveTo(how === "jump" ? (from[0] + to[0]) / 2 : to[0], top, ...to);
    return pen;
}

/** @param {Pen} pen @param {Frame} frame @param {number} bot */
export function drawRoute(pen, frame, bot) {
    const { first, points } = routeOf(pen, frame, bot);
    for (let i = 1; i < points.length; i++) {
        const [from, to] = [points[i - 1], points[i]];
        const how = CROSSINGS[frame.routes.how[first + i - 1]] ?? "action";
        pen.ctx.globalAlpha = pen.onFloor(frame.routes.pos, first + i - 1) ? 1 : 0.35;
        traceCrossing(pen, from, to, how).stroke(ACCENT, 2, how === "walk" ? undefined : [2, 5]);
        pen.circle(to, i + 1 < points.length ? 2.5 : 4).fill(ACCENT);
        const starts = i === 1 || frame.routes.how[first + i - 1] !== frame.routes.how[first + i - 2];
        if (how !== "walk" && starts) pen.label(how, [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2], -12, ACCENT);
    }
    pen.ctx.globalAlpha = 1;
}

/** Where the bot has just been, from the frames that the page has shown.
 * @param {Pen} pen @param {Frame[]} kept @param {Frame} now @param {number} id */
export function drawTrail(pen, kept, now, id) {
    /** @type {Point | undefined} */
    let later;
    let laterTime = now.head.time;
    for (let i = kept.lastIndexOf(now); i >= 0; i--) {
        const { bots, entities, head } = kept[i];
        const age = now.head.time - head.time;
        const row = bots.row[kept[i].botIndex(id)] ?? NONE;
        if (row === NONE || age > TRAIL_SECONDS || laterTime - head.time > 0.5) break;
        const at = pen.at(entities.pos, row);
        if (
            later &&
            Math.hypot(at[0] - later[0], at[1] - later[1]) > 12 * bots.radius[kept[i].botIndex(id)] * pen.camera.scale
        )
            break;
        pen.ctx.globalAlpha = 0.45 * (1 - age / TRAIL_SECONDS);
        if (later) pen.path([at, later]).stroke(INK, 1.5);
        [later, laterTime] = [at, head.time];
    }
    pen.ctx.globalAlpha = 1;
}

/** @param {Pen} pen @param {Detail} detail @param {Point} at */
export function drawView(pen, detail, at) {
    const outline = pen.all(detail.view);
    if (!outline.length) return;
    const reach = Math.max(1, ...outline.map(([x, y]) => Math.hypot(x - at[0], y - at[1])));
    /* The glow fades within the canvas, so that a view that covers everything does not tint everything. */
    const glow = pen.ctx.createRadialGradient(...at, 0, ...at, Math.min(reach, pen.camera.height / 2));
    glow.addColorStop(0, `${ACCENT}30`);
    glow.addColorStop(1, `${ACCENT}09`);
    pen.path(outline).ctx.closePath();
    pen.fill(glow).stroke(`${ACCENT}30`, 1);
}

let decoded = { tree: "", ends: new Float32Array() };

/** @param {Pen} pen @param {string} tree */
export function drawTree(pen, tree) {
    if (decoded.tree !== tree)
        decoded = { tree, ends: new Float32Array(Uint8Array.from(atob(tree), (c) => c.charCodeAt(0)).buffer) };
    const ends = pen.all(decoded.ends);
    pen.ctx.beginPath();
    for (let i = 0; i < ends.length; i += 2) {
        pen.ctx.moveTo(...ends[i]);
        pen.ctx.lineTo(...ends[i + 1]);
    }
    pen.stroke("#58a6ff59", 1);
    pen.ctx.fillStyle = "#58a6ffaa";
    for (let i = 1; i < ends.length; i += 2) pen.ctx.fillRect(ends[i][0] - 1, ends[i][1] - 1, 2, 2);
}

/** Each memory, tied to where the thing really is. @param {Pen} pen @param {Frame} frame @param {Detail} detail */
export function drawMemories(pen, frame, detail) {
    for (const { id, kind, pos, age, seen } of detail.mind.memories ?? []) {
        const at = pen.at(pos);
        const row = frame.rowOf(id);
        const radius = Math.max((row === undefined ? 0 : frame.entities.radius[row]) * pen.camera.scale, 5) + 5;
        const truth = row === undefined ? undefined : pen.at(frame.entities.pos, row);
        const right = truth && Math.hypot(truth[0] - at[0], truth[1] - at[1]) < radius;
        /* What is in sight trails the truth too, by the bot's reaction time. */
        if (truth && !right) pen.path([at, truth]).stroke(`${seen ? SEEN : BELIEF}88`, 1, [1, 4]);
        pen.circle(at, kind === "projectile" ? 4 : radius).stroke(
            `${seen ? SEEN : BELIEF}bb`,
            1.25,
            seen ? undefined : [3, 4],
        );
        if (seen || right) continue;

        LevelArt.glyph(pen.ctx, kind, ...at, radius - 5, `${BELIEF}88`);
        pen.label(`${kind} ${id}, ${brief(+age.toFixed(1))} s ago`, at, -radius - 8, BELIEF);
    }
}

/** Doors and obstacles, marked where belief and truth part. @param {Pen} pen @param {Detail} detail */
export function drawBeliefs(pen, { beliefs, truth }) {
    const real = new Set(truth.map(({ id }) => id));
    const believed = new Set(beliefs.map(({ id }) => id));
    for (const { id, low, high, blocks } of beliefs) {
        pen.box(pen.at(low), pen.at(high), 3).stroke(BELIEF, 1.25, [3, 4]);
        if (!real.has(id))
            pen.fill(`${BELIEF}22`).label(
                blocks ? "thinks it is blocked" : "keeps out",
                middleOf(pen, low, high),
                0,
                BELIEF,
            );
    }
    for (const { id, low, high } of truth) if (!believed.has(id)) pen.label("?", middleOf(pen, low, high), 0, INK);
}

/** @param {Pen} pen @param {number[]} low @param {number[]} high */
function middleOf(pen, low, high) {
    return pen.at(low.map((value, axis) => (value + high[axis]) / 2));
}

/** The places that it knows of, dimmed once visited. Those that it made up itself, such as rooms, are small.
 * @param {Pen} pen @param {Mind} mind */
export function drawPlaces(pen, { places = [] }) {
    for (const { name, pos, visited, coolness } of places) {
        if (!pen.onFloor(pos)) continue;
        const at = pen.at(pos);
        const marked = LevelArt.GLYPHS.has(name) || coolness !== undefined;
        const colour = visited ? "#4a5670" : BELIEF;
        if (marked) LevelArt.glyph(pen.ctx, name === "exit" ? name : "poi", ...at, 7.5, visited ? colour : undefined);
        pen.circle(at, marked ? 11 : 3).stroke(`${colour}aa`, 1.25);
        if (coolness !== undefined && !visited && places.length <= 60) pen.label(brief(coolness), at, 20, BELIEF);
    }
}

/** Its goal, what it aims at and its squad. @param {Pen} pen @param {Frame} frame @param {Detail} detail @param {Point} at */
export function drawPurpose(pen, frame, { goal, target, mind }, at) {
    if (goal) pen.circle(pen.at(goal), 8).stroke(ACCENT, 1.5);
    if (target) {
        const [x, y] = pen.at(target);
        pen.path([at, [x, y]]).stroke(`${BAD}88`, 1, [6, 5]);
        for (const [dx, dy] of [
            [1, 0],
            [-1, 0],
            [0, 1],
            [0, -1],
        ])
            pen.path([
                [x + 6 * dx, y + 6 * dy],
                [x + 13 * dx, y + 13 * dy],
            ]).stroke(BAD, 1.5);
    }
    for (const { name, pos } of mind.targets ?? [])
        pen.circle(pen.at(pos), 14).stroke(ACCENT, 1, [2, 4]).label(name, pen.at(pos), -23, ACCENT);
    const { members = [], post, enemy, role } = mind.squad ?? {};
    for (const id of members) {
        const row = frame.rowOf(id);
        if (row !== undefined) pen.path([at, pen.at(frame.entities.pos, row)]).stroke(`${SQUAD}99`, 1.25, [8, 4]);
    }
    if (post)
        pen.box(pen.at(post), pen.at(post), 8)
            .stroke(SQUAD, 1.5)
            .label(role ?? "post", pen.at(post), -18, SQUAD);
    if (enemy)
        pen.box(pen.at(enemy), pen.at(enemy), 12).stroke(BAD, 1.25, [4, 4]).label("called in", pen.at(enemy), -22, BAD);
}
