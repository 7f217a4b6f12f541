/* The side panel: all about the picked bot, or with none picked, what the bots as a whole are doing. */
import { NONE } from "./api.js";
import { brief, byId, clock, make, refresh, setText } from "./dom.js";
import { drawGamepad } from "./gamepad.js";
import { ACCENT, eventColour, stateColour } from "./palette.js";

/**
 * @typedef {import("./api.js").Frame} Frame
 * @typedef {import("./session.js").Session} Session
 */

/** The keys of a mind that have a section of their own, or are drawn on the map. */
const SHOWN = ["brain", "state", "why", "conditions", "weights", "params", "meters", "memories", "places", "squad"];

/** With more than fit in the panel, those that hold come first. */
const MANY_CONDITIONS = 12;

/** @template {HTMLElement} T @param {T} element @param {string} colour */
function coloured(element, colour) {
    element.style.setProperty("--colour", colour);
    return element;
}

/** Fills a section with one element for each item, and hides it when there are none.
 * @template T @param {string} id @param {T[]} items @param {(item: T) => Node} build */
function section(id, items, build) {
    const body = byId(id);
    /** @type {HTMLElement} */ (body.parentElement).hidden = !items.length;
    refresh(body, items, () => items.map(build));
}

/** @param {[name: string, share: number, text: string, colour: string]} item */
function bar([name, share, text, colour]) {
    const filled = make("i", "");
    filled.style.width = `${100 * Math.max(0, Math.min(1, share))}%`;
    return coloured(
        make("div", "bar", make("span", "", name), make("span", "track", filled), make("b", "", text)),
        colour,
    );
}

/** @param {string} id @param {object | null | undefined} values */
function facts(id, values) {
    const pairs = Object.entries(values ?? {}).map(([key, value]) => [key.replaceAll("_", " "), brief(value)]);
    section(
        id,
        pairs.filter(([, text]) => text),
        ([key, text]) => make("div", "fact", make("span", "", key), make("b", "", text)),
    );
}

/** What it remembers, and how far that is from the truth. @param {Frame} frame @param {Mind} mind @param {number} dims */
function showMemories(frame, { memories = [] }, dims) {
    const rows = memories.map(({ id, kind, pos, age, seen }) => {
        const row = frame.rowOf(id);
        const error =
            row === undefined
                ? NaN
                : Math.hypot(...pos.map((value, axis) => value - frame.entities.pos[row * dims + axis]));
        const truth = row === undefined ? "gone" : error < 0.005 ? "still there" : `${brief(+error.toFixed(2))} off`;
        return { seen, cells: [`${kind} ${id}`, seen ? "in sight" : `${age.toFixed(1)} s ago`, truth] };
    });
    rows.sort((a, b) => +b.seen - +a.seen);
    section("memories", rows, ({ seen, cells }) =>
        make("div", seen ? "memory seen" : "memory", ...cells.map((text) => make("span", "", text))),
    );
}

/** @param {Frame} frame @param {Detail | undefined} detail @param {number} dims */
function showDetail(frame, detail, dims) {
    const mind = detail?.mind ?? {};
    const weights = Object.entries(mind.weights ?? {});
    const total = weights.reduce((sum, [, weight]) => sum + Math.max(weight, 0), 0) || 1;
    section("weights", weights, ([state, weight]) => bar([state, weight / total, brief(weight), stateColour(state)]));
    const meters = Object.entries(mind.meters ?? {}).map(([name, value]) => ({ name, value: +value.toFixed(2) }));
    section("meters", meters, ({ name, value }) => bar([name, value, value.toFixed(2), ACCENT]));
    const conditions = Object.entries(mind.conditions ?? {});
    if (conditions.length > MANY_CONDITIONS) conditions.sort((a, b) => +b[1] - +a[1]);
    section("conditions", conditions, ([name, holds]) =>
        Object.assign(make("span", holds ? "condition holds" : "condition", name), { title: String(holds) }),
    );
    showMemories(frame, mind, dims);
    const others = Object.entries(mind).filter(([key]) => !SHOWN.includes(key) && key !== "targets");
    const places = mind.places?.length
        ? { places_visited: `${mind.places.filter((place) => place.visited).length} of ${mind.places.length}` }
        : {};
    const targets = Object.fromEntries((mind.targets ?? []).map(({ name, pos }) => [name, pos]));
    facts("squad", mind.squad);
    facts(
        "trip",
        detail && { ...detail.trip, goal: detail.goal ?? "", ...targets, ...places, ...Object.fromEntries(others) },
    );
    facts("body", detail?.body);
    facts("params", mind.params);
}

/** @param {Happening} happening @param {Session} session */
function feedRow({ frame, time, tick, game, event }, session) {
    const { type, bot, target, from, to, why, message, ...rest } = event;
    const who = bot ?? target;
    const change = type === "state";
    const stateTitle = from === to ? `${to}, again` : `${from ? `${from} → ` : ""}${to}`;
    const title = change ? stateTitle : type;
    const reason =
        why ??
        message ??
        brief({ ...rest, ...(from === undefined ? {} : { from }), ...(to === undefined ? {} : { to }) });
    const row = make(
        "button",
        game && !message ? "happening from-game" : "happening",
        make("time", "", clock(time)),
        make("b", "", session.bot === undefined && who !== undefined ? `${who} ${title}` : title),
        make("span", "", String(reason)),
    );
    row.title = `${game ? "From the game. " : ""}Go to tick ${tick}`;
    row.onclick = () => {
        if (typeof who === "number" && (session.frame?.botIndex(who) ?? -1) >= 0) session.pick(who);
        session.visit(frame);
    };
    return coloured(row, change ? stateColour(String(to)) : eventColour(type));
}

/** @param {Frame | undefined} frame */
function showCensus(frame) {
    const bots = [...(frame?.bots.id.keys() ?? [])];
    const groups = [...Map.groupBy(bots, (bot) => frame?.stateOf(bot) ?? "")].filter(([state]) => state);
    const counts = groups
        .map(([state, some]) => ({ state, count: some.length }))
        .sort((a, b) => a.state.localeCompare(b.state));
    section("census", counts, ({ state, count }) =>
        bar([state, count / bots.length, String(count), stateColour(state)]),
    );
}

/** Why the picked bot's panel has less in it than usual. @param {Session} session @param {Frame} frame @param {number} bot */
function caveat({ about }, frame, bot) {
    if (frame.bots.row[bot] === NONE) return "Its entity is not in the snapshot, so its controller is neutral.";
    if (!about) return "This frame was fetched before the bot was picked. Play on to see inside it.";
    if (about.pending !== undefined) return `Recomputing its mind: ${Math.floor(100 * about.pending)}%`;
    return about.no_detail ?? "";
}

/** @param {Session} session */
export function drawInspector(session) {
    const { frame, art, about } = session;
    const bot = frame?.botIndex(session.bot) ?? -1;
    byId("picked").hidden = bot < 0;
    byId("nobody").hidden = bot >= 0;
    setText(byId("history-title"), session.bot === undefined ? "Events" : "History");
    const feed = (about?.feed ?? []).toReversed();
    byId("feed-empty").hidden = feed.length > 0;
    refresh(byId("feed"), [about?.feed_key, session.match], () => feed.map((happening) => feedRow(happening, session)));
    if (!frame || !art || bot < 0) {
        showCensus(frame);
        return;
    }
    const row = frame.bots.row[bot];
    const team = frame.entities.team[row];
    setText(byId("bot-name"), `Bot ${session.bot}`);
    setText(byId("bot-brain"), frame.brainOf(bot) + (team ? `, team ${team}` : ""));
    setText(coloured(byId("state"), stateColour(frame.stateOf(bot))), frame.stateOf(bot));
    setText(coloured(byId("why"), stateColour(frame.stateOf(bot))), about?.detail?.mind.why ?? about?.why ?? "");
    setText(byId("caveat"), caveat(session, frame, bot));
    drawGamepad(session, frame, bot, art);
    showDetail(frame, about?.detail, art.dims);
}
