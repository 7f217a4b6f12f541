# Reads a 3D level out of a scene, in global coordinates: static colliders, and a navigation region's mesh.
extends RefCounted


static func read(root: Node, collision_mask: int) -> Dictionary:
	var level := {}
	if root is NavigationRegion3D:
		if root.navigation_mesh and root.navigation_mesh.get_polygon_count() > 0:
			level["navmesh"] = _navmesh(root)
		else:
			push_warning("Understudy: %s is not baked, so the server bakes the colliders itself" % root.get_path())
		root = root.get_parent()  # walls beside the region block sight too
	var mesh := _colliders(root, collision_mask)
	if mesh.triangles:
		level["mesh"] = mesh
	return level


static func _navmesh(region: NavigationRegion3D) -> Dictionary:
	var baked := region.navigation_mesh
	return {
		"vertices": _flat(region.global_transform * baked.get_vertices()),
		"polygons": range(baked.get_polygon_count()).map(baked.get_polygon),
		"agent_radius": baked.agent_radius,
	}


## The engine's own parser turns every kind of shape, and GridMap, into triangles.
static func _colliders(root: Node, collision_mask: int) -> Dictionary:
	var settings := NavigationMesh.new()
	settings.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	settings.geometry_collision_mask = collision_mask
	var hidden := {}  # bodies that the parser must not see, and the layers to give back to them
	for body in root.find_children("*", "Node3D", true, false):
		if body is CSGShape3D or body is AnimatableBody3D or (body is StaticBody3D and _belongs_to_entity(body)):
			hidden[body] = body.collision_layer
			body.collision_layer = 0
	var parsed := NavigationMeshSourceGeometryData3D.new()
	NavigationServer3D.parse_source_geometry_data(settings, parsed, root)
	for body: Node3D in hidden:
		body.collision_layer = hidden[body]
		var is_wall: bool = body is CSGShape3D and body.use_collision and body.collision_layer & collision_mask
		if is_wall and body.is_root_shape() and body.get_meshes() and not _belongs_to_entity(body):
			parsed.add_faces(body.get_meshes()[1].get_faces(), body.global_transform)  # the parser would print a warning
	var local := parsed.get_vertices()
	var points := PackedVector3Array()
	for i in range(0, local.size(), 3):
		points.append(Vector3(local[i], local[i + 1], local[i + 2]))
	var to_global: Transform3D = root.global_transform if root is Node3D else Transform3D.IDENTITY
	return {"vertices": _flat(to_global * points), "triangles": parsed.get_indices()}


static func _belongs_to_entity(node: Node) -> bool:
	return node != null and (UnderstudyEntity.of(node) != null or _belongs_to_entity(node.get_parent()))


static func _flat(points: PackedVector3Array) -> PackedFloat32Array:
	var flat := PackedFloat32Array()
	for point in points:
		flat.append_array([point.x, point.y, point.z])
	return flat
