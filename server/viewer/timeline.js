/* The scrubbing bar: the picked bot's states as a band of colour, with marks where something went wrong. */
import { beginDrawing, byId, clock } from "./dom.js";
import { eventColour, INK, MUTED, stateColour } from "./palette.js";

const MARKED = ["stuck", "failed", "error", "warning", "check"];
const RULER_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400];

export class Timeline {
    #canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
    #session;

    /** @param {import("./session.js").Session} session */
    constructor(session) {
        this.#session = session;
        const canvas = this.#canvas;
        /** @param {PointerEvent} event */
        const scrub = (event) => {
            const [start, end] = session.span;
            session.seek(start + (end - start) * Math.max(0, Math.min(1, event.offsetX / canvas.clientWidth)));
        };
        canvas.addEventListener("pointerdown", (event) => {
            canvas.setPointerCapture(event.pointerId);
            scrub(event);
        });
        canvas.addEventListener("pointermove", (event) => canvas.hasPointerCapture(event.pointerId) && scrub(event));
    }

    /** A live match has no stored overview, so this makes one from the frames kept. @returns {Overview} */
    #liveOverview() {
        const { kept, bot: id } = this.#session;
        /** @type {Overview["states"]} */
        const states = [];
        for (let i = 0; id !== undefined && i < kept.length; i += Math.ceil(kept.length / 600)) {
            const bot = kept[i].botIndex(id);
            const state = bot < 0 ? "" : kept[i].stateOf(bot);
            if (state !== states.at(-1)?.[1]) states.push([kept[i].head.time, state]);
        }
        const feed = kept.at(-1)?.head.feed ?? [];
        return {
            states,
            marks: feed.filter(({ event }) => MARKED.includes(event.type)).map(({ time, event }) => [time, event.type]),
        };
    }

    draw() {
        const { frame, replay, overview, span } = this.#session;
        const { ctx, width } = beginDrawing(this.#canvas);
        const [start, end] = span;
        /** @param {number} time */
        const place = (time) => ((time - start) / (end - start || 1)) * width;
        const [top, height] = [9, 16];
        ctx.fillStyle = "#1c2535";
        ctx.fillRect(0, top, width, height);
        if (!frame) return;

        const { states, marks } = (replay && overview) || this.#liveOverview();
        Object.assign(ctx, {
            font: "600 10px Inter, system-ui, sans-serif",
            textBaseline: "middle",
            textAlign: "left",
        });
        states.forEach(([time, state], i) => {
            const [left, right] = [place(time), place(states[i + 1]?.[0] ?? end)];
            if (!state) return;
            ctx.fillStyle = `${stateColour(state)}d0`;
            ctx.fillRect(left, top, right - left, height);
            ctx.fillStyle = "#0b0f17";
            if (right - left > 24 && ctx.measureText(state).width < right - left - 8)
                ctx.fillText(state, left + 4, top + height / 2 + 0.5);
        });
        for (const [time, type] of marks) {
            ctx.fillStyle = eventColour(type);
            ctx.fillRect(place(time) - 1, 1, 2, top - 3);
        }

        const gap = RULER_SECONDS.find((seconds) => place(start + seconds) > 70) ?? (end - start) / 4;
        Object.assign(ctx, { font: "10px Inter, system-ui, sans-serif", fillStyle: MUTED });
        for (let i = 0, time = Math.ceil(start / gap) * gap; time < end && i < 100; i++, time += gap) {
            ctx.fillRect(place(time), top + height, 1, 5);
            ctx.fillText(clock(time).slice(0, -2), place(time) + 4, top + height + 9);
        }
        const now = frame.head.time;
        ctx.fillStyle = INK;
        ctx.fillRect(Math.min(place(now), width - 2), 3, 2, height + 12);
        Object.assign(this.#canvas, {
            ariaValueMin: start.toFixed(1),
            ariaValueMax: end.toFixed(1),
            ariaValueNow: now.toFixed(1),
            ariaValueText: clock(now),
        });
    }
}
