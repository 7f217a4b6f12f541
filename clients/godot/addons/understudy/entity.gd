class_name UnderstudyEntity
extends Node
## Tells the bots that its parent exists: the human player, a weapon, a door, a piece of loot.
##
## Add it as a child of any [Node2D] or [Node3D]. The parent's place and facing are sent every physics tick.

const GROUP := &"understudy_entities"

## What it is. The shipped brains know the suggested kinds.
@export_custom(
	PROPERTY_HINT_ENUM_SUGGESTION,
	"player,weapon,projectile,poi,loot,key,door,switch,exit,target,trinket,base,obstacle,hazard"
)
var kind := "player":
	set(value):
		kind = value
		_changed()
## Players with the same team are allies. Team 0 has no allies.
@export_range(0, 16, 1, "or_greater") var team := 0:
	set(value):
		team = value
		_changed()
## Properties of the parent that are sent as stats, such as [code]health[/code] (0 to 1) or [code]open[/code].
@export var stat_properties: PackedStringArray = []:
	set(value):
		stat_properties = value
		_stats_replaced()

@export_group("Extent")
## Left at 0, it is measured from the parent's collision shape.
@export var radius := 0.0:
	set(value):
		radius = value
		_changed()
## Whole widths. Left at 0, they are measured from the parent's collision shape. 2D ignores z.
@export var size := Vector3.ZERO:
	set(value):
		size = value
		_changed()

@export_group("Advanced")
## What the entity faces with, such as a head or a turret: its +X in 2D, its -Z in 3D. By default, the parent.
@export var facing_node: Node:
	set(value):
		facing_node = value
		_changed()
## A property of the parent that holds its velocity. Without one, the server works it out from positions.
@export var velocity_property := &"":
	set(value):
		velocity_property = value
		_changed()
## -1 takes the next free number. Games that share a match must number their entities themselves.
@export var id := -1
## By default, the first one in the tree.
@export var understudy: Understudy

## More stats, from names to numbers.
var stats := {}:
	set(value):
		stats = value
		_stats_replaced()
## Whoever is carrying this item.
var holder: UnderstudyEntity:
	set(value):
		holder = value
		_changed()
## Clear it to leave the entity out of snapshots, for instance while it waits to respawn.
var present := true:
	set(value):
		present = value
		_changed()

var _collider: Node
var _joined := false


## The entity or bot that is a child of [param node], or null.
static func of(node: Node) -> UnderstudyEntity:
	for child in node.get_children():
		if child is UnderstudyEntity:
			return child
	return null


# Not _ready() and its kin, which a script that extends this one would replace.
func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		if get_parent() is not Node2D and get_parent() is not Node3D:
			push_error("Understudy: %s must be a child of a Node2D or a Node3D" % get_path())
			return
		add_to_group(GROUP)
		_check_properties()
		_measure()
		_join(understudy if is_instance_valid(understudy) else get_tree().get_first_node_in_group(Understudy.GROUP))
	elif what == NOTIFICATION_EXIT_TREE:
		_leave()
		request_ready()


## The node at the entity's centre: the parent's collision shape, or else the parent.
func get_centre_node() -> Node:
	return _collider if is_instance_valid(_collider) else get_parent()


func _join(connection: Understudy) -> void:
	if connection and not _joined:
		understudy = connection
		_joined = understudy._add(self)


func _leave() -> void:
	if _joined and is_instance_valid(understudy):
		understudy._remove(self)
	_joined = false


func _changed() -> void:
	if _joined and is_instance_valid(understudy):
		understudy._entity_changed(self)


func _stats_replaced() -> void:
	if _joined and is_instance_valid(understudy):
		understudy._columns.stats_are_stale = true


func _check_properties() -> void:
	for property in stat_properties.duplicate():
		if typeof(get_parent().get(property)) not in [TYPE_FLOAT, TYPE_INT, TYPE_BOOL]:
			push_error('Understudy: %s has no number "%s" to send as a stat' % [get_parent().get_path(), property])
			stat_properties.remove_at(stat_properties.find(property))
	var vector_type := TYPE_VECTOR2 if get_parent() is Node2D else TYPE_VECTOR3
	if velocity_property and typeof(get_parent().get(velocity_property)) != vector_type:
		push_error('Understudy: %s has no vector "%s" to send' % [get_parent().get_path(), velocity_property])
		velocity_property = &""


func _measure() -> void:
	for child in get_parent().get_children():
		if (child is CollisionShape2D or child is CollisionShape3D) and child.shape:
			_collider = child
			_collider.tree_exiting.connect(_changed, CONNECT_ONE_SHOT | CONNECT_REFERENCE_COUNTED)
			break
	if not is_instance_valid(_collider) or radius > 0 or size != Vector3.ZERO:
		return
	var shape: Resource = _collider.shape
	if shape is CircleShape2D:
		radius = shape.radius * absf(_collider.global_scale.x)
	elif shape is Shape2D:
		var box: Rect2 = _collider.global_transform * shape.get_rect()
		size = Vector3(box.size.x, box.size.y, 0)
	elif "radius" in shape:
		var scale: Vector3 = _collider.global_basis.get_scale()
		radius = shape.radius * scale.x
		size = Vector3(2 * radius, shape.height * scale.y if "height" in shape else 2 * radius, 2 * radius)
	else:
		var box: AABB = AABB(Vector3.ZERO, shape.size) if shape is BoxShape3D else shape.get_debug_mesh().get_aabb()
		size = (_collider.global_transform * box).size
