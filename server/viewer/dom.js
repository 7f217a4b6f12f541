/* Builds elements. Text from a game only ever becomes a text node, never markup. */

/** @param {string} id */
export function byId(id) {
    const found = document.getElementById(id);
    if (!found) throw new Error(`the page has no #${id}`);
    return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children);
    return element;
}

/** Leaves unchanged text alone, so that it can be selected while the match plays.
 * @param {Element} element @param {string} text */
export function setText(element, text) {
    if (element.textContent !== text) element.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const shownKeys = new WeakMap();

/** Rebuilds an element's children, unless they already show this data.
 * @param {Element} element @param {unknown} data @param {() => Node[]} build */
export function refresh(element, data, build) {
    const key = JSON.stringify(data);
    if (shownKeys.get(element) === key) return;
    shownKeys.set(element, key);
    element.replaceChildren(...build());
}

/** Sizes a canvas to its box and clears it. The context then draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas */
export function beginDrawing(canvas) {
    const { clientWidth: width, clientHeight: height } = canvas;
    const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const [wide, high] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (canvas.width !== wide || canvas.height !== high) [canvas.width, canvas.height] = [wide, high];
    ctx.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    ctx.clearRect(0, 0, width, height);
    ctx.lineCap = ctx.lineJoin = "round";
    return { ctx, width, height };
}

/** Any value, briefly. @param {unknown} value @returns {string} */
export function brief(value) {
    if (typeof value === "number") return String(Math.abs(value) >= 100 ? Math.round(value) : +value.toPrecision(3));
    if (Array.isArray(value)) return value.map(brief).join(", ");
    if (value && typeof value === "object")
        return Object.entries(value)
            .map(([key, item]) => `${key} ${brief(item)}`)
            .join("; ");
    return String(value);
}

/** Seconds as 1:02.5. @param {number} seconds */
export function clock(seconds) {
    const tenths = Math.floor(seconds * 10 + 1e-3);
    return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}
