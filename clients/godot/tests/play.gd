# Plays an example as it stands, with nobody at the keyboard, and prints what happened as JSON.
#   godot --headless --fixed-fps 60 -s tests/play.gd -- SCENE SECONDS [SCREENSHOT.png]
extends SceneTree

var arena: Node
var ticks := 0
var warnings := []


func _initialize() -> void:
	arena = load(OS.get_cmdline_user_args()[0]).instantiate()
	arena.get_node("Understudy").event_received.connect(
		func(event: Dictionary) -> void:
			if event.type == "warning":
				warnings.append(event.message)
	)
	root.add_child(arena)


func _physics_process(_delta: float) -> bool:
	var arguments := OS.get_cmdline_user_args()
	ticks += 1
	if ticks == 1:
		var key := InputEventKey.new()
		key.keycode = KEY_F1
		key.pressed = true
		root.push_input(key)
	if ticks < 60 * float(arguments[1]):
		return false
	if arguments.size() > 2:
		root.get_texture().get_image().save_png(arguments[2])
	var drawn := arena.find_children("*", "UnderstudyBot", true, false).filter(
		func(bot: UnderstudyBot) -> bool: return bot.get_child_count() > 0
	)
	print("@" + JSON.stringify({"kills": arena.scores.values(), "warnings": warnings, "drawn": drawn.size()}))
	return true
