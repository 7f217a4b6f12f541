# One bot as the session knows it: its spawn, its controller and how its order stands. UnderstudyBot is its face.
extends RefCounted

var id: int
var spawn: Dictionary
var move := Vector2.ZERO
var aim := Vector3.ZERO
var state := ""
var order := "none"

# Button masks. As with Input, an edge lasts one physics tick for _physics_process() and one frame for _process().
var held := 0
var pressed := 0
var released := 0
var frame := -1
var frame_pressed := 0
var frame_released := 0


func hold(buttons: int) -> void:
	if frame != Engine.get_process_frames():
		frame = Engine.get_process_frames()
		frame_pressed = 0
		frame_released = 0
	pressed |= buttons & ~held
	released |= held & ~buttons
	frame_pressed |= pressed
	frame_released |= released
	held = buttons


func let_go() -> void:
	move = Vector2.ZERO
	aim = Vector3.ZERO
	if held:
		hold(0)


func just_pressed() -> int:
	if Engine.is_in_physics_frame():
		return pressed
	return frame_pressed if frame == Engine.get_process_frames() else 0


func just_released() -> int:
	if Engine.is_in_physics_frame():
		return released
	return frame_released if frame == Engine.get_process_frames() else 0
