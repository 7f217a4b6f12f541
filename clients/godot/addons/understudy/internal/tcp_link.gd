# Length-prefixed frames over TCP.
extends "link.gd"

var _tcp := StreamPeerTCP.new()
var _host: String
var _port: int
var _lookup := IP.RESOLVER_INVALID_ID
var _open := false
var _inbox := PackedByteArray()
var _outbox := PackedByteArray()


static func is_address(address: String) -> bool:
	var parts := address.rsplit(":", false, 1)
	return parts.size() == 2 and parts[1].is_valid_int() and int(parts[1]) > 0 and int(parts[1]) < 65536


## `attempt` picks among the addresses of a name that has several, such as localhost.
func _init(address: String, attempt: int) -> void:
	var parts := address.rsplit(":", false, 1)
	_host = parts[0].trim_prefix("[").trim_suffix("]")
	_port = int(parts[1])
	if _host.is_valid_ip_address():
		_connect_to(_host)
	else:
		# Given a name, connect_to_host() would block while it looks it up.
		_lookup = IP.resolve_hostname_queue_item(_host, IP.TYPE_IPV4 if attempt % 2 == 0 else IP.TYPE_ANY)


func send(message: Dictionary) -> void:
	var body := _codec.encode(message)
	var size := body.size()
	_outbox.append_array([size >> 24, size >> 16 & 255, size >> 8 & 255, size & 255])
	_outbox.append_array(body)


func flush() -> void:
	if _open and _outbox and _tcp.get_status() == StreamPeerTCP.STATUS_CONNECTED:
		_outbox = _outbox.slice(_tcp.put_partial_data(_outbox)[1])


func is_backed_up() -> bool:
	return not _outbox.is_empty()


func receive() -> Array[Dictionary]:
	var messages: Array[Dictionary] = []
	if failure or not _poll():
		return messages
	var available := _tcp.get_available_bytes()
	if available > 0:
		_inbox.append_array(_tcp.get_partial_data(available)[1])
	var start := 0
	while _inbox.size() - start >= 4:
		var size := _inbox[start] << 24 | _inbox[start + 1] << 16 | _inbox[start + 2] << 8 | _inbox[start + 3]
		if size > MAX_FRAME_BYTES:
			size = 0  # which is no message either
		if start + 4 + size > _inbox.size() or not _accept(_inbox.slice(start + 4, start + 4 + size), messages):
			break
		start += 4 + size
	if start:
		_inbox = _inbox.slice(start)
	return messages


func close(why := "closed") -> void:
	super(why)
	_end_lookup()
	_tcp.disconnect_from_host()


func _poll() -> bool:
	if _lookup != IP.RESOLVER_INVALID_ID:
		if IP.get_resolve_item_status(_lookup) == IP.RESOLVER_STATUS_WAITING:
			return false
		var found := IP.get_resolve_item_status(_lookup) == IP.RESOLVER_STATUS_DONE
		_connect_to(IP.get_resolve_item_address(_lookup) if found else "")
		_end_lookup()
	_tcp.poll()
	match _tcp.get_status():
		StreamPeerTCP.STATUS_CONNECTED:
			if not _open:
				_open = true
				_tcp.set_no_delay(true)
				flush()
			return true
		StreamPeerTCP.STATUS_NONE, StreamPeerTCP.STATUS_ERROR:
			close("the server closed the connection" if _open else "could not connect")
	return false


func _connect_to(ip: String) -> void:
	if not ip:
		close('no host is called "%s"' % _host)
	elif _tcp.connect_to_host(ip, _port) != OK:
		close("could not connect")


func _end_lookup() -> void:
	if _lookup != IP.RESOLVER_INVALID_ID:
		IP.erase_resolve_item(_lookup)
		_lookup = IP.RESOLVER_INVALID_ID
