# A whole client in one file, using nothing but protocol/SPEC.md: it drives a CharacterBody2D around two walls.
#   godot --headless --fixed-fps 60 --path clients/godot -s tests/from_spec.gd
extends SceneTree

const ROWS := ["#########", "#..#....#", "#..#.#..#", "#....#..#", "#########"]
const GOAL := Vector2(240, 112)

var tcp := StreamPeerTCP.new()
var body := CharacterBody2D.new()
var tick := 0


func _initialize() -> void:
	for r in ROWS.size():
		for c in ROWS[r].length():
			if ROWS[r][c] == "#":
				var box := RectangleShape2D.new()
				box.size = Vector2(32, 32)
				place(StaticBody2D.new(), box, Vector2(c, r) * 32 + Vector2(16, 16))
	body.motion_mode = CharacterBody2D.MOTION_MODE_FLOATING
	place(body, CircleShape2D.new(), Vector2(48, 48))

	var address := OS.get_environment("UNDERSTUDY_ADDR").split(":")
	tcp.connect_to_host(address[0], int(address[1]))
	while tcp.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		tcp.poll()
	tcp.set_no_delay(true)
	tcp.big_endian = true
	ask({type = "hello", protocol = 1})
	ask({type = "world", level = {grid = {rows = ROWS, cell_size = 32}}})
	ask({type = "spawn", bots = [{id = 1, brain = "runner", body = {moves = "stick", radius = 10, speed = 160}}]})


func _physics_process(delta: float) -> bool:
	var me := {id = 1, kind = "player", pos = [body.position.x, body.position.y]}
	var orders := [] if tick else [{type = "goto", bot = 1, pos = [GOAL.x, GOAL.y]}]
	var reply := ask({type = "snapshot", tick = tick, entities = [me], events = orders})
	var move: Array = reply.bots[0].move
	body.velocity = body.velocity.move_toward(Vector2(move[0], move[1]) * 160, 900 * delta)
	body.move_and_slide()
	tick += 1
	if reply.events.any(func(event: Dictionary) -> bool: return event.type == "arrived") or tick == 600:
		print("%.1f px from the goal after %d ticks" % [body.position.distance_to(GOAL), tick])
		quit(0 if body.position.distance_to(GOAL) < 16 else 1)
	return false


func place(node: PhysicsBody2D, shape: Shape2D, at: Vector2) -> void:
	node.shape_owner_add_shape(node.create_shape_owner(node), shape)
	node.position = at
	root.add_child(node)


func ask(message: Dictionary) -> Dictionary:
	var out := StreamPeerBuffer.new()
	out.big_endian = true
	write(out, message)
	tcp.put_u32(out.get_size())
	tcp.put_data(out.data_array)
	tcp.get_u32()
	var reply: Dictionary = read()
	if reply.type == "error":
		printerr(reply.message)
		quit(1)
	return reply


func write(out: StreamPeerBuffer, value: Variant) -> void:
	if value is String or value is StringName:
		out.put_u8(0xdb)
		out.put_utf8_string(value)
	elif value is Array or value is Dictionary:
		out.put_u8(0xdd if value is Array else 0xdf)
		out.put_u32(value.size())
		for item: Variant in value:
			write(out, item)
			if value is Dictionary:
				write(out, value[item])
	else:
		out.put_u8(0xcb)
		out.put_double(value)


func read() -> Variant:
	var tag := tcp.get_u8()
	if tag < 0x80 or tag >= 0xe0:
		return tag if tag < 0x80 else tag - 256
	if tag < 0x90 or tag == 0xde:
		var map := {}
		for i in tag & 15 if tag < 0x90 else tcp.get_u16():
			var key: Variant = read()
			map[key] = read()
		return map
	if tag < 0xa0 or tag == 0xdc:
		return range(tag & 15 if tag < 0xa0 else tcp.get_u16()).map(func(_i: int) -> Variant: return read())
	if tag < 0xc0 or tag == 0xd9:
		return tcp.get_utf8_string(tag & 31 if tag < 0xc0 else tcp.get_u8())
	var readers := {0xca: tcp.get_float, 0xcb: tcp.get_double, 0xcc: tcp.get_u8, 0xcd: tcp.get_u16}
	readers.merge({0xce: tcp.get_u32, 0xcf: tcp.get_u64})
	return readers[tag].call() if tag in readers else tag == 0xc3
