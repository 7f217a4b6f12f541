# Packs entity nodes into the protocol's columns. What seldom changes is packed only when it has.
extends RefCounted

const NO_ENTITY := -1  # all ones
const SHIPPED_KINDS: PackedStringArray = [
	"player", "weapon", "projectile", "poi", "loot", "key", "door",
	"switch", "exit", "target", "trinket", "base", "obstacle", "hazard",
]

var dims := 2
var kinds := SHIPPED_KINDS
var entities := {}  # by id
var is_stale := true

var _rows: Array[UnderstudyEntity] = []
var _rows_with_velocity := PackedInt32Array()
var _places: Array[Node] = []
var _facers: Array[Node] = []
var _settled := {}


func pack() -> Dictionary:
	if is_stale:
		_pack_settled()
	var columns := _settled.duplicate()
	var pos := _column(dims, 0.0)
	var facing := _column(dims, 0.0)
	if dims == 2:
		for row in _rows.size():
			var centre: Node2D = _places[row]
			var facer: Node2D = _facers[row]
			var place := centre.global_position
			var ahead := facer.global_transform.x.normalized()
			pos[row * 2] = place.x
			pos[row * 2 + 1] = place.y
			facing[row * 2] = ahead.x
			facing[row * 2 + 1] = ahead.y
	else:
		for row in _rows.size():
			var centre: Node3D = _places[row]
			var facer: Node3D = _facers[row]
			var place := centre.global_position
			var behind := facer.global_basis.z.normalized()
			pos[row * 3] = place.x
			pos[row * 3 + 1] = place.y
			pos[row * 3 + 2] = place.z
			facing[row * 3] = -behind.x
			facing[row * 3 + 1] = -behind.y
			facing[row * 3 + 2] = -behind.z
	columns["pos"] = pos.to_byte_array()
	columns["facing"] = facing.to_byte_array()
	if _rows_with_velocity:
		var vel := _column(dims, NAN)
		for row in _rows_with_velocity:
			var velocity: Variant = _rows[row].get_parent().get(_rows[row].velocity_property)
			for axis in dims:
				vel[row * dims + axis] = velocity[axis]
		columns["vel"] = vel.to_byte_array()
	columns["stats"] = _pack_stats()
	return columns


func _pack_stats() -> Dictionary:
	var stats := {}
	var column := PackedFloat32Array()
	var column_name := ""
	for row in _rows.size():
		var entity := _rows[row]
		var values := entity.stats
		for name in entity.stat_properties:
			values[name] = entity.get_parent().get(name)
		for name: String in values:
			if name != column_name:
				if not stats.has(name):
					stats[name] = _column(1, NAN)
				column = stats[name]  # packed arrays are shared, not copied
				column_name = name
			column[row] = float(values[name])
	for name: String in stats:
		stats[name] = stats[name].to_byte_array()
	return stats


func _pack_settled() -> void:
	is_stale = false
	_rows.assign(entities.values().filter(_can_be_sent))
	_rows_with_velocity.clear()
	_places.clear()
	_facers.clear()
	var id := PackedInt32Array()
	var kind := PackedInt32Array()
	var team := PackedInt32Array()
	var holder := PackedInt32Array()
	var radius := PackedFloat32Array()
	var size := _column(dims, 0.0)
	for row in _rows.size():
		var entity := _rows[row]
		id.append(entity.id)
		kind.append(kinds.find(entity.kind))
		team.append(entity.team)
		holder.append(entity.holder.id if is_instance_valid(entity.holder) else NO_ENTITY)
		radius.append(entity.radius)
		for axis in dims:
			size[row * dims + axis] = entity.size[axis]
		_places.append(entity.get_centre_node())
		_facers.append(entity.facing_node if is_instance_valid(entity.facing_node) else entity.get_parent())
		if entity.velocity_property:
			_rows_with_velocity.append(row)
	_settled = {"id": id.to_byte_array(), "kind": kind.to_byte_array()}
	for optional: Array in [["team", team, 0], ["holder", holder, NO_ENTITY], ["radius", radius, 0], ["size", size, 0]]:
		if optional[1].count(optional[2]) < optional[1].size():
			_settled[optional[0]] = optional[1].to_byte_array()


func _can_be_sent(entity: UnderstudyEntity) -> bool:
	return entity.present and kinds.has(entity.kind) and (entity.get_parent() is Node2D) == (dims == 2)


func _column(width: int, value: float) -> PackedFloat32Array:
	var column := PackedFloat32Array()
	column.resize(_rows.size() * width)
	column.fill(value)
	return column
