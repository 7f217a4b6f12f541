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
var stats_are_stale := true

var _rows: Array[UnderstudyEntity] = []
var _rows_with_velocity := PackedInt32Array()
var _places: Array[Node] = []
var _facers: Array[Node] = []
var _parents: Array[Node] = []
var _stats: Array[Dictionary] = []
var _stat_properties: Array[PackedStringArray] = []
var _settled := {}


func pack() -> Dictionary:
	if is_stale:
		_pack_settled()
	var columns := _settled.duplicate()
	if dims == 2:
		_pack_places_2d(columns)
	else:
		_pack_places_3d(columns)
	if _rows_with_velocity:
		var vel := _column(dims, NAN)
		for row in _rows_with_velocity:
			var velocity: Variant = _parents[row].get(_rows[row].velocity_property)
			for axis in dims:
				vel[row * dims + axis] = velocity[axis]
		columns["vel"] = vel.to_byte_array()
	columns["stats"] = _pack_stats()
	return columns


# These two are the hottest loops. A typed node's method is bound when the script loads, and a property is not.
func _pack_places_2d(columns: Dictionary) -> void:
	var pos := PackedVector2Array()
	var facing := PackedVector2Array()
	for centre: Node2D in _places:
		pos.append(centre.get_global_position())
	for facer: Node2D in _facers:
		facing.append(facer.get_global_transform().x.normalized())
	columns["pos"] = _as_floats(pos.to_byte_array())
	columns["facing"] = _as_floats(facing.to_byte_array())


func _pack_places_3d(columns: Dictionary) -> void:
	var pos := PackedVector3Array()
	var facing := PackedVector3Array()
	for centre: Node3D in _places:
		pos.append(centre.get_global_position())
	for facer: Node3D in _facers:
		facing.append(-facer.get_global_basis().z.normalized())
	columns["pos"] = _as_floats(pos.to_byte_array())
	columns["facing"] = _as_floats(facing.to_byte_array())


## In a double-precision build of Godot, vectors are twice as wide as the wire's.
func _as_floats(vectors: PackedByteArray) -> PackedByteArray:
	if vectors.size() == 4 * dims * _rows.size():
		return vectors
	return PackedFloat32Array(Array(vectors.to_float64_array())).to_byte_array()


func _pack_stats() -> Dictionary:
	if stats_are_stale:
		_gather_stats()
	var stats := {}
	var column := PackedFloat32Array()
	var column_name := ""
	var row := 0
	for values in _stats:
		for name: String in values:
			if name != column_name:
				column = _stat_column(stats, name)
				column_name = name
			column[row] = float(values[name])
		row += 1
	row = 0
	for names in _stat_properties:
		for name in names:
			if name != column_name:
				column = _stat_column(stats, name)
				column_name = name
			column[row] = float(_parents[row].get(name))
		row += 1
	for name: String in stats:
		stats[name] = stats[name].to_byte_array()
	return stats


func _stat_column(stats: Dictionary, name: String) -> PackedFloat32Array:
	if not stats.has(name):
		stats[name] = _column(1, NAN)
	return stats[name]  # packed arrays are shared, not copied


## These are the entities' own containers, so changes inside them show without a visit to each node.
func _gather_stats() -> void:
	stats_are_stale = false
	_stats.clear()
	_stat_properties.clear()
	for entity in _rows:
		_stats.append(entity.stats)
		_stat_properties.append(entity.stat_properties)


func _pack_settled() -> void:
	is_stale = false
	stats_are_stale = true
	_rows.assign(entities.values().filter(_can_be_sent))
	_rows_with_velocity.clear()
	_parents.clear()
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
		_parents.append(entity.get_parent())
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
