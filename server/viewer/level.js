/* Draws a level on a 2D canvas. A classic script with no imports, so that the playtest report can inline it.
 * It takes the wire's `level` value in the game's axes, with any transform already applied, and draws in
 * "flat" coordinates: the game's units, seen from above or from the side, with y down the screen. */
/* exported LevelArt */
"use strict";

/**
 * @typedef {ArrayLike<number>} Vector
 * @typedef {{x: number, y: number, w: number, h: number}} Box
 * @typedef {{kind: string, name?: string, pos: number[], size?: number[], stats?: Record<string, number>}} LevelObject
 * @typedef {{circle?: number[], rect?: number[], polygon?: number[][], segment?: number[][], is?: string}} LevelShape
 * @typedef {object} WireLevel
 * @property {{rows: string[], cell_size?: number | number[], origin?: number[]}} [grid]
 * @property {LevelShape[]} [shapes]
 * @property {number[]} [bounds]
 * @property {{vertices: number[], triangles: number[]}} [mesh]
 * @property {{vertices: number[], polygons: number[][]}} [navmesh]
 * @property {LevelObject[]} [objects]
 * @typedef {{dims?: number, up?: string, handed?: string, side?: boolean, height?: number}} LevelAxes
 *     `height` is a body's, and tells the floors of a mesh apart.
 * @typedef {{points: number[][], low: number, high: number, middle: number, area: number, steep: boolean}} Face
 *     Each point is [flat x, flat y, height].
 * @typedef {{shades: Path2D[], walls: Path2D, solids: Path2D, above: Path2D}} Plan  One floor of a mesh.
 */

class LevelArt {
    static COLOURS = {
        floor: "#161d2a",
        lines: "#1c2535",
        solid: "#2c374b",
        rock: "#0b0f17",
        edge: "#56688a",
        ladder: "#c99a5b",
        one_way: "#7fa6d9",
        hazard: "#e5534b",
    };

    /** The look of each kind that brains know: a colour, and an outline in a box from -1 to 1.
     * @type {Map<string, [string, string]>} */
    static GLYPHS = new Map([
        [
            "weapon",
            [
                "#dfe7f5",
                "M-1 .75L-.75 1L-.3 .55L0 .85L.2 .65L-.05 .35L.9-.55L1-1L.55-.9L-.35 .05L-.65-.2L-.85 0L-.55 .3Z",
            ],
        ],
        ["poi", ["#c792ea", "M0-1L.26-.33L.97-.31L.42 .14L.6 .83L0 .44L-.6 .83L-.42 .14L-.97-.31L-.26-.33Z"]],
        ["loot", ["#f2cc60", "M0-.8L.6 0L0 .8L-.6 0Z"]],
        [
            "key",
            ["#ffd866", "M-.1-.15H1V.5H.72V.15H.52V.4H.26V.15H-.1A.46 .46 0 1 1-.1-.15ZM-.35 0A.19 .19 0 1 0-.35 .01Z"],
        ],
        ["switch", ["#6fd3e0", "M-.9 .9V.4H-.2L.4-.9L.75-.72L.22 .4H.9V.9Z"]],
        ["exit", ["#5fd68b", "M-.9-.9H.3V-.6H-.6V.6H.3V.9H-.9ZM-.25-.16H.35V-.5L1 0L.35 .5V.16H-.25Z"]],
        ["target", ["#ff7b72", "M1 0A1 1 0 1 0 1 .01ZM.7 0A.7 .7 0 1 0 .7 .01ZM.36 0A.36 .36 0 1 0 .36 .01Z"]],
        ["trinket", ["#6fd3e0", "M-.5-.7H.5L.95-.15L0 .9L-.95-.15Z"]],
        ["base", ["#8b98b0", "M0-1L1-.1H.7V.85H.22V.2H-.22V.85H-.7V-.1H-1Z"]],
        ["spawn", ["#56688a", "M.8 0A.8 .8 0 1 0 .8 .01ZM.6 0A.6 .6 0 1 0 .6 .01Z"]],
        ["hazard", ["#e5534b", "M0-.9L1 .8H-1ZM-.1-.3V.25H.1V-.3ZM-.1 .4V.6H.1V.4Z"]],
        ["door", ["#c99a5b", "M-.6-.9H.6V.9H-.6ZM.2-.1V.15H.42V-.1Z"]],
    ]);

    /** @type {Map<string, Path2D>} */
    static #outlines = new Map();

    /** Draws a kind's glyph, or a dot for a kind that has none.
     * @param {CanvasRenderingContext2D} ctx @param {string} kind
     * @param {number} x @param {number} y @param {number} radius @param {string} [colour] */
    static glyph(ctx, kind, x, y, radius, colour) {
        const [usual, outline] = LevelArt.GLYPHS.get(kind) ?? ["#8b98b0", "M.6 0A.6 .6 0 1 0 .6 .01Z"];
        const path = LevelArt.#outlines.get(outline) ?? new Path2D(outline);
        LevelArt.#outlines.set(outline, path);
        ctx.save();
        ctx.transform(radius, 0, 0, radius, x, y);
        ctx.fillStyle = colour ?? usual;
        ctx.fill(path, "evenodd");
        ctx.restore();
    }

    /** @type {Box} All zero for open space. */
    bounds = { x: 0, y: 0, w: 0, h: 0 };
    /** @type {Box} The same, less any margin of solid rock. */
    focus = this.bounds;
    /** @type {number[]} The height of each floor of a mesh, from the lowest. Empty for other levels. */
    floors = [];
    /** @type {{rows: string[], x: number, y: number, w: number, h: number} | undefined} Rows from the top. */
    #grid;
    /** @type {HTMLCanvasElement | undefined} */
    #bitmap;
    /** @type {{path: Path2D, material: string, closed: boolean}[]} */
    #shapes = [];
    /** @type {Face[]} */
    #faces = [];
    /** @type {Map<number, Plan>} */
    #plans = new Map();
    #bodyHeight = 0;
    #low = 0;
    #high = 0;

    /** @param {WireLevel | null} level @param {LevelAxes} axes */
    constructor(level, axes) {
        this.level = level ?? {};
        this.dims = axes.dims ?? 2;
        this.side = axes.side ?? false;
        const yUp = this.dims === 3 && axes.up !== "z";
        /** Which component of a position goes down the screen, and which is height. */
        this.down = yUp ? 2 : 1;
        this.up = yUp ? 1 : 2;
        const mirrored = this.dims === 2 ? axes.up === "y" : yUp === (axes.handed === "left");
        this.sign = mirrored ? -1 : 1;

        /** @type {number[][]} */
        const corners = [];
        this.#readGrid(corners);
        this.#readShapes(corners);
        this.#readMesh(corners);
        this.#enclose(corners);
        this.focus = this.#trimRock();
        this.#findFloors(axes.height || Math.max(this.bounds.w, this.bounds.h) / 30);
    }

    /** A position or direction of the game's, in flat coordinates.
     * @param {Vector} values @param {number} [at] where it starts in `values` @returns {[number, number]} */
    flat(values, at = 0) {
        return [values[at], this.sign * values[at + this.down]];
    }

    /** The floor that a position is on; 0 where there are none.
     * @param {Vector} values @param {number} [at] */
    floorOf(values, at = 0) {
        let floor = 0;
        while (floor + 1 < this.floors.length && this.floors[floor + 1] <= values[at + this.up] + this.#bodyHeight / 4)
            floor++;
        return floor;
    }

    /** Draws the geometry, under a transform that maps flat coordinates to the canvas.
     * @param {CanvasRenderingContext2D} ctx @param {number} pixelsPerUnit
     * @param {number} [floor] of a mesh; all of them if negative */
    draw(ctx, pixelsPerUnit, floor = -1) {
        const pixel = 1 / pixelsPerUnit;
        const { x, y, w, h } = this.bounds;
        ctx.save();
        ctx.lineJoin = "round";
        if (this.#faces.length) {
            this.#drawMesh(ctx, pixel, floor);
        } else {
            ctx.fillStyle = LevelArt.COLOURS.floor;
            ctx.fillRect(x + pixel, y + pixel, Math.max(0, w - 2 * pixel), Math.max(0, h - 2 * pixel));
        }
        this.#drawGrid(ctx, pixel);
        this.#drawShapes(ctx, pixel);
        ctx.restore();
    }

    /** Draws the places that the designer marked, in the same way as draw().
     * @param {CanvasRenderingContext2D} ctx @param {number} pixelsPerUnit @param {number} [floor] */
    drawObjects(ctx, pixelsPerUnit, floor = -1) {
        for (const object of this.level.objects ?? []) {
            if (floor >= 0 && this.floorOf(object.pos) !== floor) continue;
            const [x, y] = this.flat(object.pos);
            const w = object.size?.[0] ?? 0;
            const h = object.size?.[this.down] ?? 0;
            if (object.kind === "hazard") {
                ctx.fillStyle = `${LevelArt.COLOURS.hazard}33`;
                ctx.fillRect(x - w / 2, y - h / 2, w, h);
            }
            LevelArt.glyph(ctx, object.kind, x, y, 7 / pixelsPerUnit);
        }
    }

    /** @param {number[][]} corners */
    #enclose(corners) {
        if (!corners.length) return;
        let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
        for (const [x, y] of corners) {
            left = Math.min(left, x);
            right = Math.max(right, x);
            top = Math.min(top, y);
            bottom = Math.max(bottom, y);
        }
        this.bounds = { x: left, y: top, w: right - left, h: bottom - top };
    }

    #trimRock() {
        if (!this.#grid || this.#faces.length) return this.bounds;
        const { rows, x, y, w, h } = this.#grid;
        let [left, top, right, bottom] = [Infinity, Infinity, -1, -1];
        rows.forEach((row, r) => {
            const first = row.search(/[^#]/);
            if (first < 0) return;
            let last = row.length - 1;
            while (row[last] === "#") last--;
            [left, top, right, bottom] = [Math.min(left, first), Math.min(top, r), Math.max(right, last), r];
        });
        if (right < 0) return this.bounds;
        return { x: x + (left - 1) * w, y: y + (top - 1) * h, w: (right - left + 3) * w, h: (bottom - top + 3) * h };
    }

    /** Whether a solid cell has only solid ones round it. From above, such rock is left dark, so that rooms stand out.
     * @param {string[]} rows @param {number} r @param {number} c */
    #isBuried(rows, r, c) {
        for (let row = r - 1; row <= r + 1; row++)
            for (let column = c - 1; column <= c + 1; column++) if ((rows[row]?.[column] ?? "#") !== "#") return false;
        return !this.side;
    }

    /** @param {number[][]} corners */
    #readGrid(corners) {
        const { grid } = this.level;
        if (!grid?.rows.length) return;
        const size = grid.cell_size ?? 1;
        const [w, h] = typeof size === "number" ? [size, size] : size;
        const [x, start] = grid.origin ?? [0, 0];
        const height = grid.rows.length * h;
        const y = this.sign > 0 ? start : -start - height;
        this.#grid = { rows: this.sign > 0 ? grid.rows : [...grid.rows].reverse(), x, y, w, h };
        corners.push([x, y], [x + grid.rows[0].length * w, y + height]);
    }

    /** @param {number[][]} corners */
    #readShapes(corners) {
        /** @param {number[]} box */
        const outline = ([x, y, w, h]) => [
            [x, y],
            [x + w, y],
            [x + w, y + h],
            [x, y + h],
        ];
        const { bounds, shapes } = this.level;
        for (const [x, y] of bounds ? outline(bounds) : []) corners.push([x, this.sign * y]);
        for (const shape of shapes ?? []) {
            const path = new Path2D();
            if (shape.circle) path.arc(shape.circle[0], this.sign * shape.circle[1], shape.circle[2], 0, 2 * Math.PI);
            for (const [x, y] of shape.rect ? outline(shape.rect) : (shape.polygon ?? shape.segment ?? [])) {
                path.lineTo(x, this.sign * y);
                if (!bounds && !this.#grid) corners.push([x, this.sign * y]);
            }
            if (!shape.segment) path.closePath();
            this.#shapes.push({ path, material: shape.is ?? "solid", closed: !shape.segment });
        }
    }

    /** @param {number[][]} corners */
    #readMesh(corners) {
        const { mesh, navmesh } = this.level;
        /** @param {number[]} vertices @param {number[]} indices */
        const add = (vertices, indices) => {
            const points = indices.map((i) => [...this.flat(vertices, 3 * i), vertices[3 * i + this.up]]);
            const normal = [0, 0, 0];
            points.forEach((a, i) => {
                const b = points[(i + 1) % points.length];
                for (let k = 0; k < 3; k++)
                    normal[k] += (a[(k + 1) % 3] - b[(k + 1) % 3]) * (a[(k + 2) % 3] + b[(k + 2) % 3]);
            });
            /* One winding for all, so that faces that overlap in a path do not cancel out. */
            if (normal[2] < 0) points.reverse();
            const heights = points.map((point) => point[2]);
            const [low, high] = [Math.min(...heights), Math.max(...heights)];
            const area = Math.abs(normal[2]) / 2;
            this.#faces.push({
                points,
                low,
                high,
                middle: (low + high) / 2,
                area,
                steep: 2 * area < 0.5 * Math.hypot(...normal),
            });
            corners.push(...points);
        };
        for (let i = 0; mesh && i + 2 < mesh.triangles.length; i += 3)
            add(mesh.vertices, mesh.triangles.slice(i, i + 3));
        if (navmesh) for (const polygon of navmesh.polygons) add(navmesh.vertices, polygon);
    }

    /** A floor is a height with much open, level ground, and headroom between it and any larger one.
     * @param {number} bodyHeight */
    #findFloors(bodyHeight) {
        this.#bodyHeight = bodyHeight;
        const ground = this.#faces.filter((face) => !face.steep);
        this.#low = ground.reduce((low, face) => Math.min(low, face.middle), Infinity);
        this.#high = ground.reduce((high, face) => Math.max(high, face.middle), -Infinity);
        const step = bodyHeight / 8;
        const level = ground.filter((face) => face.high - face.low < bodyHeight / 2);
        const ranked = [...Map.groupBy(level, (face) => Math.round(face.middle / step))]
            .map(([band, faces]) => ({
                height: band * step,
                faces,
                area: faces.reduce((sum, face) => sum + face.area, 0),
            }))
            .sort((a, b) => b.area - a.area)
            .slice(0, 32)
            .map(({ height, faces }) => ({ height, area: this.#openArea(faces) }))
            .sort((a, b) => b.area - a.area || b.height - a.height);
        for (const { height, area } of ranked) {
            const apart = this.floors.every((other) => Math.abs(other - height) > 1.1 * bodyHeight);
            if (apart && area >= 0.02 * ranked[0].area) this.floors.push(height);
        }
        this.floors.sort((a, b) => a - b);
    }

    /** How many pixels of a rough drawing of the faces are well away from its edges. That leaves out the tops of walls.
     * @param {Face[]} faces */
    #openArea(faces) {
        const size = 256;
        const { x, y, w, h } = this.bounds;
        const scale = size / Math.max(w, h);
        const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
        const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
        const path = new Path2D();
        for (const { points } of faces) LevelArt.#trace(path, points);
        ctx.setTransform(scale, 0, 0, scale, -x * scale, -y * scale);
        ctx.fill(path);
        const { data } = ctx.getImageData(0, 0, size, size);
        const margin = Math.ceil(0.35 * this.#bodyHeight * scale);
        const around = [0, margin, -margin, margin * size, -margin * size];
        let open = 0;
        for (let row = margin; row < size - margin; row++)
            for (let column = margin; column < size - margin; column++)
                open += +around.every((offset) => data[4 * (row * size + column + offset) + 3] > 127);
        return open;
    }

    /** @param {Path2D} path @param {number[][]} points */
    static #trace(path, points) {
        points.forEach(([x, y], i) => (i ? path.lineTo(x, y) : path.moveTo(x, y)));
        path.lineTo(points[0][0], points[0][1]);
    }

    /** Cuts the walls at a height. Cuts that join up round a small area are the outline of something solid.
     * @param {number} height @param {Plan} plan */
    #cutWalls(height, plan) {
        /** @type {Map<string, number[][][]>} The cuts that end at each place. */
        const ends = new Map();
        /** @param {number[]} point */
        const key = (point) => point.map((value) => Math.round((value / this.#bodyHeight) * 997)).join();
        for (const { points, steep, low, high } of this.#faces) {
            if (!steep || low >= height || high < height) continue;
            const cut = points.flatMap((a, i) => {
                const b = points[(i + 1) % points.length];
                const t = (height - a[2]) / (b[2] - a[2]);
                return a[2] < height === b[2] < height ? [] : [[a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t]];
            });
            LevelArt.#trace(plan.walls, cut);
            for (const end of cut) (ends.get(key(end)) ?? ends.set(key(end), []).get(key(end)))?.push(cut);
        }
        const used = new Set();
        for (const [first] of ends.values()) {
            const loop = [first[0]];
            let area = 0;
            /** @type {number[][] | undefined} */
            let cut = first;
            while (cut && !used.has(cut)) {
                used.add(cut);
                const from = loop[loop.length - 1];
                /** @type {number[]} */
                const to = key(cut[0]) === key(from) ? cut[1] : cut[0];
                area += (from[0] * to[1] - to[0] * from[1]) / 2;
                loop.push(to);
                cut = ends.get(key(to))?.find((next) => !used.has(next));
            }
            const closed = loop.length > 3 && key(loop[0]) === key(loop[loop.length - 1]);
            if (closed && Math.abs(area) < 0.08 * this.bounds.w * this.bounds.h)
                LevelArt.#trace(plan.solids, area < 0 ? loop.reverse() : loop);
        }
    }

    /** The ground in shades by height, the walls at waist height, and a hint of the floor above.
     * @param {number} floor */
    #plan(floor) {
        const known = this.#plans.get(floor);
        if (known) return known;
        const shades = Array.from({ length: 32 }, () => new Path2D());
        const plan = { shades, walls: new Path2D(), solids: new Path2D(), above: new Path2D() };
        const half = this.#bodyHeight / 2;
        const [level, next = Infinity] = floor < 0 ? [] : this.floors.slice(floor);
        for (const { points, steep, low, high, middle } of this.#faces) {
            const shade = 6 + Math.round((25 * (middle - this.#low)) / (this.#high - this.#low || 1));
            if (steep) {
                if (floor < 0) LevelArt.#trace(plan.walls, points);
            } else if (low <= next - half) {
                LevelArt.#trace(shades[floor > 0 && high < level - half ? 3 : shade], points);
            } else if (low < next + half) {
                LevelArt.#trace(plan.above, points);
            }
        }
        if (floor >= 0) this.#cutWalls(level + 1.01 * half, plan);
        this.#plans.set(floor, plan);
        return plan;
    }

    /** @param {CanvasRenderingContext2D} ctx @param {number} pixel @param {number} floor */
    #drawMesh(ctx, pixel, floor) {
        const { shades, walls, solids, above } = this.#plan(floor < this.floors.length ? floor : -1);
        ctx.lineWidth = pixel;
        shades.forEach((path, shade) => {
            ctx.fillStyle = ctx.strokeStyle = `hsl(218 28% ${7 + 0.8 * shade}%)`;
            ctx.fill(path);
            ctx.stroke(path);
        });
        ctx.fillStyle = "#7fa6d90d";
        ctx.fill(above);
        ctx.fillStyle = LevelArt.COLOURS.solid;
        ctx.fill(solids);
        ctx.lineWidth = 1.25 * pixel;
        ctx.strokeStyle = LevelArt.COLOURS.edge;
        ctx.stroke(walls);
    }

    /** @param {CanvasRenderingContext2D} ctx @param {number} pixel */
    #drawShapes(ctx, pixel) {
        const colours = new Map(Object.entries(LevelArt.COLOURS));
        for (const { path, material, closed } of this.#shapes) {
            const colour = colours.get(material) ?? LevelArt.COLOURS.solid;
            ctx.fillStyle = material === "solid" ? colour : `${colour}44`;
            ctx.strokeStyle = material === "solid" ? LevelArt.COLOURS.edge : colour;
            ctx.lineWidth = (closed ? 1.25 : 2.5) * pixel;
            if (closed) ctx.fill(path);
            ctx.stroke(path);
        }
    }

    /** A pixel a cell, for when cells are too small to draw one by one. @param {string[]} rows */
    #paintBitmap(rows) {
        const canvas = document.createElement("canvas");
        const stride = Math.ceil(Math.max(rows.length, rows[0].length) / 4096);
        const image = new ImageData(Math.ceil(rows[0].length / stride), Math.ceil(rows.length / stride));
        const pixels = new Uint32Array(image.data.buffer);
        const inks = new Uint32Array(128);
        const { ladder, one_way: oneWay, hazard, rock } = LevelArt.COLOURS;
        for (const [symbols, colour] of [
            ["#/\\", "#46567a"],
            [" ", rock],
            [".", "#1b2436"],
            ["H+", ladder],
            ["-", oneWay],
            ["^", hazard],
        ]) {
            const rgba = Uint8Array.from([1, 3, 5, 7], (at) => parseInt(`${colour}ff`.slice(at, at + 2), 16));
            for (const symbol of symbols) inks[symbol.charCodeAt(0)] = new Uint32Array(rgba.buffer)[0];
        }
        for (let r = 0, at = 0; r < rows.length; r += stride)
            for (let c = 0; c < rows[r].length; c += stride)
                pixels[at++] = inks[this.#isBuried(rows, r, c) ? 32 : rows[r].charCodeAt(c)];
        [canvas.width, canvas.height] = [image.width, image.height];
        canvas.getContext("2d")?.putImageData(image, 0, 0);
        return canvas;
    }

    /** @param {CanvasRenderingContext2D} ctx @param {number} pixel */
    #drawGrid(ctx, pixel) {
        if (!this.#grid) return;
        const { rows, x, y, w, h } = this.#grid;
        const cellPixels = Math.min(w, h) / pixel;
        if (cellPixels < 6) {
            this.#bitmap ??= this.#paintBitmap(rows);
            ctx.imageSmoothingEnabled = cellPixels < 2;
            ctx.drawImage(this.#bitmap, x, y, rows[0].length * w, rows.length * h);
            return;
        }
        ctx.save();
        ctx.transform(w, 0, 0, h, x, y);
        const toCells = ctx.getTransform().inverse();
        const from = toCells.transformPoint({ x: 0, y: 0 });
        const to = toCells.transformPoint({ x: ctx.canvas.width, y: ctx.canvas.height });
        const [left, top] = [Math.max(0, Math.floor(from.x)), Math.max(0, Math.floor(from.y))];
        const [right, bottom] = [Math.min(rows[0].length, Math.ceil(to.x)), Math.min(rows.length, Math.ceil(to.y))];
        const pen = () => new Path2D();
        const paths = {
            lines: pen(),
            solid: pen(),
            rock: pen(),
            hazard: pen(),
            edge: pen(),
            ladder: pen(),
            one_way: pen(),
        };
        for (let r = top + 1; r < bottom; r++) paths.lines.rect(left, r, right - left, 0);
        for (let c = left + 1; c < right; c++) paths.lines.rect(c, top, 0, bottom - top);
        for (let r = top; r < bottom; r++)
            for (let c = left; c < right; c++) if (rows[r][c] !== ".") this.#traceCell(paths, rows, r, c);

        const colours = LevelArt.COLOURS;
        /** @param {"lines" | "edge" | "ladder" | "one_way"} name @param {number} pixels */
        const stroke = (name, pixels) => {
            ctx.strokeStyle = colours[name];
            ctx.lineWidth = pixels / cellPixels;
            ctx.stroke(paths[name]);
        };
        if (cellPixels >= 12) stroke("lines", 1);
        ctx.fillStyle = colours.rock;
        ctx.fill(paths.rock);
        ctx.fillStyle = colours.solid;
        ctx.fill(paths.solid);
        ctx.fillStyle = this.side ? colours.hazard : `${colours.hazard}55`;
        ctx.fill(paths.hazard);
        ctx.lineCap = "square";
        stroke("edge", 1.25);
        stroke("ladder", 1.5);
        stroke("one_way", 2.5);
        ctx.restore();
    }

    /** Adds one cell to the paths, in units of cells.
     * @param {Record<string, Path2D>} paths @param {string[]} rows @param {number} r @param {number} c */
    #traceCell(paths, rows, r, c) {
        /** @param {Path2D} path @param {...number} offsets */
        const line = (path, ...offsets) => {
            path.moveTo(c + offsets[0], r + offsets[1]);
            for (let i = 2; i < offsets.length; i += 2) path.lineTo(c + offsets[i], r + offsets[i + 1]);
        };
        /** @param {number} row @param {number} column @param {string} walls */
        const open = (row, column, walls) => !walls.includes(rows[row]?.[column] ?? "#");
        const symbol = rows[r][c];
        if (symbol === "#") {
            (this.#isBuried(rows, r, c) ? paths.rock : paths.solid).rect(c, r, 1, 1);
            if (open(r - 1, c, "#/\\")) line(paths.edge, 0, 0, 1, 0);
            if (open(r + 1, c, "#")) line(paths.edge, 0, 1, 1, 1);
            if (open(r, c - 1, "#/")) line(paths.edge, 0, 0, 0, 1);
            if (open(r, c + 1, "#\\")) line(paths.edge, 1, 0, 1, 1);
        } else if (symbol === "/" || symbol === "\\") {
            const rise = symbol === "/" ? 1 : 0;
            line(paths.solid, 0, 1, rise, 0, 1, 1);
            line(paths.edge, 0, rise, 1, 1 - rise);
        } else if (symbol === "^") {
            if (this.side) line(paths.hazard, 0, 1, 0.17, 0.4, 0.33, 1, 0.5, 0.4, 0.67, 1, 0.83, 0.4, 1, 1);
            else paths.hazard.rect(c, r, 1, 1);
        }
        if (symbol === "-" || symbol === "+") line(paths.one_way, 0, 0.04, 1, 0.04);
        if (symbol === "H" || symbol === "+") {
            for (const rail of [0.22, 0.78]) line(paths.ladder, rail, 0, rail, 1);
            for (const rung of [0.17, 0.5, 0.83]) line(paths.ladder, 0.22, rung, 0.78, rung);
        }
    }
}
