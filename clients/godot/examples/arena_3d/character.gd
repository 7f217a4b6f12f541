# One script for the player and the bots: `input` is Input for the one, and an UnderstudyBot for the others.
extends CharacterBody3D

signal died

const SPEED := 5.5
const ACCELERATION := 35.0
const TURN_RATE := deg_to_rad(300)
const MOUSE_RADIANS_PER_PIXEL := 0.003
const COOLDOWN := 0.4
const RANGE := 40.0
const DAMAGE := 0.25
const COLOURS := [Color.WHITE, Color("4fa3ff"), Color("ff6b57")]

var health := 1.0
var _reload := 0.0

@onready var input := UnderstudyBot.input_for(self)
@onready var entity := UnderstudyEntity.of(self)
@onready var head: Node3D = $Head
@onready var tracer: Node3D = $Head/Tracer


func _ready() -> void:
	$Mesh.material_override = StandardMaterial3D.new()
	$Mesh.material_override.albedo_color = COLOURS[entity.team]
	set_process_unhandled_input(input == Input)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		_turn(event.relative * MOUSE_RADIANS_PER_PIXEL)


func _physics_process(delta: float) -> void:
	var stick: Vector2 = input.get_vector("move_left", "move_right", "move_up", "move_down")
	var wish := basis * Vector3(stick.x, 0, stick.y) * SPEED
	var along_ground := Vector3(velocity.x, 0, velocity.z).move_toward(wish, ACCELERATION * delta)
	velocity = along_ground + Vector3(0, velocity.y, 0) + get_gravity() * delta
	move_and_slide()
	_turn(input.get_vector("aim_left", "aim_right", "aim_up", "aim_down") * TURN_RATE * delta)

	_reload -= delta
	if input.is_action_pressed("fire") and _reload <= 0:
		_reload = COOLDOWN
		_shoot()
	tracer.visible = _reload > COOLDOWN - 0.1


func hurt(amount: float, attacker: UnderstudyEntity) -> void:
	if health <= 0 or attacker.team == entity.team:
		return
	health = maxf(health - amount, 0)
	if entity is UnderstudyBot:
		entity.report_damage(amount, attacker)
	if health == 0:
		died.emit()


func _turn(radians: Vector2) -> void:
	rotate_y(-radians.x)
	head.rotation.x = clampf(head.rotation.x - radians.y, -1.4, 1.4)


func _shoot() -> void:
	var from := head.global_position
	var ray := PhysicsRayQueryParameters3D.create(from, from - head.global_basis.z * RANGE, 0xffffffff, [get_rid()])
	var hit := get_world_3d().direct_space_state.intersect_ray(ray)
	tracer.scale.z = from.distance_to(hit.position) if hit else RANGE
	if hit and hit.collider.has_method("hurt"):
		hit.collider.hurt(DAMAGE, entity)
	entity.understudy.make_noise(from, 25, entity)
