// Reads MessagePack in place. A Node is where one value starts, so looking things up makes no garbage.
using System;
using System.Collections.Generic;
using System.Text;

namespace Understudy
{
    enum Form { Nil, Bool, Int, Float, Text, Bin, List, Map }

    struct Node
    {
        public readonly byte[] Bytes;
        public readonly int Start;
        public readonly Form Form;
        /// <summary>Where the value's bytes or items begin, and how many of them there are.</summary>
        public readonly int Body, Count;

        public Node(byte[] bytes, int start)
        {
            Bytes = bytes;
            Start = start;
            int tag = bytes[start], width = 0;
            Count = 0;
            if (tag < 0x80 || tag >= 0xe0) Form = Form.Int;
            else if (tag < 0x90) { Form = Form.Map; Count = tag & 15; }
            else if (tag < 0xa0) { Form = Form.List; Count = tag & 15; }
            else if (tag < 0xc0) { Form = Form.Text; Count = tag & 31; }
            else if (tag == 0xc0) Form = Form.Nil;
            else if (tag == 0xc2 || tag == 0xc3) Form = Form.Bool;
            else if (tag >= 0xc4 && tag <= 0xc6) { Form = Form.Bin; width = 1 << (tag - 0xc4); }
            else if (tag == 0xca || tag == 0xcb) { Form = Form.Float; Count = 4 << (tag - 0xca); }
            else if (tag >= 0xcc && tag <= 0xd3) { Form = Form.Int; Count = 1 << (tag & 3); }
            else if (tag >= 0xd9 && tag <= 0xdb) { Form = Form.Text; width = 1 << (tag - 0xd9); }
            else if (tag >= 0xdc) { Form = tag < 0xde ? Form.List : Form.Map; width = 2 << (tag & 1); }
            else throw new FormatException();
            Body = start + 1 + width;
            if (width > 0)
                Count = (int)Math.Min(BigEndian(bytes, start + 1, width), int.MaxValue / 4);
        }

        /// <summary>Whether the bytes hold exactly one map with a type. Nothing else here checks bounds.</summary>
        public static bool IsMessage(byte[] bytes, int start, int end)
        {
            try
            {
                return Skip(bytes, start, end) == end && new Node(bytes, start)["type"].Form == Form.Text;
            }
            catch (Exception error) when (error is FormatException || error is IndexOutOfRangeException)
            {
                return false;
            }
        }

        public static ulong BigEndian(byte[] bytes, int start, int width)
        {
            ulong value = 0;
            for (int i = 0; i < width; i++)
                value = value << 8 | bytes[start + i];
            return value;
        }

        static int Skip(byte[] bytes, int at, int limit)
        {
            for (long left = 1; left > 0; left--)
            {
                if (at >= limit)
                    throw new FormatException();
                var node = new Node(bytes, at);
                at = node.Body;
                if (node.Form == Form.List || node.Form == Form.Map)
                    left += node.Form == Form.Map ? 2L * node.Count : node.Count;
                else
                    at += node.Count;
            }
            return at;
        }

        public int End => Skip(Bytes, Start, Bytes.Length);

        /// <summary>A map's value, or nil.</summary>
        public Node this[string key]
        {
            get
            {
                for (int i = 0, at = Body; Form == Form.Map && i < Count; i++)
                {
                    var name = new Node(Bytes, at);
                    var value = new Node(Bytes, name.End);
                    if (name.Is(key))
                        return value;
                    at = value.End;
                }
                return default(Node);
            }
        }

        /// <summary>Compares with ASCII text.</summary>
        public bool Is(string text)
        {
            if (Form != Form.Text || Count != text.Length)
                return false;
            for (int i = 0; i < Count; i++)
                if (Bytes[Body + i] != text[i])
                    return false;
            return true;
        }

        public string Text => Form == Form.Text ? Encoding.UTF8.GetString(Bytes, Body, Count) : null;

        public long Int
        {
            get
            {
                if (Form != Form.Int)
                    return Form == Form.Float ? (long)Number : Form == Form.Bool ? Bytes[Start] & 1 : 0;
                if (Count == 0)
                    return (sbyte)Bytes[Start];
                long value = (long)BigEndian(Bytes, Body, Count);
                int spare = 64 - 8 * Count;
                return Bytes[Start] >= 0xd0 ? value << spare >> spare : value;
            }
        }

        public double Number
        {
            get
            {
                if (Form != Form.Float)
                    return Int;
                ulong bits = BigEndian(Bytes, Body, Count);
                if (Count == 4)
                    return new FloatBits { Bits = (uint)bits }.Value;
                return BitConverter.Int64BitsToDouble((long)bits);
            }
        }

        /// <summary>Copies a column of four-byte numbers, into a longer array if need be.</summary>
        public void CopyTo<T>(ref T[] column) where T : struct
        {
            if (column.Length < Count / 4)
                column = new T[Count / 2];
            if (Form == Form.Bin)
                Buffer.BlockCopy(Bytes, Body, column, 0, Count / 4 * 4);
        }

        /// <summary>The value as text, long, double, bool, byte[], List or Map.</summary>
        public object ToObject()
        {
            switch (Form)
            {
                case Form.Nil: return null;
                case Form.Bool: return Int != 0;
                case Form.Int: return Int;
                case Form.Float: return Number;
                case Form.Text: return Text;
                case Form.Bin:
                    var copy = new byte[Count];
                    Buffer.BlockCopy(Bytes, Body, copy, 0, Count);
                    return copy;
            }
            var items = new List<object>();
            for (int at = Body; items.Count < (Form == Form.Map ? 2 * Count : Count); at = new Node(Bytes, at).End)
                items.Add(new Node(Bytes, at).ToObject());
            if (Form == Form.List)
                return items;
            var map = new Map();
            for (int i = 0; i < items.Count; i += 2)
                map[Convert.ToString(items[i])] = items[i + 1];
            return map;
        }
    }
}
