/* The report's map: a level with its heat, its deaths and the findings' pins, which pans and zooms. */
/* exported ReportMap */
"use strict";

/**
 * @typedef {object} MapData
 * @property {WireLevel} level
 * @property {LevelAxes} axes
 * @property {number[][]} extent corners of the floor that bots can get to
 * @property {number} cell the side of a heat cell
 * @property {number[][]} heat each a position, and then seconds
 * @property {number[][]} deaths
 * @property {{kind: string, pos: number[], size: number[]}[]} things
 * @typedef {{pos: number[], number: number, colour: string, lead: boolean}} Pin
 */

class ReportMap {
    static PIN_RADIUS = 11;

    layers = { coverage: true, deaths: true, pins: true };
    floor = 0;
    /** The number of the finding to stress. */
    chosen = 0;
    /** @type {LevelArt} */
    art = new LevelArt(null, {});
    /** @type {MapData | undefined} */
    #data;
    /** @type {Pin[]} */
    #pins = [];
    #view = { x: 0, y: 0, zoom: 1 };
    #canvas;

    /** @param {HTMLCanvasElement} canvas @param {(number: number) => void} onPin */
    constructor(canvas, onPin) {
        this.#canvas = canvas;
        let dragged = 0;
        canvas.addEventListener("pointerdown", (event) => {
            dragged = 0;
            canvas.setPointerCapture(event.pointerId);
        });
        canvas.addEventListener("pointermove", (event) => {
            if (!event.buttons) return;
            dragged += Math.hypot(event.movementX, event.movementY);
            this.#view.x -= event.movementX / this.#view.zoom;
            this.#view.y -= event.movementY / this.#view.zoom;
            this.draw();
        });
        canvas.addEventListener("click", (event) => {
            const pin = this.#shown(this.#pins, (it) => it.pos).find((it) => {
                const [x, y] = this.#onScreen(it.pos);
                return Math.hypot(x - event.offsetX, y - event.offsetY) <= ReportMap.PIN_RADIUS + 3;
            });
            if (pin && dragged < 5) onPin(pin.number);
        });
        canvas.addEventListener("wheel", (event) => {
            event.preventDefault();
            const view = this.#view;
            const zoom = view.zoom * Math.exp(-Math.sign(event.deltaY) * 0.2);
            view.x += (event.offsetX - canvas.clientWidth / 2) * (1 / view.zoom - 1 / zoom);
            view.y += (event.offsetY - canvas.clientHeight / 2) * (1 / view.zoom - 1 / zoom);
            view.zoom = zoom;
            this.draw();
        });
        new ResizeObserver(() => this.fit()).observe(canvas);
    }

    /** @param {MapData} data @param {Pin[]} pins */
    show(data, pins) {
        this.#data = data;
        this.#pins = pins;
        this.art = new LevelArt(data.level, data.axes);
        this.floor = 0;
        this.fit();
    }

    /** Shows the floor that bots can get to, wherever they went, and the pins. */
    fit() {
        if (!this.#data) return;
        const places = [...this.#data.extent, ...this.#data.heat, ...this.#pins.map((pin) => pin.pos)];
        const points = places.map((pos) => this.art.flat(pos));
        const margin = 2 * this.#data.cell;
        const x = points.reduce((least, it) => Math.min(least, it[0]), Infinity) - margin;
        const y = points.reduce((least, it) => Math.min(least, it[1]), Infinity) - margin;
        const w = points.reduce((most, it) => Math.max(most, it[0] - x), 0) + margin;
        const h = points.reduce((most, it) => Math.max(most, it[1] - y), 0) + margin;
        const zoom = 0.96 * Math.min(this.#canvas.clientWidth / w, this.#canvas.clientHeight / h);
        this.#view = { x: x + w / 2, y: y + h / 2, zoom };
        this.draw();
    }

    /** @param {number[]} pos @returns {[number, number]} */
    #onScreen(pos) {
        const [x, y] = this.art.flat(pos);
        const { zoom } = this.#view;
        return [
            (x - this.#view.x) * zoom + this.#canvas.clientWidth / 2,
            (y - this.#view.y) * zoom + this.#canvas.clientHeight / 2,
        ];
    }

    /** @template T @param {T[]} items @param {(item: T) => number[]} place */
    #shown(items, place) {
        return this.art.floors.length > 1 ? items.filter((it) => this.art.floorOf(place(it)) === this.floor) : items;
    }

    draw() {
        const ctx = this.#canvas.getContext("2d");
        const data = this.#data;
        if (!ctx || !data) return;
        const ratio = window.devicePixelRatio;
        const { x, y, zoom } = this.#view;
        this.#canvas.width = this.#canvas.clientWidth * ratio;
        this.#canvas.height = this.#canvas.clientHeight * ratio;
        const scale = zoom * ratio;
        ctx.setTransform(scale, 0, 0, scale, this.#canvas.width / 2 - x * scale, this.#canvas.height / 2 - y * scale);
        this.art.draw(ctx, scale, this.floor);
        if (this.layers.coverage) this.#drawHeat(ctx, data);
        this.art.drawObjects(ctx, scale, this.floor);
        this.#drawThings(ctx, data);
        ctx.setTransform(ratio, 0, 0, ratio, 0, 0);
        if (this.layers.deaths) this.#drawDeaths(ctx, data);
        if (this.layers.pins) this.#drawPins(ctx);
    }

    /** @param {CanvasRenderingContext2D} ctx @param {MapData} data */
    #drawHeat(ctx, data) {
        const cells = this.#shown(data.heat, (cell) => cell);
        const seconds = cells.map((cell) => cell[cell.length - 1]).sort((a, b) => a - b);
        const typical = Math.max(seconds[seconds.length >> 1] ?? 0, 0.01);
        const longest = Math.max(seconds[Math.floor(seconds.length * 0.99)] ?? 0, 4 * typical);
        for (const cell of cells) {
            const share = Math.min(Math.log1p(cell[cell.length - 1] / typical) / Math.log1p(longest / typical), 1);
            const [x, y] = this.art.flat(cell);
            ctx.fillStyle = `hsl(${215 - 160 * share} 70% ${38 + 24 * share}% / 0.55)`;
            ctx.fillRect(x - data.cell / 2, y - data.cell / 2, data.cell, data.cell);
        }
    }

    /** @param {CanvasRenderingContext2D} ctx @param {MapData} data */
    #drawThings(ctx, data) {
        for (const thing of this.#shown(data.things, (it) => it.pos)) {
            const [x, y] = this.art.flat(thing.pos);
            const [w, h] = this.art.flat(thing.size);
            if (thing.kind === "door" && w && h) {
                ctx.fillStyle = "#c99a5b";
                ctx.fillRect(x - w / 2, y - h / 2, w, h);
            } else {
                LevelArt.glyph(ctx, thing.kind, x, y, Math.max(0.5 * data.cell, 7 / this.#view.zoom));
            }
        }
    }

    /** @param {CanvasRenderingContext2D} ctx @param {MapData} data */
    #drawDeaths(ctx, data) {
        const deaths = this.#shown(data.deaths, (pos) => pos);
        const radius = Math.max(1.5 * data.cell * this.#view.zoom, 9);
        const strength = Math.min(0.85, Math.max(0.08, 4 / Math.sqrt(deaths.length)));
        for (const [x, y] of deaths.map((pos) => this.#onScreen(pos))) {
            const glow = ctx.createRadialGradient(x, y, 0, x, y, radius);
            glow.addColorStop(0, `rgb(255 40 90 / ${strength})`);
            glow.addColorStop(1, "rgb(255 40 90 / 0)");
            ctx.fillStyle = glow;
            ctx.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
        }
    }

    /** A finding's first place has a filled pin, and its others have rings. @param {CanvasRenderingContext2D} ctx */
    #drawPins(ctx) {
        /** @param {Pin} pin */
        const rank = (pin) => Number(pin.lead) + 2 * Number(pin.number === this.chosen);
        const pins = this.#shown(this.#pins, (it) => it.pos)
            .slice()
            .reverse()
            .sort((a, b) => rank(a) - rank(b));
        ctx.font = "700 12px system-ui, sans-serif";
        ctx.textAlign = "center";
        ctx.textBaseline = "middle";
        for (const pin of pins) {
            const [x, y] = this.#onScreen(pin.pos);
            ctx.beginPath();
            ctx.arc(x, y, ReportMap.PIN_RADIUS - (pin.lead ? 0 : 2), 0, 2 * Math.PI);
            ctx.fillStyle = pin.lead ? pin.colour : "#0c1018";
            ctx.strokeStyle = pin.number === this.chosen ? "#fff" : pin.lead ? "#0c1018" : pin.colour;
            ctx.lineWidth = pin.number === this.chosen ? 3 : 1.5;
            ctx.fill();
            ctx.stroke();
            ctx.fillStyle = pin.lead ? "#0c1018" : pin.colour;
            ctx.fillText(String(pin.number), x, y + 0.5);
        }
    }
}
