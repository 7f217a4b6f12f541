# One script for the player and the bots: `input` is Input for the one, and an UnderstudyBot for the others.
extends CharacterBody2D

signal died

const Bullet := preload("bullet.gd")
const SPEED := 170.0
const ACCELERATION := 1100.0
const COOLDOWN := 0.35
const COLOURS := [Color.WHITE, Color("4fa3ff"), Color("ff6b57")]

var health := 1.0
var _reload := 0.0

@onready var input := UnderstudyBot.input_for(self)
@onready var entity := UnderstudyEntity.of(self)


func _physics_process(delta: float) -> void:
	var stick: Vector2 = input.get_vector("move_left", "move_right", "move_up", "move_down")
	velocity = velocity.move_toward(stick * SPEED, ACCELERATION * delta)
	move_and_slide()

	var target: Vector2 = input.get_aim_point(100) if input is UnderstudyBot else get_global_mouse_position()
	if target != global_position:
		look_at(target)
	_reload -= delta
	if input.is_action_pressed("fire") and _reload <= 0:
		_reload = COOLDOWN
		owner.add_child(Bullet.new(self))
		entity.understudy.make_noise(global_position, 400, entity)
	queue_redraw()


func hurt(amount: float, attacker: UnderstudyEntity) -> void:
	if health <= 0 or attacker.team == entity.team:
		return
	health = maxf(health - amount, 0)
	if entity is UnderstudyBot:
		entity.report_damage(amount, attacker)
	if health == 0:
		died.emit()


func _draw() -> void:
	draw_line(Vector2.ZERO, Vector2(17, 0), Color.WHITE, 4)
	draw_circle(Vector2.ZERO, 11, COLOURS[entity.team].darkened(0.6))
	draw_circle(Vector2.ZERO, 3 + 8 * health, COLOURS[entity.team])
	if input == Input:
		draw_arc(Vector2.ZERO, 13, 0, TAU, 24, Color.WHITE, 2)
