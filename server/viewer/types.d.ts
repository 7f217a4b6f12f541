/* What the server's /api sends. Every position is in the game's own axes. docs/viewer.md lists the calls. */

interface MatchRow {
    id: number;
    name: string;
    bots: number;
}

interface ReplayInfo {
    file: string;
    frames: number;
    start: number;
    end: number;
    /** What the viewer should be told: that it was cut off, or made by another build. */
    notes: string[];
}

interface Listing {
    server: string;
    matches: MatchRow[];
    replay?: ReplayInfo;
}

interface Setting {
    version: number;
    world: { name?: string; dims?: number; up?: string; handed?: string; buttons?: string[]; seed?: string };
    level: WireLevel;
}

interface Zones {
    zones: { name?: string; centre: number[]; low: number[]; high: number[] }[];
    portals: { how: string; entry: number[]; exit: number[] }[];
    /** Which zone each sample of a box lies in, as runs of [count, zone]; -1 is a wall. */
    map?: { from: number[]; to: number[]; columns: number; rows: number; runs: number[] };
    /** The polygons of a mesh's floor: each its zone, then its corners. */
    patches?: number[][];
    pending?: number;
}

interface Happening {
    frame: number;
    time: number;
    tick: number;
    game: boolean;
    event: { type: string; bot?: number; [key: string]: unknown };
}

interface Obstacle {
    id: number;
    low: number[];
    high: number[];
    blocks: boolean;
}

interface Mind {
    why?: string;
    conditions?: Record<string, boolean>;
    weights?: Record<string, number>;
    params?: Record<string, unknown>;
    meters?: Record<string, number>;
    memories?: { id: number; kind: string; pos: number[]; age: number; seen: boolean }[];
    places?: { name: string; pos: number[]; visited: boolean; coolness?: number }[];
    targets?: { name: string; pos: number[] }[];
    squad?: { id?: number; role?: string; members?: number[]; post?: number[]; enemy?: number[] } | null;
    [key: string]: unknown;
}

/** What only a running match knows about a bot. */
interface Detail {
    mind: Mind;
    /** The outline of what it can see: a flat list of positions. */
    view: number[];
    goal?: number[];
    target?: number[];
    beliefs: Obstacle[];
    truth: Obstacle[];
    trip: Record<string, unknown>;
    body: Record<string, unknown>;
    tree_key: string;
    /** Base64 of f32 positions, two for each branch. Left out when the page has the tree of this key. */
    tree?: string;
}

interface FrameHead {
    frame: number;
    tick: number;
    time: number;
    level: number;
    side: boolean;
    kinds: string[];
    labels: string[];
    columns: [name: string, type: "u32" | "f32", count: number][];
    why?: string;
    feed_key: string;
    feed?: Happening[];
    detail?: Detail;
    /** The share of the match that has been recomputed on the way to this frame's detail. */
    pending?: number;
    no_detail?: string;
}

interface Overview {
    states: [time: number, state: string][];
    marks: [time: number, type: string][];
}
