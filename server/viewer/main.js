/* Joins the page together: the controls, the keys, the address bar, and drawing when anything has changed. */
import { byId, clock, make, refresh, setText } from "./dom.js";
import { drawInspector } from "./inspector.js";
import { Roster } from "./roster.js";
import { Session } from "./session.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";

/** @type {[keyof Session["layers"], string][]} The number keys switch them, in this order. */
const LAYERS = [
    ["labels", "Labels"],
    ["view", "View"],
    ["memory", "Memory"],
    ["tree", "Tree"],
    ["places", "Places"],
    ["routes", "All routes"],
    ["zones", "Zones"],
    ["teams", "Team colours"],
];
const PAN_PIXELS = 80;

let drawDue = false;

function changed() {
    if (drawDue) return;
    drawDue = true;
    requestAnimationFrame(() => {
        drawDue = false;
        draw();
    });
}

const session = new Session(changed);
const stage = new Stage(session, changed);
const roster = new Roster(session, changed);
const timeline = new Timeline(session);
const { camera } = stage;
const matches = /** @type {HTMLSelectElement} */ (byId("matches"));
const speed = /** @type {HTMLSelectElement} */ (byId("speed"));
const help = /** @type {HTMLDialogElement} */ (byId("help"));

/** @param {keyof Session["layers"]} layer */
function toggle(layer) {
    session.layers[layer] = !session.layers[layer];
    session.reload();
}

function follow() {
    camera.following = !camera.following;
    camera.fitting = false;
}

/** @param {number} by */
function changeSpeed(by) {
    speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + by));
    session.speed = Number(speed.value);
}

/** @param {number} by */
function changeMatch(by) {
    const all = session.listing?.matches ?? [];
    const next = all.at((all.findIndex(({ id }) => id === session.match) + by) % all.length);
    if (next && next.id !== session.match) session.open(next.id);
}

/** @type {[keys: string[], shown: string, does: string, act: (key: number) => void][]} `act` is told which key. */
const KEYS = [
    [[" "], "Space", "Play or pause", () => session.play(!session.playing)],
    [[",", "."], ", .", "Step a tick back or on", (key) => session.step(key ? 1 : -1)],
    [["ArrowLeft", "ArrowRight"], "← →", "Go a second back or on", (key) => session.skip(key ? 1 : -1)],
    [["[", "]"], "[ ]", "Go to the last or next event", (key) => session.jump(key ? 1 : -1)],
    [["Home", "End"], "Home End", "Go to the start or the end", (key) => session.seek(session.span[key])],
    [["<", ">"], "< >", "Replay slower or faster", (key) => changeSpeed(key ? 1 : -1)],
    [["ArrowUp", "ArrowDown"], "↑ ↓", "Pick the last or next bot", (key) => roster.move(key ? 1 : -1)],
    [["/"], "/", "Filter the bots", () => byId("filter").focus()],
    [["Escape"], "Esc", "Pick none", () => session.pick(undefined)],
    [["f"], "F", "Follow the picked bot", follow],
    [
        ["w", "a", "s", "d"],
        "W A S D",
        "Pan",
        (key) => camera.pan([0, -1, 0, 1][key] * PAN_PIXELS, [-1, 0, 1, 0][key] * PAN_PIXELS),
    ],
    [["-", "+", "="], "− +", "Zoom", (key) => camera.zoom(key ? 1.4 : 1 / 1.4)],
    [["0"], "0", "Show the whole level", () => stage.fit()],
    [["PageDown", "PageUp"], "PgDn PgUp", "Go down or up a floor", (key) => stage.changeFloor(key ? 1 : -1)],
    [LAYERS.map((_, i) => String(i + 1)), `1 to ${LAYERS.length}`, "Switch a layer", (key) => toggle(LAYERS[key][0])],
    [["m"], "M", "Next match", () => changeMatch(1)],
    [["?"], "?", "These keys", () => help.showModal()],
];

/** @param {KeyboardEvent} event */
function onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, select, dialog")) return;
    if (event.key === " " && target.matches("button:focus-visible, summary:focus-visible")) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const binding = KEYS.find(([keys]) => keys.includes(key));
    if (!binding) return;
    event.preventDefault();
    binding[3](binding[0].indexOf(key));
    changed();
}

/** The address names the match, the bot and a paused replay's frame, so that it can be sent to someone.
 * @param {string} address */
function readAddress(address) {
    const given = new URLSearchParams(new URL(address).hash.slice(1));
    /** @param {string} key */
    const number = (key) => (/^-?\d+$/.test(given.get(key) ?? "") ? Number(given.get(key)) : undefined);
    const [match, frame, tick] = ["match", "frame", "tick"].map(number);
    if (match !== undefined && match !== session.match) session.open(match);
    session.pick(number("bot"));
    if (frame !== undefined || tick !== undefined) session.goTo({ frame, tick });
}

function writeAddress() {
    const { match, bot, replay, playing, frame } = session;
    if (!frame) return;
    const parts = Object.entries(replay ? { bot, frame: playing ? undefined : frame.head.frame } : { match, bot });
    const hash = parts.flatMap(([key, value]) => (value === undefined ? [] : [`${key}=${value}`])).join("&");
    if (hash !== location.hash.slice(1)) history.replaceState(null, "", hash ? `#${hash}` : location.pathname);
}

function drawControls() {
    const { listing, replay, frame, playing, setting, trouble } = session;
    const rows = listing?.matches ?? [];
    refresh(
        matches,
        rows.map(({ id, name }) => [id, name]),
        () => rows.map(({ id, name }) => new Option(name || `Match ${id}`, String(id))),
    );
    matches.hidden = !rows.length || !!replay;
    if (matches.value !== String(session.match)) matches.value = String(session.match);
    const { name = "", seed } = setting?.world ?? {};
    setText(byId("about"), [name, replay?.file, seed === undefined ? "" : `seed ${seed}`].filter(Boolean).join(" · "));
    setText(byId("server"), listing?.server ?? "");
    const mode = replay ? "replay" : !playing ? "paused" : frame && !trouble ? "live" : "waiting";
    setText(byId("mode"), mode);
    document.body.dataset.mode = mode;
    document.body.classList.toggle("playing", playing);
    byId("play").ariaLabel = playing ? "Pause" : "Play";
    speed.hidden = !replay;
    setText(byId("clock"), frame ? clock(frame.head.time) : "");
    setText(byId("tick"), frame ? `tick ${frame.head.tick}` : "");
    setText(byId("notice"), [trouble, ...(replay?.notes ?? [])].filter(Boolean).join("\n"));
    byId("empty").hidden = !!frame || !listing || rows.length > 0;
    byId("follow").ariaPressed = String(camera.following);
    for (const [layer] of LAYERS) byId(`layer-${layer}`).ariaPressed = String(session.layers[layer]);
}

function draw() {
    stage.draw();
    roster.draw();
    timeline.draw();
    drawInspector(session);
    drawControls();
}

/** @param {HTMLElement} button @param {() => void} act */
function onClick(button, act) {
    button.addEventListener("click", () => {
        act();
        changed();
    });
}

LAYERS.forEach(([layer, name], i) => {
    const button = Object.assign(make("button", "", name), { id: `layer-${layer}`, title: `Key ${i + 1}` });
    onClick(button, () => toggle(layer));
    byId("layers").append(button);
});
byId("keys").append(...KEYS.flatMap(([, shown, does]) => [make("dt", "", shown), make("dd", "", does)]));
onClick(byId("play"), () => session.play(!session.playing));
onClick(byId("back"), () => session.step(-1));
onClick(byId("forward"), () => session.step(1));
onClick(byId("last-event"), () => session.jump(-1));
onClick(byId("next-event"), () => session.jump(1));
onClick(byId("follow"), follow);
onClick(byId("fit"), () => stage.fit());
onClick(byId("show-help"), () => help.showModal());
matches.addEventListener("change", () => session.open(Number(matches.value)));
speed.addEventListener("change", () => changeSpeed(0));
addEventListener("keydown", onKey);
addEventListener("hashchange", (event) => readAddress(event.newURL));
new ResizeObserver(changed).observe(byId("map"));
setInterval(writeAddress, 500);
readAddress(location.href);
session.run();
