# The protocol, with no nodes in it. Remembers the world, the brains, the bots and their standing orders, and tells
# them to each new connection.
extends RefCounted

const Line := preload("line.gd")
const Pad := preload("pad.gd")
const SET_UP_SECONDS := 120.0  # preparing a large level takes far longer than a tick
const STANDING := ["goto", "flag", "skill", "sees", "debug"]

var line := Line.new()
var stale_after := 0.5
var tick := 0
var is_ready := false
var pads := {}  # by id

var _world := {}
var _brains := {}
var _unconfirmed_brains: Array[Dictionary] = []
var _standing := {}  # by _key()
var _sent_at := {}  # the tick that carried each standing order, once one has

var _awaited: Array[Array] = []  # [request, subject] for each set-up request that has no reply yet
var _resend_standing := false
var _outage_told := false
var _refused := false

var _applied: Variant = null
var _asked := -1
var _answered := -1
var _fresh_at := -1
var _with_edges: Array[Pad] = []
# The last reply's columns, which seldom change from one tick to the next.
var _row_ids := PackedByteArray()
var _row_buttons := PackedByteArray()
var _row_pads: Array[Pad] = []
var _nobody := Pad.new()  # takes the rows of bots that have gone
var _events_out: Array[Dictionary] = []
var _news: Array[Dictionary] = []


func _init() -> void:
	line.welcomed.connect(_start_afresh)
	line.heard.connect(_handle)
	line.refused.connect(_refuse)
	line.down.connect(_note_outage)


func set_world(world: Dictionary) -> void:
	if _world:
		for pad: Pad in pads.values():
			_let_go(pad)
			_end_order(pad, "none")
	_world = world.merged({"type": "world"})
	_send_world()


func load_brains(files: Dictionary) -> void:
	_unconfirmed_brains.append(files)
	if is_ready:
		_request({"type": "brains", "files": files}, files)


func spawn(pad: Pad) -> void:
	pads[pad.id] = pad
	_forget_rows()
	if is_ready:
		_request(pad.spawn, pad)


func despawn(pad: Pad) -> void:
	if _forget(pad) and is_ready:
		_request({"type": "despawn", "ids": [pad.id]}, pad)


func send(event: Dictionary) -> void:
	var pad: Pad = pads.get(event.get("bot"))
	if event.type in STANDING and (pad or event.get("bot") == null):
		_drop_order(_key(event))  # so that they are told again in the order given
		_standing[_key(event)] = event
	if pad and event.type == "goto":
		pad.order = "going"
	elif pad and event.type == "stop":
		_end_order(pad, "none")
	_events_out.append(event)


## Returns the server's events, and its errors as events of the type "error".
func step(entities: Dictionary, dt: float) -> Array[Dictionary]:
	for pad in _with_edges:
		pad.pressed = 0
		pad.released = 0
	_with_edges.clear()
	var snapshot := {"type": "snapshot", "tick": tick, "entities": entities}
	if not is_equal_approx(dt * _world.tick_rate, 1.0):
		snapshot["dt"] = dt
	if _world.mode == "lockstep":
		_exchange(snapshot)
	else:
		var used: Variant = _applied  # these entities moved under the controls from before this step's news
		_pump()
		if is_ready and not line.link.is_backed_up():
			_send_snapshot(snapshot, used)
	if not is_ready:
		_events_out.clear()
	if tick - _fresh_at > stale_after * _world.tick_rate:
		for pad: Pad in pads.values():
			_let_go(pad)
	tick += 1
	var news := _news
	_news = []
	return news


func close() -> void:
	line.close()
	is_ready = false


func _exchange(snapshot: Dictionary) -> void:
	var deadline := Line.now() + line.timeout
	_pump()
	while _answered != tick and not _refused:
		if is_ready and _asked != tick:
			_send_snapshot(snapshot, _applied)
		OS.delay_usec(20 if is_ready else 2000)
		_pump()
		if not line.link and Line.now() > deadline:
			_news.append({"type": "error", "code": "unreachable", "message": _outage_text()})
			return


func _pump() -> void:
	if _awaited:
		line.pump(maxf(line.timeout, SET_UP_SECONDS))
	else:
		line.pump(line.timeout if _answered < _asked else INF)


func _send_snapshot(snapshot: Dictionary, applied: Variant) -> void:
	var events: Array = _events_out
	if _resend_standing:
		_resend_standing = false
		events = _standing.values()
		events.append_array(
			_events_out.filter(func(event: Dictionary) -> bool: return event.type != "stop" and event.type not in STANDING)
		)
	for event: Dictionary in events:
		if _standing.has(_key(event)):
			_sent_at[_key(event)] = tick
	snapshot["applied"] = applied
	snapshot["events"] = events
	line.link.send(snapshot)
	line.link.flush()
	_events_out = []
	_asked = tick


func _request(message: Dictionary, subject: Variant) -> void:
	if line.link:
		line.link.send(message)
		_awaited.append([message.type, subject])


func _start_afresh() -> void:
	_asked = -1
	_awaited.clear()
	_send_world()


func _send_world() -> void:
	is_ready = false
	_refused = false
	_applied = null
	_request(_world, _world)


func _send_bots() -> void:
	is_ready = true
	_outage_told = false
	_resend_standing = true
	for files: Dictionary in [_brains] + _unconfirmed_brains:
		if files:
			_request({"type": "brains", "files": files}, files)
	for pad: Pad in pads.values():
		_request(pad.spawn, pad)


func _outage_text() -> String:
	return "no Understudy server at %s (%s); is `understudy serve` running?" % [line.address, line.why_down]


func _note_outage() -> void:
	is_ready = false
	if not _outage_told and not _refused:
		_outage_told = true
		_news.append({"type": "warning", "code": "disconnected", "message": _outage_text()})


## Nothing can be played until the game or the server changes.
func _refuse(error: Dictionary) -> void:
	if not _refused:
		_news.append(error)
	_refused = true


func _handle(message: Dictionary) -> void:
	match message.type:
		"controls":
			_take_controls(message)
		"error" when message.get("tick") != null:
			_answered = message.tick
			_drop_refused_orders(message.tick)
			_news.append(message)
		"ready", "spawned", "despawned", "loaded", "error" when not _awaited.is_empty():
			var awaited: Array = _awaited.pop_front()
			_settle(awaited[0], awaited[1], message)
	if message.get("events") is Array:
		for event: Dictionary in message.events:
			_take_event(event, message.get("tick", tick))


func _settle(request: String, subject: Variant, reply: Dictionary) -> void:
	var accepted: bool = reply.type != "error"
	match request:
		"world" when is_same(subject, _world):  # and not one that has been replaced since
			if accepted:
				_send_bots()
			elif reply.code == "server_full":
				line.link.close(reply.message)  # another server, or a later try, may have room
			else:
				_refuse(reply)
		"brains":
			_unconfirmed_brains.erase(subject)
			if accepted:
				_brains.merge(subject, true)
			else:
				_news.append(reply)
		"spawn" when not accepted:
			_forget(subject)
			_news.append(reply.merged({"bot": subject.id}))


func _take_controls(message: Dictionary) -> void:
	_answered = message.tick
	_fresh_at = _answered
	_applied = _answered
	if not is_ready or not message.bots:
		return
	var columns: Dictionary = message.bots
	if columns.id != _row_ids:
		_forget_rows()
		_row_ids = columns.id
		for id in _row_ids.to_int32_array():
			_row_pads.append(pads.get(id & 0xffffffff, _nobody))
	var moves: PackedFloat32Array = columns.move.to_float32_array()
	var aims: PackedFloat32Array = columns.aim.to_float32_array()
	var at := 0
	if aims.size() == moves.size():
		for pad in _row_pads:
			var next := at + 1
			pad.move = Vector2(moves[at], moves[next])
			pad.aim = Vector3(aims[at], aims[next], 0.0)
			at += 2
	else:
		for pad in _row_pads:
			pad.move = Vector2(moves[at * 2], moves[at * 2 + 1])
			pad.aim = Vector3(aims[at * 3], aims[at * 3 + 1], aims[at * 3 + 2])
			at += 1
	if columns.buttons != _row_buttons:
		_row_buttons = columns.buttons
		_take_buttons(_row_buttons.to_int32_array())


func _forget_rows() -> void:
	_row_ids = PackedByteArray()
	_row_buttons = PackedByteArray()
	_row_pads.clear()


func _take_buttons(buttons: PackedInt32Array) -> void:
	for row in buttons.size():
		var pad := _row_pads[row]
		if buttons[row] != pad.held:
			pad.hold(buttons[row])
			_with_edges.append(pad)


func _take_event(event: Dictionary, at_tick: int) -> void:
	var pad: Pad = pads.get(event.get("bot"))
	if pad and event.type == "state":
		pad.state = event.to
	elif pad and event.type in ["arrived", "failed"]:
		if _sent_at.get(["goto", pad.id, ""], at_tick + 1) > at_tick:
			return  # news of an order that the game has since replaced
		_end_order(pad, event.type)
	_news.append(event)


func _let_go(pad: Pad) -> void:
	_forget_rows()
	if pad.held:
		_with_edges.append(pad)
	pad.let_go()


func _end_order(pad: Pad, outcome: String) -> void:
	pad.order = outcome
	_drop_order(["goto", pad.id, ""])


func _key(event: Dictionary) -> Array:
	return [str(event.type), event.get("bot"), str(event.get("name", ""))]


func _drop_order(key: Array) -> void:
	_standing.erase(key)
	_sent_at.erase(key)


## One of them may be what was wrong, so none is sent again.
func _drop_refused_orders(refused_tick: int) -> void:
	for key: Array in _sent_at.keys():
		if _sent_at[key] == refused_tick:
			_drop_order(key)
			if key[0] == "goto" and pads.has(key[1]):
				pads[key[1]].order = "failed"
				_news.append({"type": "failed", "bot": key[1], "why": "the server refused that tick's snapshot"})


func _forget(pad: Pad) -> bool:
	if pads.get(pad.id) != pad:
		return false
	pads.erase(pad.id)
	for key: Array in _standing.keys():
		if key[1] == pad.id:
			_drop_order(key)
	_events_out = _events_out.filter(
		func(event: Dictionary) -> bool: return event.get("bot") != pad.id or event.type == "check"
	)
	_let_go(pad)
	return true
