/* What is being watched, and the loop that fetches it. A live match keeps its latest frames in the page, so that
 * it can be paused and stepped back; a replay asks the server for any frame. */
import { getFrame, getListing, getOverview, getSetting, getZones, Refusal } from "./api.js";

/**
 * @typedef {import("./api.js").Frame} Frame
 * @typedef {import("./api.js").Query} Query
 */

const KEPT_FRAMES = 3600;
const KEPT_BYTES = 64 << 20;
const LISTING_MS = 1000;
/** More than this, from a key that is held down, are dropped. */
const MOST_MOVES = 4;

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Session {
    /** @type {Listing | undefined} */
    listing;
    /** @type {number | undefined} */
    match;
    /** @type {number | undefined} The id of the bot that is picked. */
    bot;
    /** @type {Frame | undefined} The one on show. */
    frame;
    /** @type {Frame[]} Those shown before it, oldest first. */
    kept = [];
    /** @type {Setting | undefined} */
    setting;
    /** @type {LevelArt | undefined} */
    art;
    /** @type {Zones | undefined} */
    zones;
    /** @type {Overview | undefined} */
    overview;
    playing = true;
    speed = 1;
    /** Why nothing new is coming, if so. */
    trouble = "";
    layers = {
        labels: true,
        routes: false,
        view: true,
        memory: true,
        tree: true,
        places: true,
        zones: false,
        teams: false,
    };

    /** @type {((from?: FrameHead) => Query)[]} Where a replay goes next, each from where the last one led. */
    #moves = [];
    #stale = false;
    #playhead = 0;
    #playheadMs = 0;
    #listedMs = -Infinity;
    #overviewOf = "";
    #keptBytes = 0;
    #onChange;

    /** @param {() => void} onChange */
    constructor(onChange) {
        this.#onChange = onChange;
    }

    get replay() {
        return this.listing?.replay;
    }

    /** The times that can be sought. @returns {[number, number]} */
    get span() {
        if (this.replay) return [this.replay.start, this.replay.end];
        return [this.kept[0]?.head.time ?? 0, this.kept.at(-1)?.head.time ?? 0];
    }

    /** The head of the frame on show, if it was fetched for the bot that is picked now. */
    get about() {
        return this.frame && this.frame.subject === this.bot ? this.frame.head : undefined;
    }

    /** @param {number} match */
    open(match) {
        this.match = match;
        this.frame = this.setting = this.art = this.zones = undefined;
        this.kept = [];
        this.#keptBytes = 0;
        this.#onChange();
    }

    /** @param {number | undefined} bot */
    pick(bot) {
        this.bot = bot;
        this.reload();
    }

    /** Fetches a paused replay's frame again, after a change in what is asked about it. */
    reload() {
        this.#stale = true;
        this.#onChange();
    }

    /** @param {boolean} playing */
    play(playing) {
        this.playing = playing;
        this.#playheadMs = performance.now();
        const time = this.frame?.head.time ?? 0;
        this.#playhead = time < this.span[1] ? time : this.span[0];
        this.#onChange();
    }

    /** Pauses a replay at `{frame}`, `{time}` or `{tick}`. @param {Query} where */
    goTo(where) {
        this.#moves = [() => where];
        this.play(false);
    }

    /** @param {number} time */
    seek(time) {
        if (this.replay) this.goTo({ time: Math.max(time, 0) });
        else this.#showKept(this.kept.findLastIndex((frame) => frame.head.time <= time));
    }

    /** @param {number} frames */
    step(frames) {
        if (this.replay) this.#move((from) => ({ frame: Math.max(0, (from?.frame ?? 0) + frames) }));
        else if (this.frame) this.#showKept(this.kept.indexOf(this.frame) + frames);
    }

    /** @param {number} seconds */
    skip(seconds) {
        if (this.replay) this.#move((from) => ({ time: Math.max(0, (from?.time ?? 0) + seconds) }));
        else if (this.frame) this.seek(this.frame.head.time + seconds);
    }

    /** Goes to the next or the last thing that happened to the picked bot, or to any. @param {1 | -1} way */
    jump(way) {
        const now = this.frame?.head.frame ?? 0;
        if (this.replay) {
            this.#move((from) => ({ frame: from?.frame, jump: way }));
            return;
        }
        const feed = this.kept.at(-1)?.head.feed ?? [];
        const shown = feed.map((each) => this.kept.find((frame) => frame.head.frame >= each.frame)?.head.frame ?? now);
        const target = way > 0 ? shown.find((frame) => frame > now) : shown.findLast((frame) => frame < now);
        if (target !== undefined) this.visit(target);
    }

    /** @param {number} number */
    visit(number) {
        if (this.replay) this.goTo({ frame: number });
        else this.#showKept(this.kept.findIndex((frame) => frame.head.frame >= number));
    }

    /** Fetches for as long as the page is open. A hidden tab gets no animation frames, and so asks for nothing. */
    async run() {
        for (;;) {
            const painted = new Promise(requestAnimationFrame);
            try {
                await this.#advance();
                this.#report("");
            } catch (error) {
                this.#report(error instanceof Refusal ? error.message : "The server is not answering. Trying again.");
                if (!(error instanceof Refusal || error instanceof TypeError)) reportError(error);
                await sleep(300);
            }
            await painted;
        }
    }

    /** @param {(from?: FrameHead) => Query} move */
    #move(move) {
        if (this.#moves.length < MOST_MOVES) this.#moves.push(move);
        this.play(false);
    }

    /** @param {string} trouble */
    #report(trouble) {
        if (trouble === this.trouble) return;
        this.trouble = trouble;
        this.#listedMs = -Infinity;
        this.#onChange();
    }

    /** @param {number} index */
    #showKept(index) {
        this.frame = this.kept[Math.max(0, Math.min(this.kept.length - 1, index))];
        this.play(false);
    }

    async #advance() {
        if (!this.replay && performance.now() - this.#listedMs > LISTING_MS) await this.#list();
        if (this.match === undefined) return;
        const where = this.#nextPlace();
        if (where) await this.#fetchFrame(where);
        if (!this.frame) return;
        const here = { match: this.match, frame: this.frame.head.frame, bot: this.bot };
        if (this.replay && this.#overviewOf !== `bot ${this.bot}`) {
            this.overview = await getOverview(here);
            this.#overviewOf = `bot ${here.bot}`;
            this.#onChange();
        }
        if (this.layers.zones && this.frame.bots.id.length && (!this.zones || this.zones.pending !== undefined)) {
            this.zones = await getZones(here);
            this.#onChange();
        }
    }

    /** A match that has ended stays on show until there is another, or for as long as it is paused. */
    async #list() {
        this.listing = await getListing();
        this.#listedMs = performance.now();
        const { matches } = this.listing;
        const gone = !matches.some((match) => match.id === this.match);
        if (gone && matches.length && (this.playing || !this.frame)) this.open(matches[0].id);
        if (this.replay) this.play(this.playing);
        this.#onChange();
    }

    /** @returns {Query | undefined} */
    #nextPlace() {
        const head = this.frame?.head;
        const move = this.#moves.shift();
        const again = this.#stale || head?.pending !== undefined;
        this.#stale = false;
        if (!this.replay) return this.playing || !this.frame ? {} : undefined;
        if (move) return move(head);
        if (!this.playing) return again || !head ? { frame: head?.frame } : undefined;
        const now = performance.now();
        this.#playhead += (Math.min(now - this.#playheadMs, 250) / 1000) * this.speed;
        this.#playheadMs = now;
        if (this.#playhead >= this.replay.end) this.playing = false;
        return { time: this.#playhead };
    }

    /** @param {Query} where */
    async #fetchFrame(where) {
        const { match, bot, layers, playing } = this;
        const last = this.kept.at(-1)?.head;
        const tree = layers.tree ? (last?.detail?.tree === undefined ? "none" : last.detail.tree_key) : undefined;
        const frame = await getFrame({ match, bot, ...where, routes: +layers.routes, feed: last?.feed_key, tree });
        const { head } = frame;
        frame.subject = bot;
        head.feed ??= last?.feed;
        if (head.detail && layers.tree) head.detail.tree ??= last?.detail?.tree;
        const fresh = !this.art || head.level !== this.setting?.version || head.side !== this.art.side;
        const setting = fresh ? await getSetting({ match, frame: head.frame }) : undefined;
        if (match !== this.match || (!this.replay && playing && !this.playing && this.frame)) return;
        if (setting) {
            this.setting = setting;
            this.art = new LevelArt(setting.level, { ...setting.world, side: head.side, height: frame.bots.height[0] });
            this.zones = undefined;
            this.kept = [];
            this.#keptBytes = 0;
        }
        this.#keep(frame);
        this.#onChange();
        if (!this.replay && head.frame === last?.frame) await sleep(10);
    }

    /** @param {Frame} frame */
    #keep(frame) {
        const { kept } = this;
        while ((kept.at(-1)?.head.frame ?? -1) >= frame.head.frame) this.#keptBytes -= kept.pop()?.byteLength ?? 0;
        kept.push(frame);
        this.#keptBytes += frame.byteLength;
        while (kept.length > 1 && (kept.length > KEPT_FRAMES || this.#keptBytes > KEPT_BYTES))
            this.#keptBytes -= kept.shift()?.byteLength ?? 0;
        this.frame = frame;
    }
}
