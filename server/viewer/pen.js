/* Draws things that are placed in the game's axes, with lines and text sized in screen pixels. */
import { BACKDROP } from "./palette.js";

/** @typedef {[number, number]} Point */

export class Pen {
    /** @type {Box[]} Where labels have gone. */
    #labels = [];

    /** @param {CanvasRenderingContext2D} ctx @param {import("./camera.js").Camera} camera
     * @param {LevelArt} art @param {number} floor the one on show, or -1 for all */
    constructor(ctx, camera, art, floor) {
        this.ctx = ctx;
        this.camera = camera;
        this.art = art;
        this.floor = floor;
    }

    /** Where a position is on the canvas. @param {Vector} values @param {number} [index] of the vector */
    at(values, index = 0) {
        const [x, y] = this.art.flat(values, index * this.art.dims);
        return this.camera.toScreen(x, y);
    }

    /** Each position of a flat list. @param {Vector} values */
    all(values) {
        return Array.from({ length: values.length / this.art.dims }, (_, index) => this.at(values, index));
    }

    /** @param {Vector} values @param {number} [index] */
    onFloor(values, index = 0) {
        return this.floor < 0 || this.art.floorOf(values, index * this.art.dims) === this.floor;
    }

    /** @param {Point} point @param {number} margin */
    inView([x, y], margin) {
        return x > -margin && y > -margin && x < this.camera.width + margin && y < this.camera.height + margin;
    }

    /** Starts a path through the points. @param {Point[]} points */
    path(points) {
        this.ctx.beginPath();
        for (const [x, y] of points) this.ctx.lineTo(x, y);
        return this;
    }

    /** @param {Point} centre @param {number} radius */
    circle([x, y], radius) {
        this.ctx.beginPath();
        this.ctx.arc(x, y, radius, 0, 2 * Math.PI);
        return this;
    }

    /** @param {Point} from @param {Point} to @param {number} [margin] */
    box(from, to, margin = 0) {
        const [w, h] = [Math.abs(to[0] - from[0]) + 2 * margin, Math.abs(to[1] - from[1]) + 2 * margin];
        this.ctx.beginPath();
        this.ctx.rect((from[0] + to[0] - w) / 2, (from[1] + to[1] - h) / 2, w, h);
        return this;
    }

    /** @param {string | CanvasGradient} style */
    fill(style) {
        this.ctx.fillStyle = style;
        this.ctx.fill();
        return this;
    }

    /** @param {string} colour @param {number} width @param {number[]} [dashes] */
    stroke(colour, width, dashes) {
        const { ctx } = this;
        ctx.strokeStyle = colour;
        ctx.lineWidth = width;
        if (dashes) ctx.setLineDash(dashes);
        ctx.stroke();
        if (dashes) ctx.setLineDash([]);
        return this;
    }

    /** Centred text with a dark rim, unless another label is there. @param {string} text @param {Point} point @param {number} down @param {string} colour */
    label(text, [x, y], down, colour) {
        if (!this.inView([x, y], 100)) return;
        const { ctx } = this;
        const short = text.length > 32 ? `${text.slice(0, 31)}…` : text;
        ctx.font = "500 11px Inter, system-ui, sans-serif";
        const w = ctx.measureText(short).width;
        const here = { x, y: y + down, w, h: 12 };
        if (
            this.#labels.some(
                (other) => Math.abs(other.x - x) < (other.w + w) / 2 && Math.abs(other.y - here.y) < here.h,
            )
        )
            return;
        this.#labels.push(here);
        ctx.textAlign = "center";
        ctx.textBaseline = "middle";
        ctx.lineWidth = 3;
        ctx.strokeStyle = `${BACKDROP}cc`;
        ctx.strokeText(short, x, y + down);
        ctx.fillStyle = colour;
        ctx.fillText(short, x, y + down);
    }
}
