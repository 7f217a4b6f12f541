/* Pan and zoom: maps a level's flat coordinates to the canvas, and follows the mouse, the wheel and fingers. */

export class Camera {
    x = 0;
    y = 0;
    /** CSS pixels a unit. */
    scale = 1;
    width = 1;
    height = 1;
    /** Whether the whole level is kept in view, and whether the picked bot is kept in the middle. */
    fitting = true;
    following = false;
    #fitScale = 1;

    /** @param {number} x @param {number} y @returns {[number, number]} */
    toScreen(x, y) {
        return [(x - this.x) * this.scale + this.width / 2, (y - this.y) * this.scale + this.height / 2];
    }

    /** @param {number} x @param {number} y @returns {[number, number]} */
    toFlat(x, y) {
        return [(x - this.width / 2) / this.scale + this.x, (y - this.height / 2) / this.scale + this.y];
    }

    /** Makes a context that draws in CSS pixels draw in flat coordinates. @param {CanvasRenderingContext2D} ctx */
    apply(ctx) {
        ctx.transform(this.scale, 0, 0, this.scale, ...this.toScreen(0, 0));
    }

    /** @param {Box} box */
    fit(box) {
        this.x = box.x + box.w / 2;
        this.y = box.y + box.h / 2;
        const [wide, high] = [Math.max(this.width - 48, 40), Math.max(this.height - 96, 40)];
        this.scale = this.#fitScale = Math.min(wide / (box.w || 1), high / (box.h || 1));
    }

    /** @param {number} right @param {number} down in CSS pixels */
    pan(right, down) {
        this.x += right / this.scale;
        this.y += down / this.scale;
        this.fitting = this.following = false;
    }

    /** Zooms, keeping one point of the canvas still. @param {number} factor */
    zoom(factor, x = this.width / 2, y = this.height / 2) {
        const before = this.toFlat(x, y);
        this.scale = Math.max(this.#fitScale / 8, Math.min(this.#fitScale * 2000, this.scale * factor));
        const after = this.toFlat(x, y);
        this.x += before[0] - after[0];
        this.y += before[1] - after[1];
        this.fitting = false;
    }

    /** @param {HTMLElement} element @param {() => void} onMove @param {(x: number, y: number) => void} onClick */
    attach(element, onMove, onClick) {
        /** @type {Map<number, {x: number, y: number}>} */
        const pointers = new Map();
        let dragged = 0;
        element.addEventListener("pointerdown", (event) => {
            element.setPointerCapture(event.pointerId);
            if (!pointers.size) dragged = 0;
            pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
        });
        element.addEventListener("pointermove", (event) => {
            const was = pointers.get(event.pointerId);
            if (!was) return;
            const now = { x: event.offsetX, y: event.offsetY };
            const other = [...pointers.values()].find((each) => each !== was);
            pointers.set(event.pointerId, now);
            dragged += Math.hypot(now.x - was.x, now.y - was.y);
            if (other) {
                const [before, after] = [was, now].map(({ x, y }) => Math.max(1, Math.hypot(x - other.x, y - other.y)));
                this.zoom(after / before, other.x, other.y);
            } else if (dragged > 4) {
                this.pan(was.x - now.x, was.y - now.y);
            }
            onMove();
        });
        element.addEventListener("pointerup", (event) => {
            if (pointers.delete(event.pointerId) && dragged <= 4) onClick(event.offsetX, event.offsetY);
        });
        element.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
        element.addEventListener(
            "wheel",
            (event) => {
                event.preventDefault();
                const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
                this.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY);
                onMove();
            },
            { passive: false },
        );
    }
}
