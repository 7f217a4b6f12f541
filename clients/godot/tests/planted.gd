# Runs the playtest scene with one fault planted in it, at the two doors of the room that holds the exit.
#   godot --headless --fixed-fps 60 -s tests/planted.gd -- sealed_exit|invisible_wall
extends SceneTree

const DOORS: Array[Vector2i] = [Vector2i(26, 12), Vector2i(23, 15)]


func _initialize() -> void:
	var scene: Node = load("res://examples/arena_2d/playtest.tscn").instantiate()
	var tiles: TileMapLayer = scene.get_node("Arena2D/Tiles")
	if OS.get_cmdline_user_args()[0] == "invisible_wall":  # a forgotten layer, outside the level, that still collides
		tiles = tiles.duplicate()
		tiles.clear()
		tiles.hide()
		scene.add_child(tiles)
	for door in DOORS:
		tiles.set_cell(door, 0, Vector2i(1, 0))
	root.add_child(scene)
