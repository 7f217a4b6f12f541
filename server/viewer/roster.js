/* The list of bots. Only the rows in view exist, so it costs the same at any length. */
import { NONE } from "./api.js";
import { byId, make, setText } from "./dom.js";
import { stateColour } from "./palette.js";

const ROW_HEIGHT = 28;

export class Roster {
    #list = byId("bots");
    #rows = byId("bot-rows");
    #filter = /** @type {HTMLInputElement} */ (byId("filter"));
    /** @type {number[]} The ids that pass the filter. */
    #ids = [];
    #session;

    /** @param {import("./session.js").Session} session @param {() => void} onChange */
    constructor(session, onChange) {
        this.#session = session;
        this.#list.addEventListener("scroll", onChange);
        this.#filter.addEventListener("input", onChange);
        this.#filter.addEventListener("keydown", (event) => {
            if (event.key === "Enter")
                session.pick(this.#ids.find((id) => String(id) === this.#filter.value) ?? this.#ids[0]);
            if (event.key === "Enter" || event.key === "Escape") this.#list.focus();
        });
        this.#rows.addEventListener("click", (event) => {
            const id = /** @type {HTMLElement} */ (event.target).closest("div")?.dataset.id;
            if (id) session.pick(Number(id));
        });
    }

    /** Picks the next or the last bot in the list. @param {1 | -1} way */
    move(way) {
        const ids = this.#ids;
        if (!ids.length) return;
        const now = ids.indexOf(this.#session.bot ?? NONE);
        const next = now < 0 && way < 0 ? ids.length - 1 : (now + way + ids.length) % ids.length;
        const list = this.#list;
        list.scrollTop = Math.min(
            next * ROW_HEIGHT,
            Math.max(list.scrollTop, (next + 1) * ROW_HEIGHT - list.clientHeight),
        );
        this.#session.pick(ids[next]);
    }

    draw() {
        const { frame, bot: picked } = this.#session;
        const words = this.#filter.value.toLowerCase().split(/\s+/).filter(Boolean);
        /** @param {number} bot */
        const passes = (bot) => {
            const text = `${frame?.bots.id[bot]} ${frame?.brainOf(bot)} ${frame?.stateOf(bot)} ${frame?.bots.stuck[bot] ? "stuck" : ""}`;
            return words.every((word) => text.toLowerCase().includes(word));
        };
        const all = [...(frame?.bots.id.keys() ?? [])];
        const bots = words.length ? all.filter(passes) : all;
        this.#ids = bots.map((bot) => frame?.bots.id[bot] ?? NONE);
        setText(byId("bot-count"), words.length ? `${bots.length} of ${all.length}` : String(all.length));

        const first = Math.floor(this.#list.scrollTop / ROW_HEIGHT);
        const shown = bots.slice(first, first + Math.ceil((0.4 * innerHeight) / ROW_HEIGHT) + 1);
        const rows = this.#rows;
        rows.style.height = `${bots.length * ROW_HEIGHT}px`;
        rows.style.paddingTop = `${Math.min(first, bots.length) * ROW_HEIGHT}px`;
        while (rows.children.length > shown.length) rows.lastChild?.remove();
        while (rows.children.length < shown.length) {
            const row = make(
                "div",
                "bot",
                make("i", "dot"),
                make("b", ""),
                make("span", "brain"),
                make("span", "state"),
            );
            rows.append(Object.assign(row, { role: "option", id: `bot-row-${rows.children.length}` }));
        }
        this.#list.removeAttribute("aria-activedescendant");
        if (!frame) return;
        shown.forEach((bot, i) => {
            const row = /** @type {HTMLElement} */ (rows.children[i]);
            const id = frame.bots.id[bot];
            const [, name, brain, state] = row.children;
            row.dataset.id = String(id);
            row.ariaSelected = String(id === picked);
            if (id === picked) this.#list.setAttribute("aria-activedescendant", row.id);
            row.style.setProperty("--colour", stateColour(frame.stateOf(bot)));
            row.classList.toggle("absent", frame.bots.row[bot] === NONE);
            row.classList.toggle("stuck", frame.bots.stuck[bot] > 0);
            setText(name, String(id));
            setText(brain, frame.brainOf(bot));
            setText(state, frame.bots.stuck[bot] ? "stuck" : frame.stateOf(bot));
        });
    }
}
