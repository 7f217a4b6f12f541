"""What every client promises, checked against a scripted server."""

from collections.abc import Callable, Sequence
from typing import Any

import scripted
import tools
from probe import OVER_TCP, Probe, ProbeTest, Value, for_each

BUTTONS = ["fire", "dash", *(f"spare {bit}" for bit in range(2, 31)), "last"]
WORLD = {"mode": "realtime", "buttons": BUTTONS, "kinds": ["goblin"], "level": {"grid": {"rows": ["..."]}}}
BODY = {"moves": "stick", "radius": 1, "speed": 4}
GOTO = {"type": "goto", "bot": 1, "pos": [2, 0.5]}


class Promises(ProbeTest):
    def open(self, world: Value = WORLD, host: str = "127.0.0.1", **options: Any) -> None:
        self.server = self.enterContext(scripted.Server())
        self.entities: Sequence[Value] = []
        self.frames: list[Value] = []
        self.probe.do(
            "open", world=world, options={"address": f"{host}:{self.server.port}", "stale_after": 1e6, **options}
        )
        self.probe.do("spawn", bot={"id": 1, "brain": "runner", "body": BODY})

    def until(self, condition: Callable[[Value], object]) -> Value:
        def serve_and_check(frame: Value) -> object:
            self.frames.append(frame)
            for peer in self.server.peers:
                peer.serve()
            return condition(frame)

        return self.probe.step_until(serve_and_check, self.entities)

    def accept(self) -> scripted.Peer:
        self.until(lambda _: self.server.accept())
        return self.server.peers[-1]

    def play(self) -> scripted.Peer:
        peer = self.accept()
        self.until(lambda _: peer.of_type("snapshot"))
        return peer

    def snapshot_with_events(self, peer: scripted.Peer) -> Value:
        self.until(lambda _: any(snapshot["events"] for snapshot in peer.of_type("snapshot")))
        return next(snapshot for snapshot in peer.of_type("snapshot") if snapshot["events"])

    def hold(self, peer: scripted.Peer, **pad: Any) -> Value:
        peer.send(scripted.controls(peer.of_type("snapshot")[-1]["tick"], [{"id": 1, "move": [1, 0], **pad}]))
        bot: Value = self.until(lambda frame: any(frame["bots"][0]["move"]))["bots"][0]
        return bot

    def test_entities_go_as_columns(self) -> None:
        for dims in 2, 3:
            self.open(WORLD | {"dims": dims})
            pad = [1.5] * (dims - 2)
            facing = [0, 0, -1] if dims == 3 else [0, 1]
            self.entities = [
                {"id": 1, "kind": "player", "pos": [1, -2, *pad], "vel": [0, 0.5, *pad], "team": 2, "facing": facing},
                {"id": 4294967294, "kind": "goblin", "pos": [3, 4, *pad], "radius": 0.25, "facing": facing},
                {"id": 0, "kind": "key", "pos": [5, 6, *pad], "holder": 1, "stats": {"lock": 7}, "facing": facing},
                {"id": 9, "kind": "door", "pos": [7, 8, *pad], "size": [1, 2, *pad], "facing": facing}
                | {"stats": {"lock": 7, "geöffnet": 0}},
            ]
            peer = self.play()
            sent = scripted.rows_of(peer.of_type("snapshot")[0]["entities"], peer.of_type("world")[0]["kinds"], dims)
            self.assertEqual(sent, self.entities)

    def test_a_host_may_be_a_name(self) -> None:
        self.open(host="localhost")
        self.assertEqual(self.hold(self.play())["move"], [1, 0])

    def test_a_reply_may_come_a_byte_at_a_time(self) -> None:
        self.open()
        peer = self.play()
        state = {"type": "state", "bot": 1, "from": "idle", "to": "travel", "why": "zurück"}
        reply = scripted.frame(scripted.controls(0, [{"id": 1, "move": [0.5, -0.25], "aim": [0, 1]}], [state]))
        for byte in reply[:-1]:
            peer.socket.send(bytes([byte]))
            self.assertEqual(self.probe.step()["bots"][0]["move"], [0, 0])
        peer.socket.send(reply[-1:])
        frame = self.until(lambda frame: frame["events"])
        self.assertEqual(frame["events"], [state])
        bot = frame["bots"][0]
        self.assertEqual((bot["move"], bot["aim"], bot["state"]), ([0.5, -0.25], [0, 1], "travel"))

    def test_the_stick_turns_with_a_camera_and_the_aim_gives_a_point(self) -> None:
        for aim in [0.0, -1.0], [0.0, 0.5, -0.75]:
            self.open(WORLD | {"dims": len(aim)})
            bot = self.hold(self.play(), move=[0.5, 0.25], aim=aim)
            self.assertEqual([round(part, 5) for part in bot["relative"]], [0.25, -0.5])
            self.assertEqual(bot["point"], [10 * part for part in aim])

    def test_an_edge_lasts_one_step(self) -> None:
        self.open()
        peer = self.play()
        bot = self.hold(peer, buttons=1 | 1 << 31)
        self.assertEqual((bot["down"], bot["pressed"], bot["released"]), (["fire", "last"], ["fire", "last"], []))
        bot = self.probe.step()["bots"][0]
        self.assertEqual((bot["down"], bot["pressed"]), (["fire", "last"], []))
        peer.send(scripted.controls(1, [{"id": 1, "buttons": 1}]))
        bot = self.until(lambda frame: frame["bots"][0]["released"])["bots"][0]
        self.assertEqual((bot["down"], bot["pressed"], bot["released"]), (["fire"], [], ["last"]))
        self.assertEqual(self.probe.step()["bots"][0]["released"], [])

    def test_a_tap_between_two_steps_is_not_lost(self) -> None:
        self.open()
        self.play().send(
            scripted.controls(0, [{"id": 1, "buttons": 2}]), scripted.controls(1, [{"id": 1, "move": [1, 0]}])
        )
        bot = self.until(lambda frame: any(frame["bots"][0]["move"]))["bots"][0]
        self.assertEqual((bot["down"], bot["pressed"], bot["released"]), (["dash"], ["dash"], ["dash"]))
        self.assertEqual(self.probe.step()["bots"][0]["down"], [])

    def test_stale_controls_lapse(self) -> None:
        self.open(stale_after=0.5)
        peer = self.play()
        answered = peer.of_type("snapshot")[-1]["tick"]
        self.hold(peer, aim=[0, 1], buttons=1)
        bot = self.until(lambda frame: not any(frame["bots"][0]["move"]))["bots"][0]
        self.assertEqual((bot["aim"], bot["down"], bot["released"]), ([0, 0], [], ["fire"]))
        self.assertEqual(len(self.frames) - 1, answered + 31)

    def test_applied_names_the_controls_that_moved_the_entities(self) -> None:
        self.open()
        peer = self.play()
        answered = peer.of_type("snapshot")[-1]["tick"]
        self.hold(peer)
        taken_at = len(self.frames) - 1
        self.until(lambda _: peer.heard[-1].get("tick", 0) > taken_at)
        applied = {snapshot["tick"]: snapshot.get("applied") for snapshot in peer.of_type("snapshot")}
        self.assertEqual((applied[taken_at], applied[taken_at + 1]), (None, answered))

    def test_a_new_connection_is_told_what_still_stands(self) -> None:
        self.open(token="open sesame")
        self.probe.do("brains", files={"mine": "extends: runner"})
        for id in 2, 3, 4, 5:
            self.probe.do("spawn", bot={"id": id, "brain": "mine", "body": BODY})
        standing = [
            GOTO,
            {"type": "flag", "name": "alarm", "value": 1},
            {"type": "skill", "bot": 2, "value": 0.25},
            {"type": "sees", "bot": 2, "ids": [1, 3]},
        ]
        over = [GOTO | {"pos": [0, 0]}, standing[1] | {"value": 0}, *(GOTO | {"bot": id} for id in (3, 4, 5))]
        for event in *over, *standing, {"type": "stop", "bot": 3}, {"type": "noise", "pos": [0, 0], "radius": 1}:
            self.probe.do("send", event=event)
        first = self.play()
        first.send(scripted.controls(first.heard[-1]["tick"], [], [{"type": "arrived", "bot": 4, "pos": [2, 0.5]}]))
        self.probe.do("despawn", id=5)
        self.until(lambda frame: frame["bots"][3]["order"] == "arrived" and first.of_type("despawn"))
        first.hang_up()
        self.assertEqual(self.until(lambda frame: frame["events"])["events"][0]["code"], "disconnected")
        second = self.play()
        self.assertEqual(second.heard[0], {"type": "hello", "protocol": 1, "token": "open sesame"})
        self.assertEqual(second.heard[1:3], first.heard[1:3])
        self.assertEqual(second.heard[2]["files"], {"mine": "extends: runner"})
        self.assertEqual([message["bots"][0]["id"] for message in second.of_type("spawn")], [1, 2, 3, 4])
        self.assertCountEqual(second.of_type("snapshot")[0]["events"], standing)

    def test_news_of_a_replaced_order_is_dropped(self) -> None:
        self.open()
        self.probe.do("send", event=GOTO)
        peer = self.play()
        arrived = {"type": "arrived", "bot": 1, "pos": GOTO["pos"]}
        old_tick = peer.of_type("snapshot")[-1]["tick"]
        self.probe.do("send", event=GOTO | {"pos": [0, 0]})
        peer.heard.clear()
        new_tick = self.snapshot_with_events(peer)["tick"]
        peer.send(scripted.controls(old_tick, [{"id": 1, "move": [1, 0]}], [arrived]))
        frame = self.until(lambda frame: any(frame["bots"][0]["move"]))
        self.assertEqual((frame["bots"][0]["order"], frame["events"]), ("going", []))
        peer.send(scripted.controls(new_tick, [], [arrived]))
        self.assertEqual(self.until(lambda frame: frame["events"])["bots"][0]["order"], "arrived")

    def test_an_order_in_a_refused_snapshot_fails_and_is_not_sent_again(self) -> None:
        self.open()
        self.probe.do("send", event=GOTO)
        peer = self.play()
        tick = self.snapshot_with_events(peer)["tick"]
        peer.send({"type": "error", "code": "bad_field", "message": "events[0].pos", "tick": tick, "fatal": False})
        frame = self.until(lambda frame: frame["errors"])
        self.assertEqual((frame["errors"][0]["code"], frame["bots"][0]["order"]), ("bad_field", "failed"))
        peer.hang_up()
        self.assertEqual(self.play().of_type("snapshot")[0]["events"], [])

    def test_a_draining_server_plays_until_its_successor_answers(self) -> None:
        self.open()
        self.probe.do("send", event=GOTO)
        old = self.play()
        old.send({"type": "draining", "seconds": 30})
        new = self.accept()
        new.answers.clear()
        self.until(lambda _: new.heard)
        self.assertEqual(self.hold(old)["move"], [1, 0])
        new.answers.update(scripted.REPLIES)
        new.send({"type": "welcome"})
        self.assertEqual(self.snapshot_with_events(new)["events"], [GOTO])
        self.until(lambda _: old.closed)
        self.assertFalse([event for frame in self.frames for event in frame["events"]])

    def test_a_server_that_reads_nothing_blocks_no_step_and_loses_no_event(self) -> None:
        self.open(timeout=600)
        peer = self.play()
        big = {"type": "check", "name": "ballast", "ok": True, "message": "x" * 400_000}
        for _ in range(60):  # far more than the system's socket buffers hold
            self.probe.do("send", event=big)
            self.probe.step()
        self.probe.do("send", event=GOTO)
        self.until(
            lambda _: GOTO in peer.heard[-1].get("events", ()) or any(GOTO in m.get("events", ()) for m in peer.heard)
        )
        carrying = [snapshot["events"] for snapshot in peer.of_type("snapshot") if snapshot["events"]]
        self.assertEqual(sum(map(len, carrying)), 61)
        self.assertLess(len(carrying), 50, "snapshots were queued instead of skipped")

    def test_a_full_server_is_tried_again(self) -> None:
        self.open()
        full = self.accept()
        del full.answers["world"]
        self.until(lambda _: full.of_type("world"))
        full.send({"type": "error", "code": "server_full", "message": "no room", "fatal": False})
        self.assertIn("no room", self.until(lambda frame: frame["events"])["events"][0]["message"])
        self.assertEqual(self.hold(self.play())["move"], [1, 0])

    def test_a_silent_server_is_given_up(self) -> None:
        self.open(timeout=1)
        self.play()
        self.assertIn("no answer", self.until(lambda frame: frame["events"])["events"][0]["message"])
        self.play()

    def test_a_stranger_on_the_port_is_named(self) -> None:
        for reply in b"HTTP/1.1 400 Bad Request\r\n\r\n", b"\0\0\0\2\xdc\xff", b"\0\0\0\1\x07":
            self.open()
            peer = self.accept()
            peer.answers.clear()
            peer.socket.send(reply)
            warning = self.until(lambda frame: frame["events"])["events"][0]
            self.assertIn("not the Understudy protocol", warning["message"])

    def test_unknown_messages_keys_and_events_are_passed_over(self) -> None:
        self.open()
        novelty = {"type": "novelty", "bot": 1, "nested": [{"deep": [1.5, None, -40000]}]}
        self.play().send(
            {"type": "gossip"}, scripted.controls(0, [{"id": 77}, {"id": 1, "move": [1, 0]}], [novelty]) | {"x": 1}
        )
        frame = self.until(lambda frame: any(frame["bots"][0]["move"]))
        self.assertEqual((frame["events"], frame["errors"]), ([novelty], []))

    def test_lockstep_with_no_server_says_so(self) -> None:
        self.probe.do("open", world={}, options={"address": f"127.0.0.1:{tools.free_port()}", "timeout": 0.3})
        (error,) = self.probe.step()["errors"]
        self.assertEqual(error["code"], "unreachable")
        self.assertIn("understudy serve", error["message"])

    def test_the_environment_gives_the_address_the_token_and_the_seed(self) -> None:
        self.server = self.enterContext(scripted.Server())
        self.entities, self.frames = [], []
        env = {"ADDR": f"127.0.0.1:{self.server.port}", "TOKEN": "word", "SEED": "4000000001", "MODE": "realtime"}
        with Probe(self.client, **{f"UNDERSTUDY_{name}": value for name, value in env.items()}) as self.probe:
            self.probe.do("open", world={"seed": 1, "mode": "lockstep"}, options={})
            hello, world = self.play().heard[:2]
        self.assertEqual((hello["token"], world["seed"], world["mode"]), ("word", 4000000001, "realtime"))


for_each(OVER_TCP, Promises, globals())
