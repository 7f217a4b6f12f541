/* The colours that carry meaning. viewer.css has the same accent. */

export const ACCENT = "#ffb454";
export const INK = "#dfe7f5";
export const MUTED = "#8b98b0";
export const BAD = "#ff7b72";
export const SEEN = "#5fd68b";
export const BELIEF = "#c792ea";
export const BACKDROP = "#0b0f17";

const STATES = [
    "#58a6ff",
    "#5fd68b",
    "#ff8fa3",
    "#c792ea",
    "#4fd6d0",
    "#f2cc60",
    "#ff9966",
    "#a5b4fc",
    "#b5d96b",
    "#e39ad0",
];
const TEAMS = ["#58a6ff", "#ff7b72", "#5fd68b", "#f2cc60", "#c792ea", "#4fd6d0"];

/** @type {Map<string, string>} */
const stateColours = new Map([["", MUTED]]);

/** States take colours in the order that they are first shown. @param {string} name */
export function stateColour(name) {
    const colour = stateColours.get(name) ?? STATES[(stateColours.size - 1) % STATES.length];
    stateColours.set(name, colour);
    return colour;
}

/** @param {number} team */
export function teamColour(team) {
    return team ? TEAMS[(team - 1) % TEAMS.length] : MUTED;
}

/** @param {string} type */
export function eventColour(type) {
    if (["stuck", "failed", "error", "damage", "check"].includes(type)) return BAD;
    if (["arrived", "freed"].includes(type)) return SEEN;
    return type === "warning" ? ACCENT : MUTED;
}
