# Turns an example's bots into runners, sends them to random places, and prints how many arrived as JSON.
#   godot --headless --fixed-fps 60 -s tests/trips.gd -- SCENE TRIPS colliders|region
# A trip counts if the body ends near its goal within twice the ideal time plus 2 s. The ideal is the engine's own
# navigation path at full speed, so the server has no part in the judging.
extends SceneTree

var arena: Node
var is_3d: bool
var region: Node
var random := RandomNumberGenerator.new()
var trips := {}  # by bot
var wanted := int(OS.get_cmdline_user_args()[1])
var started := 0
var tick := 0
var ratios := []
var misses := []


func _initialize() -> void:
	arena = load(OS.get_cmdline_user_args()[0]).instantiate()
	is_3d = arena is Node3D
	random.seed = int(OS.get_environment("UNDERSTUDY_SEED"))
	arena.get_node("Characters/Player").free()
	for bot: UnderstudyBot in arena.find_children("*", "UnderstudyBot", true, false):
		bot.brain = "runner"
		trips[bot] = null
	arena.get_node("Understudy").set_process_mode(Node.PROCESS_MODE_DISABLED)
	root.add_child(arena)


func _physics_process(_delta: float) -> bool:
	tick += 1
	if tick == 2:
		region = arena.get_node("Level") if is_3d else bake_2d()
		arena.get_node("Understudy").level = region if OS.get_cmdline_user_args()[2] == "region" else arena
		arena.get_node("Understudy").set_process_mode(Node.PROCESS_MODE_INHERIT)
	var somewhere: Variant = trips.keys()[0].get_parent().global_position
	if tick < 10 or path_between(somewhere, somewhere).is_empty():  # the engine's map is built on another thread
		return false
	for bot: UnderstudyBot in trips:
		if trips[bot] and (bot.order != "going" or tick - trips[bot].began > (2 * trips[bot].ideal + 2) * 60):
			judge(bot, trips[bot])
			trips[bot] = null
		if not trips[bot]:
			trips[bot] = send(bot)
	if ratios.size() + misses.size() < wanted:
		return false
	ratios.sort()
	var median: float = ratios[ratios.size() >> 1] if ratios else NAN
	print("@" + JSON.stringify({"arrived": ratios.size(), "misses": misses, "median_of_ideal": median}))
	return true


func bake_2d() -> NavigationRegion2D:
	var polygon := NavigationPolygon.new()
	polygon.agent_radius = 11
	polygon.parsed_geometry_type = NavigationPolygon.PARSED_GEOMETRY_STATIC_COLLIDERS
	polygon.add_outline([Vector2(0, 0), Vector2(960, 0), Vector2(960, 608), Vector2(0, 608)])
	var source := NavigationMeshSourceGeometryData2D.new()
	NavigationServer2D.parse_source_geometry_data(polygon, source, arena)
	NavigationServer2D.bake_from_source_geometry_data(polygon, source)
	var made := NavigationRegion2D.new()
	made.navigation_polygon = polygon
	arena.add_child(made)
	return made


func path_between(from: Variant, to: Variant) -> Variant:
	var server: Object = NavigationServer3D if is_3d else NavigationServer2D
	var map: RID = region.get_navigation_map()
	return server.map_get_path(map, from, to, true) if server.map_get_iteration_id(map) else []


## Bots keep walking after the last counted trip has begun, so that none stands in a doorway.
func send(bot: UnderstudyBot) -> Dictionary:
	var from: Variant = bot.get_parent().global_position
	while true:
		var goal: Variant = Vector2(random.randf_range(0, 960), random.randf_range(0, 608))
		if is_3d:
			goal = Vector3(random.randf_range(-18, 18), random.randf_range(0, 3.5), random.randf_range(-13, 13))
		var path: Variant = path_between(from, goal)
		if path[-1].distance_to(goal) > (0.3 if is_3d else 0.1):
			continue
		var length := 0.0
		for i in range(1, path.size()):
			length += path[i - 1].distance_to(path[i])
		bot.go_to(path[-1])
		started += 1
		var ideal: float = length / bot.get_parent().SPEED
		return {"from": from, "goal": path[-1], "began": tick, "ideal": ideal, "counts": started <= wanted}
	return {}


func judge(bot: UnderstudyBot, trip: Dictionary) -> void:
	var at: Variant = bot.get_parent().global_position
	var gap: Variant = at - trip.goal
	var is_near: bool = Vector2(gap.x, gap.z).length() < 0.8 and absf(gap.y) < 1 if is_3d else gap.length() < 22
	if trip.counts and bot.order == "arrived" and is_near:
		ratios.append((tick - trip.began) / 60.0 / trip.ideal)
	elif trip.counts:
		misses.append("from %s to %s: %s at %s, tick %d" % [trip.from, trip.goal, bot.order, at, tick])
