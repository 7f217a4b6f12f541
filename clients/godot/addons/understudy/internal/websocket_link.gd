# One binary WebSocket message a frame: what a web export must use.
extends "link.gd"

const BUFFER_BYTES := 1 << 24
# A browser counts what it has queued for a moment even when the connection is keeping up.
const BACKED_UP_BYTES := 256 << 10

var _socket := WebSocketPeer.new()
var _waiting: Array[PackedByteArray] = []
var _has_spoken := false
var _has_heard := false


func _init(url: String) -> void:
	_socket.inbound_buffer_size = BUFFER_BYTES
	_socket.outbound_buffer_size = BUFFER_BYTES
	_socket.max_queued_packets = 1 << 16
	if _socket.connect_to_url(url) != OK:
		close("could not connect")


func send(message: Dictionary) -> void:
	_waiting.append(_codec.encode(message))


func flush() -> void:
	if _socket.get_ready_state() == WebSocketPeer.STATE_OPEN:
		for bytes in _waiting:
			if _socket.send(bytes) != OK:
				close("a message did not fit the WebSocket's buffer")
				break
		_waiting.clear()
		_has_spoken = true


func is_backed_up() -> bool:
	return _socket.get_current_outbound_buffered_amount() > BACKED_UP_BYTES


func receive() -> Array[Dictionary]:
	var messages: Array[Dictionary] = []
	_socket.poll()
	flush()
	while not failure and _socket.get_available_packet_count() > 0:
		_accept(_socket.get_packet(), messages)
	_has_heard = _has_heard or not messages.is_empty()
	if not failure and _socket.get_ready_state() == WebSocketPeer.STATE_CLOSED:
		# Godot drops a message that comes together with the close, as the refusal of a `hello` does.
		if _has_spoken and not _has_heard:
			var message := "the server turned the connection down; check the token, and see the server's log"
			messages.append({"type": "error", "code": "refused", "message": message, "fatal": true})
		close("the WebSocket closed")
	return messages


func close(why := "closed") -> void:
	super(why)
	_socket.close(-1)
