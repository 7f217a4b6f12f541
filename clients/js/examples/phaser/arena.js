// A small shooter on Phaser's arcade physics: you and one bot against two more, while a courier that nobody minds
// runs between flags. WASD moves, and the mouse aims and fires. Start `understudy serve --allow-origin ORIGIN` with
// this page's origin. Add ?server=ws://HOST:PORT/ws to the page's address for another server.
import Phaser from "phaser";
import { Client } from "understudy-client";

const ROWS = [
  "####################",
  "#........#.........#",
  "#..###...#...###...#",
  "#....#.........#...#",
  "#....#...##........#",
  "#........##...#....#",
  "###..#........#..###",
  "#....#..####.......#",
  "#..................#",
  "#..##.....#...###..#",
  "#.........#........#",
  "####################",
];
const [CELL, RADIUS, SPEED, ACCELERATION, SHOT_SPEED, COOLDOWN] = [48, 14, 200, 1400, 600, 0.4];
const COLOURS = [0xf0d060, 0x4fa3ff, 0xff6b57];
const middle = (/** @type {number[]} */ cell) => cell.map((index) => (index + 0.5) * CELL);
const FLAGS = [
  [7, 1],
  [17, 10],
  [1, 8],
].map(middle);
const { Vector2 } = Phaser.Math;

/** A fighter, the courier (team 0) or a shot. */
class Thing extends Phaser.GameObjects.Arc {
  static lastId = 0;
  id = ++Thing.lastId;
  health = 1;
  reload = 0;
  facing = new Vector2(1, 0);
  /** @type {import("understudy-client").Bot | undefined} */
  bot;

  /**
   * @param {Phaser.Physics.Arcade.Group} group
   * @param {string} kind
   * @param {number} team
   * @param {number[]} home
   */
  constructor(group, kind, team, home) {
    super(group.scene, home[0], home[1], kind === "projectile" ? 3 : RADIUS, 0, 360, false, COLOURS[team]);
    this.kind = kind;
    this.team = team;
    this.home = home;
    group.add(this, true);
    this.physics = /** @type {Phaser.Physics.Arcade.Body} */ (this.body).setCircle(this.radius);
  }

  toEntity() {
    const { id, kind, team, radius, facing, health } = this;
    return { id, kind, team, radius, pos: [this.x, this.y], facing: [facing.x, facing.y], stats: { health } };
  }
}

const thingsIn = (/** @type {Phaser.GameObjects.Group} */ group) => /** @type {Thing[]} */ (group.getChildren());

class Arena {
  tally = { blue: 0, red: 0, flags: 0 };

  /** @param {Phaser.Scene} scene */
  constructor(scene) {
    const { add, physics } = (this.scene = scene);
    const walls = physics.add.staticGroup();
    ROWS.forEach((row, r) =>
      [...row].forEach((cell, c) => {
        if (cell === "#") walls.add(add.rectangle((c + 0.5) * CELL, (r + 0.5) * CELL, CELL, CELL, 0x66718a));
      }),
    );
    this.characters = physics.add.group();
    this.shots = physics.add.group();
    physics.add.collider(this.characters, walls);
    physics.add.overlap(this.shots, walls, (shot) => /** @type {Thing} */ (shot).destroy());
    physics.add.overlap(this.shots, this.characters, (shot, victim) =>
      this.hit(/** @type {Thing} */ (shot), /** @type {Thing} */ (victim)),
    );
    this.keys = /** @type {Record<string, Phaser.Input.Keyboard.Key>} */ (scene.input.keyboard?.addKeys("W,A,S,D"));
    this.marks = add.graphics().setDepth(1);
    this.scores = add.text(CELL, 14, "");

    const level = { grid: { rows: ROWS, cell_size: CELL } };
    const address = new URLSearchParams(location.search).get("server") ?? undefined;
    this.client = new Client({ mode: "realtime", level, buttons: ["fire"], kinds: ["courier"] }, { address });
    const body = /** @type {const} */ ({ moves: "stick", radius: RADIUS, speed: SPEED });
    const weapon = { range: 500, shot_speed: SHOT_SPEED, cooldown: COOLDOWN };
    new Thing(this.characters, "player", 1, middle([1, 1])).setStrokeStyle(2, 0xffffff);
    for (const [team, ...cell] of [
      [1, 1, 10],
      [2, 18, 1],
      [2, 18, 8],
    ]) {
      const fighter = new Thing(this.characters, "player", team, middle(cell));
      fighter.bot = this.client.spawn({ id: fighter.id, brain: "skirmisher", body: { ...body, weapon } });
    }
    this.courier = new Thing(this.characters, "courier", 0, FLAGS[2]);
    this.courier.bot = this.client.spawn({ id: this.courier.id, brain: "runner", body });
    this.courier.bot.goto(FLAGS[0]);
  }

  /** @param {number} dt */
  update(dt) {
    // In realtime mode the controls are ready when step() returns, so there is nothing to await.
    const things = [...thingsIn(this.characters), ...thingsIn(this.shots)];
    this.client
      .step(
        things.map((thing) => thing.toEntity()),
        dt,
      )
      .catch(reportError);

    const [x, y] = FLAGS[this.tally.flags % FLAGS.length];
    if (Math.hypot(x - this.courier.x, y - this.courier.y) < 2 * RADIUS)
      this.courier.bot?.goto(FLAGS[++this.tally.flags % FLAGS.length]);
    this.marks.clear().lineStyle(2, COLOURS[0]).strokeCircle(x, y, 18).lineStyle(4, 0xffffff);
    for (const character of thingsIn(this.characters)) this.drive(character, dt);
    const { blue, red } = this.tally;
    this.scores.setText(
      this.client.connected ? `Blue ${blue} : ${red} Red` : `Start: understudy serve --allow-origin ${origin}`,
    );
  }

  /**
   * @param {Thing} character
   * @param {number} dt
   */
  drive(character, dt) {
    const { bot, x, y, facing, physics } = character;
    const { W, A, S, D } = this.keys;
    const pointer = this.scene.input.activePointer;
    const stick = new Vector2(...(bot?.move ?? [+D.isDown - +A.isDown, +S.isDown - +W.isDown]));
    const [targetX, targetY] = bot?.aimPoint([x, y], 100) ?? [pointer.worldX, pointer.worldY];
    const fire = bot?.isPressed("fire") ?? pointer.isDown;

    physics.velocity.add(
      stick
        .limit(1)
        .scale(SPEED)
        .subtract(physics.velocity)
        .limit(ACCELERATION * dt),
    );
    if (targetX !== x || targetY !== y) facing.set(targetX - x, targetY - y).normalize();
    this.marks.lineBetween(x + facing.x * 8, y + facing.y * 8, x + facing.x * 22, y + facing.y * 22);
    character.reload -= dt;
    if (fire && character.reload <= 0) {
      character.reload = COOLDOWN;
      const shot = new Thing(this.shots, "projectile", character.team, [x, y]);
      shot.physics.setVelocity(facing.x * SHOT_SPEED, facing.y * SHOT_SPEED);
      this.client.send({ type: "noise", pos: [x, y], radius: 500, source: character.id });
    }
  }

  /**
   * @param {Thing} shot
   * @param {Thing} victim
   */
  hit(shot, victim) {
    if (victim.team === shot.team || victim === this.courier) return;
    shot.destroy();
    victim.health -= 0.25;
    this.client.send({ type: "damage", target: victim.id, amount: 0.25 });
    if (victim.health <= 0) {
      this.tally[shot.team === 1 ? "blue" : "red"]++;
      victim.health = 1;
      victim.physics.reset(victim.home[0], victim.home[1]);
    }
    victim.setAlpha(0.3 + 0.7 * victim.health);
  }
}

/** @type {Arena} */
let arena;
const game = new Phaser.Game({
  width: ROWS[0].length * CELL,
  height: ROWS.length * CELL,
  type: Phaser.CANVAS,
  backgroundColor: "#222835",
  physics: { default: "arcade" },
  scene: {
    create() {
      arena = new Arena(/** @type {Phaser.Scene} */ (this));
      Object.assign(globalThis, { game, arena }); // for the browser's console
    },
    update: (/** @type {number} */ _time, /** @type {number} */ delta) => arena.update(delta / 1000),
  },
});
