# MessagePack, which Godot lacks. Vectors, rectangles and packed arrays go out as lists; PackedByteArray is `bin`.
extends RefCounted

const MAX_DEPTH := 32

var _in := StreamPeerBuffer.new()
var _out := StreamPeerBuffer.new()
var _broken := false


func _init() -> void:
	_in.big_endian = true
	_out.big_endian = true


func encode(value: Variant) -> PackedByteArray:
	_out.clear()
	_write(value)
	return _out.data_array


## Null unless the bytes hold exactly one value.
func decode(bytes: PackedByteArray) -> Variant:
	_in.data_array = bytes
	_broken = false
	var value: Variant = _read(0)
	return null if _broken or _in.get_available_bytes() > 0 else value


func _write(value: Variant) -> void:
	match typeof(value):
		TYPE_STRING, TYPE_STRING_NAME:
			var text: PackedByteArray = value.to_utf8_buffer()
			_write_size(text.size(), 0xa0, 32, 0xda)
			_out.put_data(text)
		TYPE_PACKED_BYTE_ARRAY:
			_write_size(value.size(), 0, 0, 0xc5)
			_out.put_data(value)
		TYPE_INT:
			if value >= -32 and value < 128:
				_out.put_8(value)
			elif value >= 0 and value <= 0xffffffff:
				_out.put_u8(0xce)
				_out.put_u32(value)
			else:
				_out.put_u8(0xd3)
				_out.put_64(value)
		TYPE_FLOAT:
			_out.put_u8(0xcb)
			_out.put_double(value)
		TYPE_DICTIONARY:
			_write_size(value.size(), 0x80, 16, 0xde)
			for key: Variant in value:
				_write(str(key))
				_write(value[key])
		TYPE_BOOL:
			_out.put_u8(0xc3 if value else 0xc2)
		TYPE_NIL:
			_out.put_u8(0xc0)
		TYPE_VECTOR2, TYPE_VECTOR2I:
			_write([value.x, value.y])
		TYPE_VECTOR3, TYPE_VECTOR3I:
			_write([value.x, value.y, value.z])
		TYPE_RECT2, TYPE_RECT2I:
			_write([value.position.x, value.position.y, value.size.x, value.size.y])
		var type when type >= TYPE_ARRAY:
			_write_size(value.size(), 0x90, 16, 0xdc)
			for item: Variant in value:
				_write(item)
		var type:
			push_error("Understudy: a %s cannot be sent; use numbers, text, vectors and lists" % type_string(type))
			_out.put_u8(0xc0)


func _write_size(size: int, small_tag: int, small_limit: int, tag_16: int) -> void:
	if size < small_limit:
		_out.put_u8(small_tag | size)
	elif size < 0x10000:
		_out.put_u8(tag_16)
		_out.put_u16(size)
	else:
		_out.put_u8(tag_16 + 1)
		_out.put_u32(size)


func _has(bytes: int) -> bool:
	_broken = _broken or bytes > _in.get_available_bytes()
	return not _broken


func _read(depth: int) -> Variant:
	if not _has(1):
		return null
	var tag := _in.get_u8()
	if tag < 0x80:
		return tag
	if tag < 0x90:
		return _read_map(tag & 15, depth)
	if tag < 0xa0:
		return _read_list(tag & 15, depth)
	if tag < 0xc0:
		return _in.get_utf8_string(tag & 31) if _has(tag & 31) else ""
	if tag >= 0xe0:
		return tag - 256
	match tag:
		0xc4, 0xc5, 0xc6:
			var size := _read_unsigned(1 << (tag - 0xc4))
			return _in.get_data(size)[1] if _has(size) else null
		0xca:
			return _in.get_float() if _has(4) else 0.0
		0xcb:
			return _in.get_double() if _has(8) else 0.0
		0xcc, 0xcd, 0xce, 0xcf:
			return _read_unsigned(1 << (tag - 0xcc))
		0xd0, 0xd1, 0xd2, 0xd3:
			var bits := 8 << (tag - 0xd0)
			var value := _read_unsigned(bits >> 3)
			return value - (1 << bits) if bits < 64 and value >> (bits - 1) else value
		0xd9, 0xda, 0xdb:
			var size := _read_unsigned(1 << (tag - 0xd9))
			return _in.get_utf8_string(size) if _has(size) else ""
		0xdc, 0xdd:
			return _read_list(_read_unsigned(2 << (tag - 0xdc)), depth)
		0xde, 0xdf:
			return _read_map(_read_unsigned(2 << (tag - 0xde)), depth)
		0xc2, 0xc3:
			return tag == 0xc3
	_broken = tag != 0xc0
	return null


func _read_unsigned(width: int) -> int:
	if not _has(width):
		return 0
	match width:
		1:
			return _in.get_u8()
		2:
			return _in.get_u16()
		4:
			return _in.get_u32()
	return _in.get_64()


func _read_list(count: int, depth: int) -> Array:
	var list := []
	_broken = _broken or depth > MAX_DEPTH
	for i in count if _has(count) else 0:
		list.append(_read(depth + 1))
	return list


func _read_map(count: int, depth: int) -> Dictionary:
	var map := {}
	_broken = _broken or depth > MAX_DEPTH
	for i in count if _has(2 * count) else 0:
		var key: Variant = _read(depth + 1)
		map[key] = _read(depth + 1)
	return map
