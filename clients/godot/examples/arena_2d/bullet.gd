# A shot in flight. It is an entity too, so that bots can dodge it.
extends Node2D

const SPEED := 520.0
const DAMAGE := 0.25

var _shooter: CharacterBody2D


func _init(shooter: CharacterBody2D) -> void:
	_shooter = shooter
	transform = shooter.global_transform
	var entity := UnderstudyEntity.new()
	entity.kind = "projectile"
	entity.team = shooter.entity.team
	entity.radius = 3
	add_child(entity)


func _physics_process(delta: float) -> void:
	var next := position + transform.x * SPEED * delta
	var ray := PhysicsRayQueryParameters2D.create(position, next, 0xffffffff, [_shooter.get_rid()])
	var hit := get_world_2d().direct_space_state.intersect_ray(ray)
	position = next
	if hit:
		if hit.collider.has_method("hurt"):
			hit.collider.hurt(DAMAGE, _shooter.entity)
		queue_free()


func _draw() -> void:
	draw_line(Vector2(-10, 0), Vector2.ZERO, Color.LIGHT_YELLOW, 3)
