/* Fills the report's page from the data inside it. Whatever came from the game goes in as text, never as markup. */
/* global ReportMap */
"use strict";

/**
 * @typedef {{seed: number | null, tick: number | null, bot: number | null, replay: string | null}} Occasion
 * @typedef {{pos: number[], level: number, label: string}} FindingPlace
 * @typedef {Occasion & {severity: "error" | "warning" | "ignored", title: string, message: string, count: number,
 *     places: FindingPlace[], runs: Occasion[], output?: string}} Finding
 * @typedef {{name: string | null, seeds: number[], coverage: number | null, deaths: number, explorers: number,
 *     finished: number, points: number, points_reached: number, exits: number, exits_reached: number,
 *     finish_seconds: number[], map: MapData}} LevelReport
 * @typedef {{seed: number, outcome: string, tests_walls: boolean, game_seconds: number, wall_seconds: number, bots: number,
 *     finished: number, gave_up: number, deaths: number, checks_passed: number, log: string | null}} RunReport
 * @typedef {{errors: number, warnings: number, runs: number, explorers: number, finished: number, deaths: number,
 *     coverage: number | null, median_finish_seconds: number | null, game_seconds: number, wall_seconds: number}} Figures
 * @typedef {{generator: string, command: string | null, passed: boolean, summary: Figures, findings: Finding[],
 *     runs: RunReport[], levels: LevelReport[]}} PlaytestReport
 */

const PIN_COLOURS = { error: "#ff7b72", warning: "#f2cc60", ignored: "#93a0b8" };

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const menu = (id) => /** @type {HTMLSelectElement} */ (part(id));

/** @type {PlaytestReport} */
const report = JSON.parse(part("data").textContent ?? "");
const reportMap = new ReportMap(/** @type {HTMLCanvasElement} */ (part("map")), (number) => {
    chooseFinding(number, false);
    part("findings").children[number - 1].scrollIntoView({ block: "nearest" });
});

/** @param {string} tag @param {string} className @param {...(Node | string)} children */
function make(tag, className, ...children) {
    const element = document.createElement(tag);
    element.className = className;
    element.append(...children);
    return element;
}

/** @param {number} seconds */
function duration(seconds) {
    if (seconds < 100) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
    const whole = Math.round(seconds);
    return whole < 7200 ? `${Math.floor(whole / 60)} min ${whole % 60} s` : `${(whole / 3600).toFixed(1)} h`;
}

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function showFigures() {
    const it = report.summary;
    const figures = [
        ["Errors", it.errors, it.errors ? "error" : "good"],
        ["Warnings", it.warnings, it.warnings ? "warning" : ""],
        ["Explorers finished", it.explorers ? `${it.finished} of ${it.explorers}` : null],
        ["Median time to finish", it.median_finish_seconds === null ? null : duration(it.median_finish_seconds)],
        ["Floor covered", it.coverage === null ? null : `${it.coverage.toFixed(0)}%`],
        ["Deaths", it.deaths],
        [`${counted(it.runs, "run")} in ${duration(it.wall_seconds)}`, `${duration(it.game_seconds)} played`],
    ];
    for (const [name, value, tone] of figures)
        if (value !== null)
            part("figures").append(
                make("div", String(tone ?? ""), make("dt", "", String(name)), make("dd", "", String(value))),
            );
}

/** @param {Occasion} it */
function describeOccasion(it) {
    const facts = [
        ["seed", it.seed],
        ["tick", it.tick],
        ["bot", it.bot],
    ].filter(([, value]) => value !== null);
    const line = make("small", "", facts.map((fact) => fact.join(" ")).join(" · "));
    return it.replay ? [line, make("code", "command", it.replay)] : [line];
}

/** @param {string} title @param {Node[]} contents */
const folded = (title, contents) => make("details", "", make("summary", "", title), ...contents);

/** @param {Finding} finding @param {number} index */
function describeFinding(finding, index) {
    const pin = make("button", "pin", String(index + 1));
    pin.title = finding.places.length ? "Show on the map" : "";
    const times = finding.count > 1 ? ` · seen ${finding.count} times` : "";
    const card = make(
        "li",
        finding.severity,
        make("h3", "", pin, finding.title, make("small", "", finding.severity + times)),
        make("p", "", finding.message),
        ...describeOccasion(finding),
    );
    if (finding.output) card.append(make("pre", "command", finding.output));
    if (finding.places.length > 1)
        card.append(
            folded(
                counted(finding.places.length, "place"),
                finding.places.map((it) => make("p", "", `${it.label} at ${it.pos.join(", ")}`)),
            ),
        );
    if (finding.runs.length > 1)
        card.append(
            folded(
                "Other runs",
                finding.runs.slice(1).map((it) => make("p", "", ...describeOccasion(it))),
            ),
        );
    card.addEventListener("click", () => chooseFinding(index + 1, true));
    return card;
}

/** @param {number} number @param {boolean} goThere */
function chooseFinding(number, goThere) {
    [...part("findings").children].forEach((card, index) => card.classList.toggle("chosen", index + 1 === number));
    reportMap.chosen = number;
    const place = report.findings[number - 1].places[0];
    if (place && goThere) {
        if (place.level !== menu("level").selectedIndex) showLevel(place.level);
        menu("floor").selectedIndex = reportMap.floor = reportMap.art.floorOf(place.pos);
    }
    reportMap.draw();
}

/** @param {number} index */
function showLevel(index) {
    const level = report.levels[index];
    const pins = report.findings.flatMap((finding, at) =>
        finding.places
            .map((place, order) => ({
                ...place,
                number: at + 1,
                colour: PIN_COLOURS[finding.severity],
                lead: order === 0,
            }))
            .filter((pin) => pin.level === index),
    );
    menu("level").selectedIndex = index;
    reportMap.show(level.map, pins);
    const floors = reportMap.art.floors;
    menu("floor").replaceChildren(
        ...floors.map((height, at) => new Option(`Floor ${at + 1}, at height ${Number(height.toPrecision(3))}`)),
    );
    menu("floor").hidden = floors.length < 2;
    const notes = [
        level.coverage === null ? "" : `Bots covered ${level.coverage.toFixed(0)}% of the floor that they can get to.`,
        level.points ? `They came to ${level.points_reached} of ${counted(level.points, "point")} of interest.` : "",
        level.exits ? `They came to ${level.exits_reached} of ${counted(level.exits, "exit")}.` : "",
        level.explorers ? `${level.finished} of ${counted(level.explorers, "explorer")} finished.` : "",
        `${counted(level.deaths, "death")}. Drag to move, and scroll to zoom.`,
    ];
    part("map-note").textContent = notes.join(" ");
}

function showMap() {
    part("map-panel").hidden = !report.levels.length;
    menu("level").hidden = report.levels.length < 2;
    report.levels.forEach((level, index) => {
        const found = report.findings.filter((finding) => finding.places.some((place) => place.level === index)).length;
        const seeds = level.seeds.length > 3 ? counted(level.seeds.length, "run") : `seed ${level.seeds.join(", ")}`;
        menu("level").append(
            new Option(`${level.name ?? "Level"}, ${seeds}${found ? `: ${counted(found, "finding")}` : ""}`),
        );
    });
    menu("level").addEventListener("change", () => showLevel(menu("level").selectedIndex));
    menu("floor").addEventListener("change", () => {
        reportMap.floor = menu("floor").selectedIndex;
        reportMap.draw();
    });
    for (const layer of /** @type {const} */ (["coverage", "deaths", "pins"]))
        part(`show-${layer}`).addEventListener("change", (event) => {
            reportMap.layers[layer] = /** @type {HTMLInputElement} */ (event.target).checked;
            reportMap.draw();
        });
    part("fit").addEventListener("click", () => reportMap.fit());
    if (report.levels.length) showLevel(0);
}

function showTimes() {
    const times = report.levels.flatMap((level) => level.finish_seconds).sort((a, b) => a - b);
    part("times-panel").hidden = !times.length;
    if (!times.length) return;
    const longest = times[times.length - 1];
    const leftOut = report.runs.some((run) => run.tests_walls) ? " Runs that test walls are left out." : "";
    part("times-note").textContent =
        `${counted(times.length, "explorer")} took from ${times[0].toFixed(1)} to ${longest.toFixed(1)} s.${leftOut}`;
    const width = [1, 2, 5, 10, 20, 30, 60, 120, 300, 600].find((it) => longest / it < 16) ?? Math.ceil(longest / 15);
    const counts = new Array(Math.floor(longest / width) + 1).fill(0);
    for (const time of times) counts[Math.floor(time / width)]++;
    counts.forEach((count, index) => {
        const bar = make("i", "");
        bar.style.height = `${1 + (90 * count) / Math.max(...counts)}px`;
        part("times").append(make("div", "", count ? String(count) : "", bar, `${index * width} s`));
    });
}

function showRuns() {
    const heads = [
        "Seed",
        "Outcome",
        "Played",
        "Took",
        "Bots",
        "Finished",
        "Gave up",
        "Deaths",
        "Checks passed",
        "The game's output",
    ];
    part("runs").append(make("tr", "", ...heads.map((head) => make("th", "", head))));
    for (const run of report.runs) {
        const outcome = run.outcome.replace("_", " ") + (run.tests_walls ? ", testing walls" : "");
        const cells = [
            run.seed,
            outcome,
            duration(run.game_seconds),
            duration(run.wall_seconds),
            run.bots,
            run.finished,
            run.gave_up,
            run.deaths,
            run.checks_passed,
            run.log ?? "",
        ];
        const tone = ["exited", "complete"].includes(run.outcome) ? "" : "error";
        part("runs").append(make("tr", tone, ...cells.map((cell) => make("td", "", String(cell)))));
    }
}

part("verdict").textContent = report.passed ? "passed" : "failed";
part("verdict").className = report.passed ? "good" : "error";
part("command").textContent = report.command;
part("generator").textContent = report.generator;
document.title = `Playtest ${part("verdict").textContent}`;
part("findings").append(
    ...(report.findings.length ? report.findings.map(describeFinding) : [make("li", "good", "Nothing was found.")]),
);
showFigures();
showMap();
showTimes();
showRuns();
const firstPlaced = report.findings.findIndex((finding) => finding.places.length);
if (firstPlaced >= 0) chooseFinding(firstPlaced + 1, true);
