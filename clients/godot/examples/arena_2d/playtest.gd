# The arena as a playtest: no player, and two explorers who look over every room and then leave by the exit.
#   understudy playtest --out out -- godot --headless --fixed-fps 60 examples/arena_2d/playtest.tscn
extends Node


func _enter_tree() -> void:
	for character in $Arena2D/Characters.get_children():
		var entity := UnderstudyEntity.of(character)
		if entity is UnderstudyBot and entity.team == 1:
			entity.brain = "explorer"
		else:
			character.free()
