# Reads a 2D level out of a scene, in global coordinates: tile collision and static bodies, or a navigation region.
extends RefCounted

## Tile custom data layers, and groups of Area2D nodes, that mark what is not solid.
const MARKS: PackedStringArray = ["ladder", "hazard"]

var shapes: Array[Dictionary] = []
## What the tiles and shapes cover. It has no size if there are none.
var extent := Rect2()
var has_floor := false

var _mask: int
var _is_empty := true


func _init(root: Node, collision_mask: int) -> void:
	_mask = collision_mask
	if root is NavigationRegion2D:
		_read_region(root)
	else:
		_read_tree(root)


func cover(point: Vector2) -> void:
	extent = Rect2(point, Vector2.ZERO) if _is_empty else extent.expand(point)
	_is_empty = false


func _read_tree(node: Node) -> void:
	if UnderstudyEntity.of(node):
		return  # it is sent every tick instead
	if node is TileMapLayer and node.tile_set and node.enabled:
		_read_tiles(node)
	elif node is StaticBody2D and node is not AnimatableBody2D and node.collision_layer & _mask:
		_read_body(node, "")
	elif node is Area2D:
		for mark in MARKS:
			if node.is_in_group(mark):
				_read_body(node, mark)
	for child in node.get_children():
		_read_tree(child)


func _read_body(body: CollisionObject2D, mark: String) -> void:
	for owner_id in body.get_shape_owners():
		if body.is_shape_owner_disabled(owner_id):
			continue
		var to_global := body.global_transform * body.shape_owner_get_transform(owner_id)
		var material := "one_way" if not mark and body.is_shape_owner_one_way_collision_enabled(owner_id) else mark
		for i in body.shape_owner_get_shape_count(owner_id):
			_read_shape(body.shape_owner_get_shape(owner_id, i), to_global, material)


func _read_shape(shape: Shape2D, to_global: Transform2D, material: String) -> void:
	if shape is RectangleShape2D:
		_add("polygon", to_global * _corners(shape.get_rect()), material)
	elif shape is ConvexPolygonShape2D:
		_add("polygon", to_global * (shape.points as PackedVector2Array), material)
	elif shape is CircleShape2D or shape is CapsuleShape2D:
		var rim := PackedVector2Array()
		var straight: float = shape.height / 2 - shape.radius if shape is CapsuleShape2D else 0.0
		for i in 24:
			var spoke: Vector2 = Vector2.from_angle((i + 0.5) * TAU / 24) * shape.radius / cos(PI / 24)
			rim.append(spoke + Vector2(0, signf(spoke.y) * straight))
		_add("polygon", to_global * rim, material)
	elif shape is SegmentShape2D:
		_add("segment", to_global * PackedVector2Array([shape.a, shape.b]), material)
	elif shape is ConcavePolygonShape2D:
		for i in range(0, shape.segments.size() - 1, 2):
			_add("segment", to_global * (shape.segments.slice(i, i + 2) as PackedVector2Array), material)
	elif shape is WorldBoundaryShape2D:
		push_warning("Understudy: a WorldBoundaryShape2D is not sent; give the same edge in the node's Bounds")


func _read_tiles(layer: TileMapLayer) -> void:
	var tile_set := layer.tile_set
	var square := Rect2(Vector2(tile_set.tile_size) / -2, tile_set.tile_size)
	var whole := {}  # cells that are solid from edge to edge
	for cell in layer.get_used_cells():
		var tile := layer.get_cell_tile_data(cell)
		var to_global := layer.global_transform.translated_local(layer.map_to_local(cell))
		for corner in to_global * _corners(square):
			cover(corner)
		has_floor = true
		if not tile:
			continue
		for mark in MARKS:
			if tile_set.get_custom_data_layer_by_name(mark) >= 0 and tile.get_custom_data(mark):
				_add("polygon", to_global * _corners(square), mark)
		for physics in tile_set.get_physics_layers_count() if layer.collision_enabled else 0:
			if not tile_set.get_physics_layer_collision_layer(physics) & _mask:
				continue
			for i in tile.get_collision_polygons_count(physics):
				var points := tile.get_collision_polygon_points(physics, i)
				var one_way := tile.is_collision_polygon_one_way(physics, i)
				if not one_way and tile_set.tile_shape == TileSet.TILE_SHAPE_SQUARE and _fills(points, square):
					whole[cell] = true
				elif points.size() >= 3:
					_add("polygon", to_global * _turn_of(layer, cell) * points, "one_way" if one_way else "")
	for cell: Vector2i in whole:
		if not whole.has(cell + Vector2i.LEFT):
			var run := Rect2(layer.map_to_local(cell) + square.position, square.size)
			while whole.has(cell + Vector2i.RIGHT):
				cell.x += 1
				run.size.x += square.size.x
			_add("polygon", layer.global_transform * _corners(run), "")


## A cell is transposed first, and flipped afterwards.
func _turn_of(layer: TileMapLayer, cell: Vector2i) -> Transform2D:
	var flags := layer.get_cell_alternative_tile(cell)
	var turn := Transform2D.IDENTITY
	if flags & TileSetAtlasSource.TRANSFORM_TRANSPOSE:
		turn = Transform2D(Vector2.DOWN, Vector2.RIGHT, Vector2.ZERO)
	if flags & TileSetAtlasSource.TRANSFORM_FLIP_H:
		turn = Transform2D.FLIP_X * turn
	if flags & TileSetAtlasSource.TRANSFORM_FLIP_V:
		turn = Transform2D.FLIP_Y * turn
	return turn


## The walls are the region's outlines, moved back by the agent radius that the bake took off.
func _read_region(region: NavigationRegion2D) -> void:
	var polygon := region.navigation_polygon
	if not polygon or polygon.get_polygon_count() == 0:
		push_error("Understudy: %s has no navigation polygon; bake it first" % region.get_path())
		return
	has_floor = true
	var outlines := _outlines(polygon)
	for outline in outlines:
		var is_hole := not Geometry2D.is_polygon_clockwise(outline)
		var holds_another := outlines.any(
			func(other: PackedVector2Array) -> bool:
				return other != outline and Geometry2D.is_point_in_polygon(other[0], outline)
		)
		var back := polygon.agent_radius * (-0.98 if is_hole else 1.0)  # a thin wall must not vanish
		for wall in Geometry2D.offset_polygon(outline, back, Geometry2D.JOIN_MITER):
			if is_hole and not holds_another:
				_add("polygon", region.global_transform * wall, "")
			else:
				_add("segment", region.global_transform * (wall + wall.slice(0, 1)), "")


## Chains the edges that only one polygon has into loops: clockwise around the floor, and the other way around holes.
func _outlines(polygon: NavigationPolygon) -> Array[PackedVector2Array]:
	var vertices := polygon.get_vertices()
	var edges := {}
	for i in polygon.get_polygon_count():
		var corners := PackedVector2Array(Array(polygon.get_polygon(i)).map(func(at: int) -> Vector2: return vertices[at]))
		if not Geometry2D.is_polygon_clockwise(corners):
			corners.reverse()
		for k in corners.size():
			if not edges.erase([corners[k], corners[k - 1]]):
				edges[[corners[k - 1], corners[k]]] = true
	var onward := {}
	for edge: Array in edges:
		onward.get_or_add(edge[0], []).append(edge[1])
	var outlines: Array[PackedVector2Array] = []
	for at: Vector2 in onward:
		var outline := PackedVector2Array()
		while onward.get(at):
			outline.append(at)
			at = onward[at].pop_back()
		if outline.size() >= 3:
			outlines.append(outline)
	return outlines


func _add(form: String, points: PackedVector2Array, material: String) -> void:
	shapes.append({form: points, "is": material} if material else {form: points})
	for point in points:
		cover(point)


func _fills(points: PackedVector2Array, square: Rect2) -> bool:
	return points.size() == 4 and Array(_corners(square)).all(func(corner: Vector2) -> bool: return corner in points)


func _corners(rect: Rect2) -> PackedVector2Array:
	return [rect.position, Vector2(rect.end.x, rect.position.y), rect.end, Vector2(rect.position.x, rect.end.y)]
