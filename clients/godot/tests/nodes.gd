# What only the add-on does: reading levels out of scenes, and answering as Input does. It needs no server.
#   godot --headless --fixed-fps 30 -s tests/nodes.gd
extends SceneTree

var failures := []
var checks := 0


func _initialize() -> void:
	await physics_frame
	tiles_turn_as_the_engine_turns_them()
	await physics_frame
	await physics_frame
	level_2d_agrees_with_the_engines_physics()
	marks_and_moving_things()
	await level_3d_is_in_global_coordinates()
	extents_come_from_the_collision_shape()
	stats_are_sent_however_they_are_changed()
	sticks_read_as_a_gamepad_does()
	await an_edge_is_seen_once_in_each_kind_of_frame()
	print("@" + JSON.stringify({"checks": checks, "failures": failures}))
	quit()


func expect(what: String, got: Variant, wanted: Variant) -> void:
	checks += 1
	var same: bool = got.is_equal_approx(wanted) if wanted is Vector2 or wanted is AABB else got == wanted
	if not same:
		failures.append("%s: got %s, wanted %s" % [what, got, wanted])


func add(parent: Node, child: Node, properties := {}) -> Variant:
	for property: String in properties:
		child.set(property, properties[property])
	parent.add_child(child)
	return child


func made(resource: Resource, properties: Dictionary) -> Resource:
	for property: String in properties:
		resource.set(property, properties[property])
	return resource


func tiles_turn_as_the_engine_turns_them() -> void:
	var scene: Node2D = add(root, Node2D.new(), {"name": "Flat", "position": Vector2(40, -24), "scale": Vector2(2, 2)})
	var example: Node = load("res://examples/arena_2d/arena_2d.tscn").instantiate()
	var tile_set: TileSet = example.get_node("Tiles").tile_set.duplicate(true)
	example.free()
	var lopsided := PackedVector2Array([Vector2(-16, -16), Vector2(16, -16), Vector2(-16, 0)])
	tile_set.get_source(0).get_tile_data(Vector2i(2, 0), 0).set_collision_polygon_points(0, 0, lopsided)
	var layer: TileMapLayer = add(scene, TileMapLayer.new(), {"tile_set": tile_set})
	for turn in 8:
		layer.set_cell(Vector2i(turn - 2, -1), 0, Vector2i(2, 0), turn * TileSetAtlasSource.TRANSFORM_FLIP_H)
		layer.set_cell(Vector2i(turn - 2, 0), 0, Vector2i(int(turn % 3 > 0), 0))
	var shapes := [
		made(CircleShape2D.new(), {"radius": 12}),
		made(CapsuleShape2D.new(), {"radius": 6, "height": 40}),
		made(RectangleShape2D.new(), {"size": Vector2(40, 10)}),
	]
	for i in shapes.size():
		var body: Node = add(scene, StaticBody2D.new(), {"position": Vector2(i * 64, 64), "rotation": 0.6})
		add(body, CollisionShape2D.new(), {"shape": shapes[i], "position": Vector2(5, 0)})


func level_2d_agrees_with_the_engines_physics() -> void:
	var read := Understudy.Level2D.new(root.get_node("Flat"), 1)
	var query := PhysicsPointQueryParameters2D.new()
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var solid := 0
	var disputed := 0
	for i in 4000:
		query.position = read.extent.position + read.extent.size * Vector2(random.randf(), random.randf())
		var ours := read.shapes.any(func(s: Dictionary) -> bool: return Geometry2D.is_point_in_polygon(query.position, s.polygon))
		var theirs := not root.world_2d.direct_space_state.intersect_point(query).is_empty()
		solid += int(theirs)
		disputed += int(ours != theirs)
	expect("enough of the points are solid", solid > 600, true)
	expect("points in dispute, beyond the rims of round shapes", maxi(disputed, 8), 8)


func marks_and_moving_things() -> void:
	var scene: Node2D = add(root, Node2D.new())
	var box := {"shape": RectangleShape2D.new()}
	add(add(scene, StaticBody2D.new()), CollisionShape2D.new(), box.merged({"one_way_collision": true}))
	add(add(scene, Area2D.new()), CollisionShape2D.new(), box).get_parent().add_to_group("ladder")
	add(add(scene, Area2D.new()), CollisionShape2D.new(), box)
	add(add(scene, AnimatableBody2D.new()), CollisionShape2D.new(), box)
	add(add(scene, StaticBody2D.new(), {"collision_layer": 2}), CollisionShape2D.new(), box)
	add(add(scene, StaticBody2D.new()), CollisionShape2D.new(), box.merged({"disabled": true}))
	add(add(add(scene, StaticBody2D.new()), CollisionShape2D.new(), box).get_parent(), UnderstudyEntity.new())
	var marks := Understudy.Level2D.new(scene, 1).shapes.map(func(shape: Dictionary) -> String: return shape.get("is", ""))
	expect("what is sent", marks, ["one_way", "ladder"])
	scene.free()


func level_3d_is_in_global_coordinates() -> void:
	var scene: Node3D = add(root, Node3D.new(), {"position": Vector3(10, 0, 0), "rotation": Vector3(0, PI / 2, 0)})
	var wall: Node = add(scene, StaticBody3D.new(), {"position": Vector3(2, 0, 0)})
	add(wall, CollisionShape3D.new(), {"shape": BoxShape3D.new()})
	add(scene, CSGBox3D.new(), {"position": Vector3(0, 3, 0), "use_collision": true})
	add(scene, CSGBox3D.new(), {"position": Vector3(0, 30, 0)})
	var door: Node = add(scene, StaticBody3D.new(), {"position": Vector3(50, 0, 0)})
	add(door, CollisionShape3D.new(), {"shape": BoxShape3D.new()})
	add(door, UnderstudyEntity.new())
	await physics_frame
	var mesh: Dictionary = Understudy.Level3D.read(scene, 1).mesh
	var points: PackedFloat32Array = mesh.vertices
	var extent := AABB(Vector3(10, 0, 0), Vector3.ZERO)
	for i in range(0, points.size(), 3):
		extent = extent.expand(Vector3(points[i], points[i + 1], points[i + 2]))
	expect("the extent of the mesh", extent, AABB(Vector3(9.5, -0.5, -2.5), Vector3(1, 4, 3)))
	expect("its triangles", mesh.triangles.size(), 2 * 12 * 3)
	expect("the door's layer", door.collision_layer, 1)
	scene.free()


func bot_in(scene: Node, properties: Dictionary, shape: Resource = null) -> UnderstudyBot:
	var is_3d := scene is Node3D
	if not scene.is_inside_tree():
		add(add(root, scene), Understudy.new(), {"name": "Understudy"}).set_physics_process(false)
	var body: Node = add(scene, CharacterBody3D.new() if is_3d else CharacterBody2D.new())
	if shape:
		add(body, CollisionShape3D.new() if is_3d else CollisionShape2D.new(), {"shape": shape})
	return add(body, UnderstudyBot.new(), properties.merged({"understudy": scene.get_node("Understudy")}))


func extents_come_from_the_collision_shape() -> void:
	var flat := Node2D.new()
	var deep := Node3D.new()
	var tall := made(RectangleShape2D.new(), {"size": Vector2(16, 40)})
	expect("from above", bot_in(flat, {}, tall)._body().radius, 20.0)
	var side := bot_in(flat, {"moves": UnderstudyBot.Moves.PLATFORMER}, tall)._body()
	expect("from the side", [side.radius, side.height], [8.0, 40.0])
	var capsule := bot_in(deep, {}, made(CapsuleShape3D.new(), {"radius": 0.25, "height": 1.5}))._body()
	expect("a capsule", [capsule.radius, capsule.height], [0.25, 1.5])
	flat.free()
	deep.free()


func stats_are_sent_however_they_are_changed() -> void:
	var scene: Node2D = add(root, Node2D.new())
	var understudy: Understudy = add(scene, Understudy.new())
	var entity: UnderstudyEntity = add(add(scene, Node2D.new(), {"z_index": 3}), UnderstudyEntity.new())
	var sent := func(stat: String) -> Array:
		return Array(understudy._columns.pack().stats.get(stat, PackedByteArray()).to_float32_array())
	expect("no stat", sent.call("ammo"), [])
	entity.stats["ammo"] = 2
	expect("a stat set in place", sent.call("ammo"), [2.0])
	entity.stats = {"ammo": true}
	expect("stats replaced", sent.call("ammo"), [1.0])
	entity.stat_properties.append("z_index")
	expect("a property added in place", sent.call("z_index"), [3.0])
	entity.stat_properties = ["visible"]
	expect("properties replaced", sent.call("visible") + sent.call("z_index"), [1.0])
	scene.free()


func sticks_read_as_a_gamepad_does() -> void:
	var scene := Node3D.new()
	var camera := Camera3D.new()
	camera.rotation = Vector3(-PI / 2, PI / 2, 0)  # straight down, with the world's -x at the top
	var cases := {
		UnderstudyBot.Moves.STICK: Vector2(-0.8, 0.6),
		UnderstudyBot.Moves.THRUST: Vector2(0.6, -0.8),
		UnderstudyBot.Moves.FIRST_PERSON: Vector2(0.6, -0.8),
	}
	for moves: int in cases:
		var bot := bot_in(scene, {"moves": moves, "move_relative_to": camera})
		if not camera.is_inside_tree():
			scene.add_child(camera)
		bot._pad.move = Vector2(0.6, 0.8)
		expect("moves %d" % moves, bot.get_vector("ui_left", "ui_right", "move_up", "move_down"), cases[moves])
		expect("input_for a bot", UnderstudyBot.input_for(bot.get_parent()), bot)
	expect("input_for a player", UnderstudyBot.input_for(camera), Input)
	scene.free()


## At 30 frames a second, each frame has two physics ticks.
func an_edge_is_seen_once_in_each_kind_of_frame() -> void:
	var scene := Node2D.new()
	var bot := bot_in(scene, {})
	await process_frame
	await physics_frame
	bot._pad.hold(1)
	var seen := [bot.is_action_just_pressed("fire")]
	await physics_frame
	bot._pad.pressed = 0  # as the session does on each tick
	for next_frame: Signal in [process_frame, process_frame]:
		seen.append(bot.is_action_just_pressed("fire"))
		await next_frame
	seen.append(bot.is_action_just_pressed("fire"))
	expect("physics, physics, process, process", seen, [true, false, true, false])
	scene.free()
