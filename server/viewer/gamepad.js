/* The picked bot's controller: two sticks with their recent paths, and the buttons. */
import { MOVES } from "./api.js";
import { beginDrawing, byId, make, refresh } from "./dom.js";
import { ACCENT, INK, MUTED } from "./palette.js";

/** @typedef {import("./api.js").Frame} Frame */

const TRAIL_SECONDS = 0.6;
const STICK_NAMES = new Map([
    ["thrust", ["turn, throttle", "turret"]],
    ["platformer", ["run, climb", "aim"]],
    ["first_person", ["strafe, forward", "yaw, pitch"]],
]);

/** Each stick's values as sent, and where they put it on screen.
 * @param {Frame} frame @param {number} bot @param {LevelArt} art */
function sticksOf({ bots }, bot, art) {
    const moves = MOVES[bots.moves[bot]];
    const move = [...bots.move.subarray(2 * bot, 2 * bot + 2)];
    const aim = [...bots.aim.subarray(art.dims * bot, art.dims * (bot + 1))];
    const relative = moves === "thrust" || moves === "first_person";
    return [
        { values: move, at: [move[0], (relative ? -1 : art.sign) * move[1]] },
        moves === "first_person"
            ? { values: aim.slice(0, 2), at: [aim[0], -aim[1]] }
            : { values: aim, at: art.flat(aim) },
    ];
}

/** @param {import("./session.js").Session} session @param {Frame} frame @param {number} bot @param {LevelArt} art */
export function drawGamepad({ kept, setting }, frame, bot, art) {
    const { ctx, width } = beginDrawing(/** @type {HTMLCanvasElement} */ (byId("sticks")));
    const id = frame.bots.id[bot];
    const recent = kept
        .slice(0, kept.lastIndexOf(frame) + 1)
        .slice(-60)
        .filter((each) => frame.head.time - each.head.time < TRAIL_SECONDS && each.botIndex(id) >= 0)
        .map((each) => sticksOf(each, each.botIndex(id), art));
    const names = STICK_NAMES.get(MOVES[frame.bots.moves[bot]]) ?? ["move", "aim"];
    sticksOf(frame, bot, art).forEach(({ values, at }, stick) => {
        const [x, y, reach] = [width * (stick ? 0.73 : 0.27), 42, 30];
        /** @param {number[]} point @param {number} radius */
        const circle = ([dx, dy], radius) => {
            ctx.beginPath();
            ctx.arc(x + dx * reach, y + dy * reach, radius, 0, 2 * Math.PI);
        };
        circle([0, 0], reach + 10);
        ctx.moveTo(x - reach - 10, y);
        ctx.lineTo(x + reach + 10, y);
        ctx.moveTo(x, y - reach - 10);
        ctx.lineTo(x, y + reach + 10);
        Object.assign(ctx, { fillStyle: "#0b0f17", strokeStyle: "#263044", lineWidth: 1 });
        ctx.fill();
        ctx.stroke();
        ctx.beginPath();
        for (const sticks of recent) ctx.lineTo(x + sticks[stick].at[0] * reach, y + sticks[stick].at[1] * reach);
        Object.assign(ctx, { strokeStyle: `${ACCENT}55`, lineWidth: 2 });
        ctx.stroke();
        ctx.beginPath();
        ctx.moveTo(x, y);
        ctx.lineTo(x + at[0] * reach, y + at[1] * reach);
        Object.assign(ctx, { strokeStyle: "#3d4a63", lineWidth: 6 });
        ctx.stroke();
        circle(at, 9);
        ctx.fillStyle = at[0] || at[1] ? ACCENT : "#3d4a63";
        ctx.fill();
        Object.assign(ctx, { textAlign: "center", font: "11px Inter, system-ui, sans-serif", fillStyle: MUTED });
        ctx.fillText(names[stick], x, 98);
        Object.assign(ctx, { font: "11px ui-monospace, monospace", fillStyle: INK });
        ctx.fillText(values.map((value) => (+value.toFixed(2)).toFixed(2)).join("  "), x, 112);
    });

    const buttons = setting?.world.buttons ?? [];
    const pressed = frame.bots.buttons[bot];
    refresh(byId("buttons"), [buttons, pressed], () =>
        buttons.map((name, bit) => make("span", (pressed >>> bit) & 1 ? "key down" : "key", name)),
    );
}
