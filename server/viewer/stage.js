/* The map: the level on one canvas, redrawn only when the camera moves, and all that changes on another. */
import { NONE } from "./api.js";
import { Camera } from "./camera.js";
import { beginDrawing, brief, byId, make, refresh, setText } from "./dom.js";
import { drawEntities, halfHeight, placeEntities } from "./entities.js";
import { ACCENT } from "./palette.js";
import { Pen } from "./pen.js";
import * as thoughts from "./thoughts.js";
import { drawZones } from "./zones.js";

/** @typedef {import("./api.js").Frame} Frame */

export class Stage {
    camera = new Camera();
    /** @type {number | undefined} The floor that was asked for: -1 is all; unset follows the picked bot. */
    floor;
    #shownFloor = -1;
    #backdrop = /** @type {HTMLCanvasElement} */ (byId("backdrop"));
    #canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
    /** @type {unknown[]} What the backdrop was last drawn from. */
    #backdropOf = [];
    /** @type {import("./entities.js").Spot[]} */
    #spots = [];
    /** @type {[number, number] | undefined} */
    #pointer;
    /** @type {Box | undefined} Where things have been, for a world with no level. */
    #roamed;
    #session;
    #onChange;

    /** @param {import("./session.js").Session} session @param {() => void} onChange */
    constructor(session, onChange) {
        this.#session = session;
        this.#onChange = onChange;
        this.camera.attach(this.#canvas, onChange, (x, y) => {
            const spot = this.#spotAt(x, y, true);
            session.pick(spot && session.frame?.bots.id[spot.bot]);
        });
        this.#canvas.addEventListener("pointermove", (event) => this.#point([event.offsetX, event.offsetY]));
        this.#canvas.addEventListener("pointerleave", () => this.#point(undefined));
    }

    /** Goes up or down a floor; below the lowest is all of them. @param {number} by */
    changeFloor(by) {
        const count = this.#session.art?.floors.length ?? 0;
        if (count > 1) this.floor = Math.max(-1, Math.min(count - 1, this.#shownFloor + by));
    }

    fit() {
        this.#roamed = undefined;
        Object.assign(this.camera, { fitting: true, following: false });
    }

    draw() {
        const { frame, art, bot: id, layers, about } = this.#session;
        const { ctx, width, height } = beginDrawing(this.#canvas);
        Object.assign(this.camera, { width, height });
        if (!frame || !art) {
            beginDrawing(this.#backdrop);
            this.#backdropOf = this.#spots = [];
            return;
        }
        const bot = frame.botIndex(id);
        const row = frame.bots.row[bot] ?? NONE;
        this.#aim(frame, art, row);
        this.#drawBackdrop(art);

        const pen = new Pen(ctx, this.camera, art, this.#shownFloor);
        const at = row === NONE ? undefined : pen.at(frame.entities.pos, row);
        const detail = about?.detail;
        if (layers.routes) thoughts.drawAllRoutes(pen, frame);
        if (at && detail && layers.view) thoughts.drawView(pen, detail, at);
        if (at && detail?.tree && layers.tree) thoughts.drawTree(pen, detail.tree);
        if (detail && layers.places) thoughts.drawPlaces(pen, detail.mind);
        if (at && id !== undefined) {
            thoughts.drawTrail(pen, this.#session.kept, frame, id);
            thoughts.drawRoute(pen, frame, bot);
        }
        this.#spots = placeEntities(pen, frame);
        drawEntities(pen, frame, this.#spots, layers);
        if (at && detail && layers.memory) {
            thoughts.drawBeliefs(pen, detail);
            thoughts.drawMemories(pen, frame, detail);
        }
        if (at && detail) thoughts.drawPurpose(pen, frame, detail, at);
        const picked = at && this.#spots.find((spot) => spot.row === row);
        if (picked) pen.circle(at, halfHeight(pen, frame, picked) * 1.1 + 6).stroke(ACCENT, 2);
        this.#showFloors(art);
        this.#showPointer(frame, art);
    }

    /** @param {[number, number] | undefined} pointer */
    #point(pointer) {
        this.#pointer = pointer;
        this.#onChange();
    }

    /** @param {number} x @param {number} y @param {boolean} botsOnly */
    #spotAt(x, y, botsOnly) {
        let best;
        let least = 12;
        for (const spot of this.#spots) {
            const distance = Math.hypot(spot.at[0] - x, spot.at[1] - y) - Math.min(spot.radius, 24);
            if (distance < least && (spot.bot >= 0 || !botsOnly)) [best, least] = [spot, distance];
        }
        return best;
    }

    /** Points the camera, and picks the floor. @param {Frame} frame @param {LevelArt} art @param {number} row */
    #aim(frame, art, row) {
        const { camera } = this;
        if (this.#backdropOf[0] !== art) {
            this.#roamed = this.floor = undefined;
            camera.fitting = true;
        }
        if (camera.fitting) camera.fit(art.bounds.w ? art.focus : this.#roam(frame, art));
        if (camera.following && row !== NONE) [camera.x, camera.y] = art.flat(frame.entities.pos, row * art.dims);
        const its = row === NONE ? -1 : art.floorOf(frame.entities.pos, row * art.dims);
        this.#shownFloor = art.floors.length > 1 ? (this.floor ?? its) : -1;
    }

    /** A box that grows to hold every bot. @param {Frame} frame @param {LevelArt} art */
    #roam({ bots, entities }, art) {
        bots.row.forEach((row, bot) => {
            if (row === NONE) return;
            const [x, y] = art.flat(entities.pos, row * art.dims);
            const margin = 12 * bots.radius[bot];
            const box = this.#roamed ?? { x, y, w: 0, h: 0 };
            const [left, top] = [Math.min(box.x, x - margin), Math.min(box.y, y - margin)];
            const [right, bottom] = [Math.max(box.x + box.w, x + margin), Math.max(box.y + box.h, y + margin)];
            this.#roamed = { x: left, y: top, w: right - left, h: bottom - top };
        });
        return this.#roamed ?? { x: -50, y: -50, w: 100, h: 100 };
    }

    /** @param {LevelArt} art */
    #drawBackdrop(art) {
        const { camera } = this;
        const { layers, zones } = this.#session;
        const from = [
            art,
            layers.zones && zones,
            layers.places,
            this.#shownFloor,
            devicePixelRatio,
            camera.x,
            camera.y,
            camera.scale,
            camera.width,
            camera.height,
        ];
        if (from.every((value, i) => value === this.#backdropOf[i])) return;
        this.#backdropOf = from;
        const { ctx } = beginDrawing(this.#backdrop);
        const pen = new Pen(ctx, camera, art, this.#shownFloor);
        if (!art.bounds.w) drawOpenSpace(pen);
        ctx.save();
        camera.apply(ctx);
        art.draw(ctx, camera.scale, this.#shownFloor);
        ctx.globalAlpha = 0.55;
        if (layers.places) art.drawObjects(ctx, camera.scale, this.#shownFloor);
        ctx.restore();
        if (layers.zones && zones) drawZones(pen, zones);
    }

    /** @param {LevelArt} art */
    #showFloors({ floors }) {
        refresh(byId("floors"), [floors, this.#shownFloor], () =>
            (floors.length > 1 ? [-1, ...floors.keys()].reverse() : []).map((floor) => {
                const button = make("button", "", floor < 0 ? "All" : `Floor ${floor + 1}`);
                button.ariaPressed = String(floor === this.#shownFloor);
                button.onclick = () => {
                    this.floor = floor;
                    this.#onChange();
                };
                return button;
            }),
        );
    }

    /** Names what is under the pointer, or else the place. @param {Frame} frame @param {LevelArt} art */
    #showPointer(frame, art) {
        const spot = this.#pointer && this.#spotAt(...this.#pointer, false);
        let text = "";
        if (spot) {
            const { row } = spot;
            const { id, pos, team, holder } = frame.entities;
            const stats = [...frame.stats].filter(([, values]) => !Number.isNaN(values[row]));
            text = [
                `${frame.kindOf(row)} ${id[row]} at ${brief([...pos.subarray(row * art.dims, (row + 1) * art.dims)])}`,
                ...(team[row] ? [`team ${team[row]}`] : []),
                ...(holder[row] === NONE ? [] : [`held by ${holder[row]}`]),
                ...stats.map(([name, values]) => `${name} ${brief(values[row])}`),
            ].join(" · ");
        } else if (this.#pointer) {
            const [x, y] = this.camera.toFlat(...this.#pointer);
            text = brief([x, art.sign * y]);
        }
        setText(byId("pointer"), text);
        this.#canvas.classList.toggle("over-bot", !!spot && spot.bot >= 0);
    }
}

/** Ruled lines, so that movement shows where there is no level. @param {Pen} pen */
function drawOpenSpace(pen) {
    const { width, height, scale } = pen.camera;
    const gap = scale * 10 ** Math.ceil(Math.log10(30 / scale));
    const [x, y] = pen.camera.toScreen(0, 0);
    for (let at = x % gap; at < width; at += gap)
        pen.path([
            [at, 0],
            [at, height],
        ]).stroke("#161d2a", 1);
    for (let at = y % gap; at < height; at += gap)
        pen.path([
            [0, at],
            [width, at],
        ]).stroke("#161d2a", 1);
}
