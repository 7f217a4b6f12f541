# MessagePack, which Godot lacks. Vectors, rectangles and packed arrays go out as lists; PackedByteArray is `bin`.
extends RefCounted

const MAX_DEPTH := 32
const MAX_KEYS_KEPT := 256

var _in := PackedByteArray()
var _at := 0
var _out := StreamPeerBuffer.new()
var _broken := false
var _written_keys := {}  # the same few keys go out every tick


func _init() -> void:
	_out.big_endian = true


func encode(value: Variant) -> PackedByteArray:
	_out.clear()
	_write(value)
	return _out.data_array


## Null unless the bytes hold exactly one value.
func decode(bytes: PackedByteArray) -> Variant:
	_in = bytes
	_at = 0
	_broken = false
	var value: Variant = _read(0)
	return null if _broken or _at != bytes.size() else value


func _write(value: Variant) -> void:
	match typeof(value):
		TYPE_PACKED_BYTE_ARRAY:
			var bytes: PackedByteArray = value
			_write_size(bytes.size(), 0, 0, 0xc5)
			_out.put_data(bytes)
		TYPE_DICTIONARY:
			_write_map(value)
		TYPE_STRING, TYPE_STRING_NAME:
			var text: PackedByteArray = value.to_utf8_buffer()
			_write_size(text.size(), 0xa0, 32, 0xda)
			_out.put_data(text)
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


func _write_map(map: Dictionary) -> void:
	_write_size(map.size(), 0x80, 16, 0xde)
	for key: Variant in map:
		if key in _written_keys:
			_out.put_data(_written_keys[key])
		else:
			_write(str(key))
			var text := str(key).to_utf8_buffer()
			if key is String and text.size() < 32 and _written_keys.size() < MAX_KEYS_KEPT:
				_written_keys[key] = PackedByteArray([0xa0 | text.size()]) + text
		_write(map[key])


func _write_size(size: int, small_tag: int, small_limit: int, tag_16: int) -> void:
	if size < small_limit:
		_out.put_u8(small_tag | size)
	elif size < 0x10000:
		_out.put_u8(tag_16)
		_out.put_u16(size)
	else:
		_out.put_u8(tag_16 + 1)
		_out.put_u32(size)


func _read(depth: int) -> Variant:
	if _at >= _in.size():
		_broken = true
		return null
	var tag := _in[_at]
	_at += 1
	if tag < 0x80:
		return tag
	if tag < 0x90:
		return _read_map(tag & 15, depth)
	if tag < 0xa0:
		return _read_list(tag & 15, depth)
	if tag < 0xc0:
		_at += tag & 31
		return _in.slice(_at - (tag & 31), _at).get_string_from_utf8() if _at <= _in.size() else ""
	if tag >= 0xe0:
		return tag - 256
	match tag:
		0xc4, 0xc5, 0xc6:
			return _take(_read_unsigned(1 << (tag - 0xc4)))
		0xcc, 0xcd, 0xce, 0xcf:
			return _read_unsigned(1 << (tag - 0xcc))
		0xca, 0xcb:
			var bytes := _take(4 if tag == 0xca else 8)
			bytes.reverse()
			return 0.0 if _broken else bytes.decode_float(0) if tag == 0xca else bytes.decode_double(0)
		0xd0, 0xd1, 0xd2, 0xd3:
			var bits := 8 << (tag - 0xd0)
			var value := _read_unsigned(bits >> 3)
			return value - (1 << bits) if bits < 64 and value >> (bits - 1) else value
		0xd9, 0xda, 0xdb:
			return _take(_read_unsigned(1 << (tag - 0xd9))).get_string_from_utf8()
		0xdc, 0xdd:
			return _read_list(_read_unsigned(2 << (tag - 0xdc)), depth)
		0xde, 0xdf:
			return _read_map(_read_unsigned(2 << (tag - 0xde)), depth)
		0xc2, 0xc3:
			return tag == 0xc3
	_broken = _broken or tag != 0xc0
	return null


func _take(size: int) -> PackedByteArray:
	_at += size
	if _at <= _in.size():
		return _in.slice(_at - size, _at)
	_broken = true
	return PackedByteArray()


func _read_unsigned(width: int) -> int:
	var value := 0
	for byte in _take(width):
		value = value * 256 + byte
	return value


func _read_list(count: int, depth: int) -> Array:
	var list := []
	_broken = _broken or depth > MAX_DEPTH or _at + count > _in.size()
	for i in 0 if _broken else count:
		list.append(_read(depth + 1))
	return list


func _read_map(count: int, depth: int) -> Dictionary:
	var map := {}
	_broken = _broken or depth > MAX_DEPTH or _at + 2 * count > _in.size()
	for i in 0 if _broken else count:
		var key: Variant = _read(depth + 1)
		map[key] = _read(depth + 1)
	return map
