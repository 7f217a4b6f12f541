# A server of the game's own, on loopback ports that nothing else is using. It ends when the game does.
extends RefCounted

var address := ""
var viewer_url := ""

var _program: String
var _arguments: PackedStringArray
var _pid := -1


## With no `program`, it looks beside the game's executable, then in the project's folder, then on the PATH.
static func find(program: String) -> String:
	if program:
		program = ProjectSettings.globalize_path(program)
		return program if FileAccess.file_exists(program) else ""
	var windows := OS.get_name() == "Windows"
	var folders: PackedStringArray = [OS.get_executable_path().get_base_dir()]
	if OS.has_feature("editor"):
		folders.append(ProjectSettings.globalize_path("res://"))
	for folder in folders + OS.get_environment("PATH").split(";" if windows else ":", false):
		var path := folder.path_join("understudy.exe" if windows else "understudy")
		if FileAccess.file_exists(path):
			return path
	return ""


func _init(program: String) -> void:
	var listeners: Array[TCPServer] = [TCPServer.new(), TCPServer.new()]
	for listener in listeners:
		listener.listen(0, "127.0.0.1")
	address = "127.0.0.1:%d" % listeners[0].get_local_port()
	var http := "127.0.0.1:%d" % listeners[1].get_local_port()
	for listener in listeners:
		listener.stop()
	if OS.is_debug_build():
		viewer_url = "http://%s/" % http
	else:
		http = "off"  # the viewer would show a player where everybody is
	_program = program
	_arguments = ["serve", "--listen", address, "--http", http, "--parent", str(OS.get_process_id())]


func keep_running() -> void:
	if _pid < 0 or not OS.is_process_running(_pid):
		_pid = OS.create_process(_program, _arguments)


func stop() -> void:
	if _pid > 0 and OS.is_process_running(_pid):
		OS.kill(_pid)
	_pid = -1
