# Draws one bot's `shapes` events over the game, in 2D or in 3D.
extends Node

const COLOURS := {"route": Color.SPRING_GREEN, "view": Color(1.0, 0.9, 0.4, 0.5)}
const OTHER_COLOUR := Color.HOT_PINK

var _lines: Array = []
var _canvas: Node2D
var _mesh: ImmediateMesh


func _init(is_3d: bool) -> void:
	if is_3d:
		var material := StandardMaterial3D.new()
		material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
		material.vertex_color_use_as_albedo = true
		material.no_depth_test = true
		var instance := MeshInstance3D.new()
		_mesh = ImmediateMesh.new()
		instance.mesh = _mesh
		instance.material_override = material
		instance.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
		add_child(instance)
	else:
		_canvas = Node2D.new()
		_canvas.z_index = RenderingServer.CANVAS_ITEM_Z_MAX
		_canvas.draw.connect(_draw_2d)
		add_child(_canvas)


func show_lines(lines: Array) -> void:
	_lines = lines.filter(func(line: Dictionary) -> bool: return line.points.size() >= 2)
	if _canvas:
		_canvas.queue_redraw()
		return
	_mesh.clear_surfaces()
	if not _lines:
		return
	_mesh.surface_begin(Mesh.PRIMITIVE_LINES)
	for line: Dictionary in _lines:
		_mesh.surface_set_color(COLOURS.get(line.name, OTHER_COLOUR))
		for i in range(1, line.points.size()):
			for point: Array in line.points.slice(i - 1, i + 1):
				_mesh.surface_add_vertex(Vector3(point[0], point[1], point[2]))
	_mesh.surface_end()


func _draw_2d() -> void:
	for line: Dictionary in _lines:
		var points: Array = line.points.map(func(point: Array) -> Vector2: return Vector2(point[0], point[1]))
		_canvas.draw_polyline(points, COLOURS.get(line.name, OTHER_COLOUR))
