# Puts the add-on's nodes under the orders of clients/tests, whose probe.py describes the commands.
extends SceneTree

const MessagePack := preload("res://addons/understudy/internal/msgpack.gd")


class Body2D:
	extends Node2D
	var velocity := Vector2.ZERO


class Body3D:
	extends Node3D
	var velocity := Vector3.ZERO


var codec := MessagePack.new()
var scene: Node
var understudy: Understudy
var entities := {}
var events := []
var errors := []


func _physics_process(_delta: float) -> bool:
	Engine.print_error_messages = OS.has_environment("VERBOSE")
	while true:
		var line := OS.read_string_from_stdin(1 << 20).strip_edges()
		if not line:
			break
		var command: Dictionary = codec.decode(Marshalls.base64_to_raw(line))
		var reply: Variant = call("do_" + command.do, command)
		print("@" + Marshalls.raw_to_base64(codec.encode(reply if reply else {})))
	return true


func vector(parts: Array) -> Variant:
	return Vector3(parts[0], parts[1], parts[2]) if parts.size() == 3 else Vector2(parts[0], parts[1])


func do_open(command: Dictionary) -> void:
	if scene:
		scene.free()
	entities.clear()
	scene = Node3D.new() if command.world.get("dims") == 3 else Node2D.new()
	understudy = Understudy.new()
	for option: String in command.options:
		understudy.set(option, command.options[option])
	understudy.event_received.connect(func(event: Dictionary) -> void: events.append(event))
	understudy.error_received.connect(
		func(code: String, message: String) -> void: errors.append({"code": code, "message": message})
	)
	do_world(command)
	scene.add_child(understudy)
	root.add_child(scene)
	understudy.set_physics_process(false)


func do_world(command: Dictionary) -> void:
	understudy.buttons = command.world.get("buttons", [])
	understudy.extra_kinds = command.world.get("kinds", [])
	understudy.mode = Understudy.Mode.REALTIME if command.world.get("mode") == "realtime" else Understudy.Mode.LOCKSTEP
	understudy.world_seed = command.world.get("seed", 0)
	understudy.world_extra = command.world
	understudy.reload_level()


func do_recode(command: Dictionary) -> Dictionary:
	return {"bytes": codec.encode(codec.decode(command.bytes))}


func do_brains(command: Dictionary) -> void:
	for name: String in command.files:
		understudy.load_brain(name, command.files[name])


func do_spawn(command: Dictionary) -> void:
	var bot := UnderstudyBot.new()
	bot.brain = command.bot.brain
	bot.skill = command.bot.get("skill", 0.6)
	bot.params = command.bot.get("params", {})
	bot.body_extra = command.bot.body
	bot.moves = UnderstudyBot.Moves[command.bot.body.moves.to_upper()]
	add(bot, command.bot.id)
	bot.move_relative_to = Node3D.new() if scene is Node3D else Node2D.new()
	bot.move_relative_to.rotation = Vector3(0, -PI / 2, 0) if scene is Node3D else PI / 2
	scene.add_child(bot.move_relative_to)


func do_despawn(command: Dictionary) -> void:
	entities[command.id].get_parent().free()
	entities.erase(command.id)


func do_send(command: Dictionary) -> void:
	understudy.send(command.event)


func do_step(command: Dictionary) -> Dictionary:
	place(command.entities)
	understudy.step(1.0 / understudy.world_extra.get("tick_rate", 60))
	var bots := entities.values().filter(
		func(entity: UnderstudyEntity) -> bool: return entity is UnderstudyBot and entity.id in understudy._session.pads
	)
	var reply := {"bots": bots.map(describe), "events": events, "errors": errors, "connected": understudy.is_playing()}
	events = []
	errors = []
	return reply


func do_bench(command: Dictionary) -> Dictionary:
	place(command.entities)
	var seconds := []
	for frame: int in command.frames:
		var start := Time.get_ticks_usec()
		understudy.step(1.0 / 60)
		seconds.append((Time.get_ticks_usec() - start) / 1e6)
		for bot: UnderstudyBot in entities.values():
			bot.get_parent().position += bot.move
		OS.delay_usec(int(command.pause * 1e6))
	return {"seconds": seconds}


func add(entity: UnderstudyEntity, id: int) -> void:
	var body: Node = Body3D.new() if scene is Node3D else Body2D.new()
	entity.id = id
	entities[id] = entity
	body.add_child(entity)
	scene.add_child(body)


func place(rows: Array) -> void:
	for entity: UnderstudyEntity in entities.values():
		entity.present = false
	for row: Dictionary in rows:
		if row.id not in entities:
			add(UnderstudyEntity.new(), row.id)
	for row: Dictionary in rows:
		var entity: UnderstudyEntity = entities[row.id]
		var body := entity.get_parent()
		var size: Array = row.get("size", [0, 0]) + [0]
		entity.present = true
		entity.kind = row.kind
		entity.team = row.get("team", 0)
		entity.radius = row.get("radius", 0)
		entity.size = Vector3(size[0], size[1], size[2])
		entity.holder = entities.get(row.get("holder"))
		entity.stats = row.get("stats", {})
		entity.velocity_property = "velocity" if "vel" in row else ""
		body.position = vector(row.pos)
		if "vel" in row:
			body.velocity = vector(row.vel)
		if "facing" in row and body is Node3D:
			body.basis = Basis.looking_at(vector(row.facing))
		elif "facing" in row:
			body.transform = Transform2D(vector(row.facing), -vector(row.facing).orthogonal(), body.position)


func describe(bot: UnderstudyBot) -> Dictionary:
	var buttons := Array(understudy.buttons)
	return {
		"id": bot.id,
		"move": bot.move,
		"aim": bot.aim,
		"down": buttons.filter(bot.is_action_pressed),
		"pressed": buttons.filter(bot.is_action_just_pressed),
		"released": buttons.filter(bot.is_action_just_released),
		"order": bot.order,
		"state": bot.state,
		"relative": bot.get_vector("move_left", "move_right", "move_up", "move_down"),
		"point": bot.get_aim_point(10) - bot.get_parent().position,
	}
