# The rules of both examples: a point for each kill, and the dead come back where they began. F1 shows what bots think.
extends Node

const RESPAWN_SECONDS := 2.0

var scores := {1: 0, 2: 0}


func _ready() -> void:
	for character in $Characters.get_children():
		character.died.connect(_on_died.bind(character, character.transform))
	_show_scores()


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and event.keycode == KEY_F1:
		for bot: UnderstudyBot in find_children("*", "UnderstudyBot", true, false):
			bot.debug_shapes = not bot.debug_shapes


func _on_died(character: Node, start: Variant) -> void:
	scores[3 - character.entity.team] += 1
	_show_scores()
	_set_alive(character, false)
	get_tree().create_timer(RESPAWN_SECONDS, false, true).timeout.connect(_respawn.bind(character, start))


func _respawn(character: Node, start: Variant) -> void:
	character.transform = start
	character.health = 1.0
	_set_alive(character, true)


func _set_alive(character: Node, alive: bool) -> void:
	character.visible = alive
	character.entity.present = alive
	character.set_deferred("process_mode", PROCESS_MODE_INHERIT if alive else PROCESS_MODE_DISABLED)


func _show_scores() -> void:
	$Hud/Scores.text = "Blue %d : %d Red        WASD and mouse. F1 shows routes." % [scores[1], scores[2]]
