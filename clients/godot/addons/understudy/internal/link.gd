# What the two transports share. A link starts to connect when it is made, and never blocks.
extends RefCounted

const MessagePack := preload("msgpack.gd")
const MAX_FRAME_BYTES := 64 << 20

## Why the link is dead, or "" while it lives.
var failure := ""

var _codec := MessagePack.new()


func send(_message: Dictionary) -> void:
	pass


func flush() -> void:
	pass


## The whole messages that have come.
func receive() -> Array[Dictionary]:
	return []


func is_backed_up() -> bool:
	return false


func close(why := "closed") -> void:
	if not failure:
		failure = why


func _accept(bytes: PackedByteArray, messages: Array[Dictionary]) -> bool:
	var message: Variant = _codec.decode(bytes)
	if message is Dictionary and message.get("type") is String:
		messages.append(message)
		return true
	close("the reply is not the Understudy protocol; is that the right port?")
	return false
