# Keeps a welcomed connection to a server. A new connection is dialled beside the old one and takes over once it is
# welcomed, so a draining server keeps playing until its successor answers.
extends RefCounted

## A new connection has taken over, and knows nothing yet.
signal welcomed
signal heard(message: Dictionary)
## The first handshake was turned down.
signal refused(error: Dictionary)
## There is no connection; emitted at every failed try.
signal down

const Link := preload("link.gd")
const TcpLink := preload("tcp_link.gd")
const WebSocketLink := preload("websocket_link.gd")
const RETRY_SECONDS := 0.25

var address := ""
var hello := {}
var timeout := 10.0
var link: Link
var why_down := "no answer"

var _next: Link
var _attempts := 0
var _dial_at := 0.0
var _dialled_at := 0.0
var _silent_since := NAN
var _draining := false
var _welcomed_once := false


static func now() -> float:
	return Time.get_ticks_usec() / 1e6


static func is_url(text: String) -> bool:
	return text.begins_with("ws://") or text.begins_with("wss://")


## `patience` is how many seconds the server may stay silent: INF if it owes nothing.
func pump(patience: float) -> void:
	var current := link
	if current:
		var messages := current.receive()
		for message in messages:
			_handle(current, message)
		if messages or is_inf(patience):
			_silent_since = NAN
		elif is_nan(_silent_since):
			_silent_since = now()
		elif now() - _silent_since > patience:
			current.close("no answer for %s s" % patience)
		if current.failure:
			link = null
			why_down = current.failure
			down.emit()
	if _draining or not link:
		_dial()
	if link:
		link.flush()


func close() -> void:
	for open: Link in [link, _next]:
		if open:
			open.close()
	link = null
	_next = null


func _dial() -> void:
	if not _next:
		if now() < _dial_at:
			return
		_next = WebSocketLink.new(address) if is_url(address) else TcpLink.new(address, _attempts)
		_next.send(hello)
		_attempts += 1
		_dialled_at = now()
	var dialled := _next
	for message in dialled.receive():
		if dialled == link:
			_handle(dialled, message)
		elif message.type == "welcome":
			_take_over()
		elif message.type == "error":
			_handle(dialled, message.merged({"fatal": true}, true))
			if not _welcomed_once:
				refused.emit(message)
	if dialled == link:
		return
	if now() - _dialled_at > timeout:
		dialled.close("no answer for %s s" % timeout)
	if dialled.failure:
		_next = null
		_dial_at = now() + RETRY_SECONDS
		if not link:
			why_down = dialled.failure
			down.emit()


func _take_over() -> void:
	if link:
		link.close()
	link = _next
	_next = null
	_dial_at = now() + RETRY_SECONDS
	_silent_since = NAN
	_draining = false
	_welcomed_once = true
	welcomed.emit()


func _handle(from: Link, message: Dictionary) -> void:
	if message.type == "draining":
		_draining = true
	elif message.type == "error" and message.get("fatal"):
		from.close()
		from.failure = message.message
	else:
		heard.emit(message)
