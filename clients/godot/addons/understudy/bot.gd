class_name UnderstudyBot
extends UnderstudyEntity
## A gamepad that the server holds. Add it as a child of a character, and read it the way [Input] is read.
##
## One script can serve both the player and the bots:
## [codeblock]
## @onready var input := UnderstudyBot.input_for(self)
##
## func _physics_process(_delta):
##     velocity = input.get_vector("move_left", "move_right", "move_up", "move_down") * SPEED
##     move_and_slide()
## [/codeblock]

## It reached the goal of [method go_to].
signal arrived
## It gave up on the goal of [method go_to].
signal failed(why: String)
signal state_changed(to: String, why: String)
## Any event from the server about this bot.
signal event_received(event: Dictionary)

enum Moves { STICK, THRUST, PLATFORMER, FIRST_PERSON }

const Pad := preload("internal/pad.gd")
const DebugLines := preload("internal/debug_lines.gd")

## A shipped brain, or one of the connection's [member Understudy.brain_files].
@export_custom(PROPERTY_HINT_ENUM_SUGGESTION, "runner,skirmisher,explorer,guard,fighter,brawler,derp")
var brain := "runner"
@export_range(0.0, 1.0) var skill := 0.6:
	set(value):
		skill = value
		send({"type": "skill", "value": value})
## Overrides the brain's parameters.
@export var params := {}
## Maps the brain's actions to the game's, as in [code]{"fire": "shoot"}[/code].
@export var actions := {}
## Draws the bot's route and view.
@export var debug_shapes := false:
	set(value):
		debug_shapes = value
		send({"type": "debug", "value": value})
		if _debug_lines:
			_debug_lines.show_lines([])

@export_group("Body")
@export var moves := Moves.STICK
## Units a second at full stick. Left at 0, it is the parent's [code]SPEED[/code] or [code]speed[/code].
@export var speed := 0.0
## Units a second squared. The server estimates this and the others that are left at 0.
@export var acceleration := 0.0
## Degrees a second.
@export var turn_rate := 0.0
## Eight directions, as on a keyboard.
@export var digital := false
## If the character moves relative to a camera or to itself, that node. [method get_vector] then allows for it.
@export var move_relative_to: Node
## Any other keys of the protocol's [code]body[/code], such as [code]step[/code] or [code]air_jumps[/code].
@export var body_extra := {}
@export_subgroup("Weapon")
@export var weapon_range := 0.0
## 0 means that shots hit at once.
@export var shot_speed := 0.0
@export var cooldown := 0.0
@export_subgroup("Platformer")
@export var gravity := 0.0
@export var jump_height := 0.0

## The left stick, as the protocol gives it. For a [constant STICK] body in 3D it is the world's x and z.
var move: Vector2:
	get:
		return _pad.move
## The direction to face: a [Vector2] in 2D and a [Vector3] in 3D. It is zero when the bot has no wish.
var aim: Variant:
	get:
		return _pad.aim if get_parent() is Node3D else Vector2(_pad.aim.x, _pad.aim.y)
## The name of the brain's current state.
var state: String:
	get:
		return _pad.state
## How the last [method go_to] stands: "none", "going", "arrived" or "failed".
var order: String:
	get:
		return _pad.order

var _pad := Pad.new()
var _early_events: Array[Dictionary] = []
var _debug_lines: DebugLines


## The bot under [param character], or else [Input].
static func input_for(character: Node) -> Object:
	var entity := of(character)
	return entity if entity is UnderstudyBot else Input


func get_vector(
	negative_x: StringName, positive_x: StringName, negative_y: StringName, positive_y: StringName, _deadzone := -1.0
) -> Vector2:
	return Vector2(get_axis(negative_x, positive_x), get_axis(negative_y, positive_y))


func get_axis(negative_action: StringName, positive_action: StringName) -> float:
	return get_action_strength(positive_action) - get_action_strength(negative_action)


func get_action_strength(action: StringName, _exact_match := false) -> float:
	var direction := _direction_of(action)
	if direction < 0:
		return 1.0 if (_pad.held | _pad.just_pressed()) & _bit(action) else 0.0
	var stick := _move_stick() if direction < 4 else _aim_stick()
	var value := stick.y if direction & 2 else stick.x
	return maxf(value if direction & 1 else -value, 0.0)


## A tap that fell between two ticks counts as pressed for one. A stick's direction counts from 22.5 degrees off.
func is_action_pressed(action: StringName, _exact_match := false) -> bool:
	return get_action_strength(action) > 0.38


func is_action_just_pressed(action: StringName, _exact_match := false) -> bool:
	return _pad.just_pressed() & _bit(action) != 0


func is_action_just_released(action: StringName, _exact_match := false) -> bool:
	return _pad.just_released() & _bit(action) != 0


## Where a mouse would be: [param distance] from the bot along its aim, in global coordinates.
func get_aim_point(distance: float) -> Variant:
	return get_centre_node().global_position + aim * distance


## Orders the bot to a global position. [signal arrived] or [signal failed] follows.
func go_to(position: Variant, near_enough := 0.0) -> void:
	var event := {"type": "goto", "pos": position}
	send(event.merged({"radius": near_enough}) if near_enough > 0 else event)


func stop() -> void:
	send({"type": "stop"})


## Sets a flag that this bot's brain can test.
func set_flag(flag: String, value: Variant) -> void:
	send({"type": "flag", "name": flag, "value": value})


## Lets the bot feel a hit, and turn toward whoever dealt it.
func report_damage(amount: float, source: UnderstudyEntity = null) -> void:
	if _joined:
		understudy.send({"type": "damage", "target": id, "amount": amount, "source": source.id if source else null})


## Sends one of the protocol's events about this bot.
func send(event: Dictionary) -> void:
	if _joined:
		understudy.send(event.merged({"bot": id}))
	elif event.type not in ["skill", "debug"]:  # joining sends those
		_early_events.append(event)


func _join(connection: Understudy) -> void:
	if _joined:
		return
	super(connection)
	if not _joined:
		return
	_pad = Pad.new()
	_pad.id = id
	var spawn := {"id": id, "brain": brain, "skill": skill, "params": params, "actions": actions, "body": _body()}
	_pad.spawn = {"type": "spawn", "bots": [spawn]}
	understudy._session.spawn(_pad)
	if debug_shapes:
		send({"type": "debug", "value": true})
	for event in _early_events:
		send(event)
	_early_events.clear()


func _leave() -> void:
	if _joined and is_instance_valid(understudy):
		understudy._session.despawn(_pad)
	super()


func _body() -> Dictionary:
	var parent := get_parent()
	var in_3d := parent is Node3D
	var from_above := not in_3d and moves != Moves.PLATFORMER
	var width := maxf(size.x, size.y if from_above else size.z)
	var body := {"moves": Moves.keys()[moves].to_lower(), "radius": radius if radius > 0 else width / 2, "speed": speed}
	for property: String in ["SPEED", "speed"]:
		if not body.speed and typeof(parent.get(property)) in [TYPE_FLOAT, TYPE_INT]:
			body.speed = parent.get(property)
	var optional := {
		"accel": acceleration,
		"turn_rate": turn_rate,
		"digital": digital,
		"height": 0.0 if from_above else size.y,
		"gravity": gravity,
		"jump_height": jump_height,
		"weapon": _without_zeros({"range": weapon_range, "shot_speed": shot_speed, "cooldown": cooldown}),
	}
	return body_extra.merged(body).merged(_without_zeros(optional))


func _without_zeros(values: Dictionary) -> Dictionary:
	for key: String in values.keys():
		if not values[key]:
			values.erase(key)
	return values


func _receive(event: Dictionary) -> void:
	match event.type:
		"arrived":
			arrived.emit()
		"failed":
			failed.emit(event.get("why", ""))
		"state":
			state_changed.emit(event.to, event.get("why", ""))
		"shapes" when debug_shapes:
			if not _debug_lines:
				_debug_lines = DebugLines.new(get_parent() is Node3D)
				add_child(_debug_lines)
			_debug_lines.show_lines(event.lines)
	event_received.emit(event)


## Left, right, up and down on the left stick are 0 to 3, and on the right stick 4 to 7. A button is -1.
func _direction_of(action: StringName) -> int:
	return understudy._directions.get(action, -1) if _joined else -1


## As on a gamepad, up is negative.
func _move_stick() -> Vector2:
	if moves == Moves.THRUST or moves == Moves.FIRST_PERSON:
		return Vector2(_pad.move.x, -_pad.move.y)
	return _relative(_pad.move)


func _aim_stick() -> Vector2:
	if moves == Moves.FIRST_PERSON:
		return Vector2(_pad.aim.x, -_pad.aim.y)
	return _relative(Vector2(_pad.aim.x, _pad.aim.z if get_parent() is Node3D else _pad.aim.y))


func _relative(along_ground: Vector2) -> Vector2:
	if not is_instance_valid(move_relative_to):
		return along_ground
	if move_relative_to is Node2D:
		return along_ground.rotated(-move_relative_to.global_rotation)
	var right: Vector3 = move_relative_to.global_basis.x  # which stays level however far a camera pitches
	return along_ground.rotated(-Vector2(right.x, right.z).angle())


func _bit(action: StringName) -> int:
	return understudy._bit_of(action) if _joined else 0
