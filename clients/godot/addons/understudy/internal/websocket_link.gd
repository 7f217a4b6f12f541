# One binary WebSocket message a frame: what a web export must use.
extends "link.gd"

const BUFFER_BYTES := 1 << 24
# A browser counts what it has queued for a moment even when the connection is keeping up.
const BACKED_UP_BYTES := 256 << 10

var _socket := WebSocketPeer.new()
var _waiting: Array[PackedByteArray] = []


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


func is_backed_up() -> bool:
	return _socket.get_current_outbound_buffered_amount() > BACKED_UP_BYTES


func receive() -> Array[Dictionary]:
	var messages: Array[Dictionary] = []
	_socket.poll()
	flush()
	while not failure and _socket.get_available_packet_count() > 0:
		_accept(_socket.get_packet(), messages)
	if _socket.get_ready_state() == WebSocketPeer.STATE_CLOSED:
		close("the WebSocket closed")
	return messages


func close(why := "closed") -> void:
	super(why)
	_socket.close(-1)
