class_name Understudy
extends Node
## The connection to an Understudy server. Put one in each level's scene.
##
## It sends the level once, and every [UnderstudyEntity] each physics tick, before any other node runs. When the
## connection is lost it keeps trying, and sends the level, the bots and their orders again.

## A server has accepted the world, for the first time or again.
signal connected
signal disconnected
## The server refused something. It is also pushed as an error.
signal error_received(code: String, message: String)
## Any event from the server. Each bot also has signals for its own.
signal event_received(event: Dictionary)

enum Mode {
	REALTIME,  ## Never waits for the server.
	LOCKSTEP,  ## Waits for each answer, so that a run repeats exactly. A playtest turns it on.
}

const Columns := preload("internal/columns.gd")
const Level2D := preload("internal/level_2d.gd")
const Level3D := preload("internal/level_3d.gd")
const LocalServer := preload("internal/local_server.gd")
const Session := preload("internal/session.gd")
const GROUP := &"understudy"
const PROTOCOL := 1

## Where the walls are: a [TileMapLayer], a baked navigation region, or any node with tile maps and static bodies
## beneath it. By default, this node's parent.
@export var level: Node
## The input actions that bots may press. Brains press [code]fire[/code], [code]dash[/code], [code]use[/code] and
## [code]jump[/code]; see [member UnderstudyBot.actions] if yours have other names.
@export var buttons: PackedStringArray = ["fire", "dash", "use", "jump"]
## The left stick's actions: left, right, up and down. [code]ui_left[/code] and its kin always work too.
@export var move_actions: PackedStringArray = ["move_left", "move_right", "move_up", "move_down"]
## The right stick's actions: left, right, up and down.
@export var aim_actions: PackedStringArray = ["aim_left", "aim_right", "aim_up", "aim_down"]
## Brains of your own. Each is known by its file's name.
@export_file("*.yaml") var brain_files: PackedStringArray = []

@export_group("Server")
## HOST:PORT, or a ws:// URL. The environment variable UNDERSTUDY_ADDR wins over it.
@export var address := "127.0.0.1:7411"
## Starts a private server instead of using [member address], unless UNDERSTUDY_ADDR is set.
@export var start_server := false
## The server's program. By default it is looked for beside the game, in the project's folder and on the PATH.
@export_global_file var server_program := ""
## The name of a match that several games share.
@export var match_name := ""
## Seconds that a silent server gets.
@export var timeout := 10.0
## Seconds after which controls lapse to neutral.
@export var stale_after := 0.5

@export_group("World")
@export var mode := Mode.REALTIME
@export var world_seed := 0
## The physics layers that block bots.
@export_flags_2d_physics var collision_mask := 0xffffffff
## 2D only: where bots may go. By default, as far as the level reaches.
@export var bounds := Rect2()
## Kinds of your own that no entity has when the level starts.
@export var extra_kinds: PackedStringArray = []
## Any other keys of the protocol's [code]world[/code], such as [code]kind_map[/code]. The keys under
## [code]level[/code], such as [code]portals[/code], are added to what is read from the scene.
@export var world_extra := {}

## Needed if the server has one. By default, UNDERSTUDY_TOKEN. It is not exported, so that no scene file holds it.
var token := ""
## The address of the private server's viewer, once [member start_server] has started one. A release export has none.
var viewer_url := ""

var _session := Session.new()
var _columns := Columns.new()
var _server: LocalServer
var _started := false
var _was_ready := false
var _next_id := 1
var _directions := {}
var _bits := {}
var _told := {}


func _init() -> void:
	process_physics_priority = -1000
	_session.line.down.connect(_keep_server_running)


func _enter_tree() -> void:
	add_to_group(GROUP)
	_map_actions()


func _ready() -> void:
	for entity: UnderstudyEntity in get_tree().get_nodes_in_group(UnderstudyEntity.GROUP):
		if not is_instance_valid(entity.understudy):
			entity._join(self)


func _exit_tree() -> void:
	_session.close()
	if _server:
		_server.stop()


func _physics_process(delta: float) -> void:
	step(delta)


## True while a server has accepted the world.
func is_playing() -> bool:
	return _session.is_ready


## Sends a snapshot and updates every bot. It runs by itself each physics tick; to choose the moment, call
## [code]set_physics_process(false)[/code] and then this.
func step(delta: float) -> void:
	if not _started and not _start():
		return
	var news := _session.step(_columns.pack(), delta)
	if _was_ready != _session.is_ready:
		_was_ready = _session.is_ready
		(connected if _was_ready else disconnected).emit()
	for event in news:
		_deliver(event)


## Reads the level again after it has changed. The bots start afresh in it, without their orders.
func reload_level() -> void:
	if _started:
		_session.set_world(_describe_world())


## Adds or replaces a brain, also under running bots.
func load_brain(brain_name: String, yaml: String) -> void:
	_session.load_brains({brain_name: yaml})


## A sound that bots within [param radius] hear.
func make_noise(position: Variant, radius: float, source: UnderstudyEntity = null) -> void:
	send({"type": "noise", "pos": position, "radius": radius, "source": source.id if source else null})


## Sets a flag that every bot's brain can test.
func set_flag(flag: String, value: Variant) -> void:
	send({"type": "flag", "name": flag, "value": value})


## Reports a check of the game's own to a playtest.
func check(check_name: String, ok: bool, message := "", position: Variant = null) -> void:
	send({"type": "check", "name": check_name, "ok": ok, "message": message, "pos": position})


## Adds one of the protocol's events to the next snapshot.
func send(event: Dictionary) -> void:
	_session.send(event.duplicate(true))


func _start() -> bool:
	var line := _session.line
	line.address = _from_environment("UNDERSTUDY_ADDR", address).strip_edges()
	if start_server and not OS.get_environment("UNDERSTUDY_ADDR"):
		var program := LocalServer.find(server_program)
		if not program:
			_complain("no_program", "found no `understudy` program to start; set Server Program, or put it on the PATH")
			return false
		_server = LocalServer.new(program)
		_server.keep_running()
		line.address = _server.address
		viewer_url = _server.viewer_url
	if not line.is_url(line.address) and not line.TcpLink.is_address(line.address):
		_complain("bad_address", 'the address is "%s"; expected HOST:PORT, such as 127.0.0.1:7411' % line.address)
		return false
	line.timeout = timeout
	line.hello = {"type": "hello", "protocol": PROTOCOL}
	if token or OS.get_environment("UNDERSTUDY_TOKEN"):
		line.hello["token"] = token if token else OS.get_environment("UNDERSTUDY_TOKEN")
	if match_name:
		line.hello["match"] = match_name
		if line.is_url(line.address):  # a balancer cannot read WebSocket frames
			line.address += ("&" if "?" in line.address else "?") + "match=" + match_name.uri_encode()
	_session.stale_after = stale_after
	_load_brain_files()
	_started = true
	reload_level()
	return true


func _keep_server_running() -> void:
	if _server:
		_server.keep_running()


func _from_environment(variable: String, otherwise: String) -> String:
	return OS.get_environment(variable) if OS.get_environment(variable) else otherwise


func _load_brain_files() -> void:
	var files := {}
	for listed in brain_files:
		var path := ResourceUID.get_id_path(ResourceUID.text_to_id(listed)) if listed.begins_with("uid://") else listed
		if FileAccess.file_exists(path):
			files[path.get_file().get_basename()] = FileAccess.get_file_as_string(path)
		else:
			_complain("no_file", "there is no brain file %s; an export needs *.yaml among its resource filters" % path)
	if files:
		_session.load_brains(files)


func _map_actions() -> void:
	_directions.clear()
	_bits.clear()
	for i in 4:
		_directions[StringName(["ui_left", "ui_right", "ui_up", "ui_down"][i])] = i
	for i in mini(move_actions.size(), 4):
		_directions[StringName(move_actions[i])] = i
	for i in mini(aim_actions.size(), 4):
		_directions[StringName(aim_actions[i])] = 4 + i
	for i in buttons.size():
		_bits[StringName(buttons[i])] = 1 << i


func _describe_world() -> Dictionary:
	var root := level if level else get_parent()
	var entities := _columns.entities.values()
	var in_3d := root is Node3D or (root is not Node2D and not root.find_children("*", "Node3D", true, false).is_empty())
	var kinds := Columns.SHIPPED_KINDS.duplicate()
	var own_kinds := entities.map(func(entity: UnderstudyEntity) -> String: return entity.kind)
	for kind: String in Array(extra_kinds) + world_extra.get("kind_map", {}).keys() + own_kinds:
		if not kinds.has(kind):
			kinds.append(kind)
	_columns.kinds = kinds
	_columns.dims = 3 if in_3d else 2
	_columns.is_stale = true
	entities.map(_entity_changed)
	_map_actions()
	var read: Dictionary = Level3D.read(root, collision_mask) if in_3d else _read_2d(root)
	var world := {
		"seed": int(_from_environment("UNDERSTUDY_SEED", str(world_seed))),
		"mode": _from_environment("UNDERSTUDY_MODE", Mode.keys()[mode].to_lower()),
		"tick_rate": world_extra.get("tick_rate", Engine.physics_ticks_per_second),
		"dims": _columns.dims,
		"buttons": buttons,
		"kinds": kinds,
		"level": read.merged(world_extra.get("level", {}), true),
	}
	return world.merged(world_extra).merged({"name": ProjectSettings.get_setting("application/config/name")})


func _read_2d(root: Node) -> Dictionary:
	var read := Level2D.new(root, collision_mask)
	if bounds.has_area():
		return {"shapes": read.shapes, "bounds": bounds}
	if not read.shapes and not read.has_floor:
		return {}
	if not read.has_floor:  # loose obstacles say nothing of where the world ends, so the first screen counts too
		read.cover(Vector2.ZERO)
		read.cover(Vector2(_window_setting("viewport_width"), _window_setting("viewport_height")))
	var headroom := 0.0
	for entity: UnderstudyEntity in _columns.entities.values():
		if entity.get_parent() is Node2D:
			read.cover(entity.get_centre_node().global_position)
		if entity is UnderstudyBot and entity.moves == UnderstudyBot.Moves.PLATFORMER:
			headroom = maxf(headroom, 2 * entity.jump_height + 8 * maxf(entity.size.y, 2 * entity.radius))
	return {"shapes": read.shapes, "bounds": read.extent.grow_side(SIDE_TOP, snappedf(headroom + 63, 128))}


func _window_setting(setting: String) -> float:
	return ProjectSettings.get_setting("display/window/size/" + setting)


func _deliver(event: Dictionary) -> void:
	var entity: UnderstudyEntity = _columns.entities.get(event.get("bot"))
	if event.type == "error":
		push_error("Understudy: %s%s" % [_prefix(entity), event.message])
		error_received.emit(event.code, event.message)
		return
	if _server and event.get("code") == "disconnected" and _session.tick < 10:
		return  # the private server is still starting
	if event.type == "warning":
		push_warning("Understudy: %s%s" % [_prefix(entity), event.message])
	if entity is UnderstudyBot:
		entity._receive(event)
	event_received.emit(event)


func _prefix(entity: UnderstudyEntity) -> String:
	return "%s: " % entity.get_path() if entity else ""


## A mistake that would repeat every tick is told once.
func _complain(code: String, message: String) -> void:
	if not _told.has(message):
		_told[message] = true
		push_error("Understudy: " + message)
		error_received.emit(code, message)


func _add(entity: UnderstudyEntity) -> bool:
	while entity.id < 0:
		entity.id = -1 if _columns.entities.has(_next_id) else _next_id
		_next_id += 1
	if _columns.entities.has(entity.id):
		_complain("duplicate_id", "%sits id, %d, is taken" % [_prefix(entity), entity.id])
		return false
	_columns.entities[entity.id] = entity
	_entity_changed(entity)
	return true


func _remove(entity: UnderstudyEntity) -> void:
	_columns.entities.erase(entity.id)
	_columns.is_stale = true


func _entity_changed(entity: UnderstudyEntity) -> void:
	_columns.is_stale = true
	if _started and not _columns.kinds.has(entity.kind):
		_complain("unknown_kind", 'the kind "%s" is new, so bots are not told of it; add it to Extra Kinds' % entity.kind)
	if _started and (entity.get_parent() is Node2D) != (_columns.dims == 2):
		_complain("wrong_dims", "%sthe level is %dD and this is not; check Level" % [_prefix(entity), _columns.dims])


func _bit_of(action: StringName) -> int:
	if not _bits.has(action) and not _told.has(action):
		_told[action] = true
		var advice := "list it in the Understudy node's Buttons, Move Actions or Aim Actions"
		push_warning('Understudy: a bot was asked about "%s", which it never presses; %s' % [action, advice])
	return _bits.get(action, 0)
