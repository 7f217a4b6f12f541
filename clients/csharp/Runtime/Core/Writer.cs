// Writes framed MessagePack into one buffer that grows and is reused.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Understudy
{
    [StructLayout(LayoutKind.Explicit)]
    struct FloatBits
    {
        [FieldOffset(0)] public float Value;
        [FieldOffset(0)] public uint Bits;
    }

    sealed class Writer
    {
        public byte[] Bytes = new byte[256];
        public int Size;
        int frameStart;

        public static byte[] Frame(Map message)
        {
            var writer = new Writer();
            writer.BeginFrame();
            writer.Value(message);
            writer.EndFrame();
            Array.Resize(ref writer.Bytes, writer.Size);
            return writer.Bytes;
        }

        public void BeginFrame()
        {
            frameStart = Size;
            BigEndian(0, 4);
        }

        public void EndFrame()
        {
            int end = Size;
            Size = frameStart;
            BigEndian((ulong)(end - frameStart - 4), 4);
            Size = end;
        }

        public void Map(int count) => Header(count, 0x80, 16, 0xde);

        public void List(int count) => Header(count, 0x90, 16, 0xdc);

        public void Nil() => BigEndian(0xc0, 1);

        public void Bool(bool value) => BigEndian(value ? 0xc3u : 0xc2u, 1);

        public void Float(float value) => Tagged(0xca, new FloatBits { Value = value }.Bits, 4);

        public void Int(long value)
        {
            if (value >= -32 && value < 128)
                BigEndian((ulong)value, 1);
            else if (value >= 0 && value <= uint.MaxValue)
                Tagged(0xce, (ulong)value, 4);
            else
                Tagged(0xd3, (ulong)value, 8);
        }

        public Writer Text(string text)
        {
            int size = Encoding.UTF8.GetByteCount(text);
            Header(size, 0xa0, 32, 0xda);
            Reserve(size);
            Size += Encoding.UTF8.GetBytes(text, 0, text.Length, Bytes, Size);
            return this;
        }

        public void Vector(Vec vector, int dims)
        {
            List(dims);
            Float(vector.X);
            Float(vector.Y);
            if (dims == 3)
                Float(vector.Z);
        }

        /// <summary>The first values of a float[] or uint[], as a column. .NET games run little-endian.</summary>
        public void Column(Array values, int count)
        {
            Header(count * 4, 0, 0, 0xc5);
            Raw(values, 0, count * 4);
        }

        public void Raw(Array source, int byteOffset, int byteCount)
        {
            Reserve(byteCount);
            Buffer.BlockCopy(source, byteOffset, Bytes, Size, byteCount);
            Size += byteCount;
        }

        public void Discard(int byteCount)
        {
            Size -= byteCount;
            Buffer.BlockCopy(Bytes, byteCount, Bytes, 0, Size);
        }

        public void Reserve(int more)
        {
            if (Size + more > Bytes.Length)
                Array.Resize(ref Bytes, Math.Max(Size + more, Bytes.Length * 2));
        }

        /// <summary>For set-up messages, where garbage does not matter.</summary>
        public void Value(object value)
        {
            if (value == null)
                Nil();
            else if (value is string text)
                Text(text);
            else if (value is bool flag)
                Bool(flag);
            else if (value is float single)
                Float(single);
            else if (value is double || value is decimal)
                Tagged(0xcb, (ulong)BitConverter.DoubleToInt64Bits(Convert.ToDouble(value)), 8);
            else if (value is IConvertible)
                Int(Convert.ToInt64(value));
            else if (value is byte[] bytes)
            {
                Header(bytes.Length, 0, 0, 0xc5);
                Raw(bytes, 0, bytes.Length);
            }
            else if (value is IDictionary map)
            {
                Map(map.Count);
                foreach (DictionaryEntry entry in map)
                    Text((string)entry.Key).Value(entry.Value);
            }
            else if (value is IEnumerable sequence)
            {
                var items = new List<object>();
                foreach (object item in sequence)
                    items.Add(item);
                List(items.Count);
                items.ForEach(Value);
            }
            else
                throw new ArgumentException($"{value} cannot be sent; use text, numbers, arrays and maps");
        }

        void Header(int count, int smallTag, int smallLimit, byte tag16)
        {
            if (count < smallLimit)
                BigEndian((ulong)(smallTag | count), 1);
            else if (count < 0x10000)
                Tagged(tag16, (ulong)count, 2);
            else
                Tagged((byte)(tag16 + 1), (ulong)count, 4);
        }

        void Tagged(byte tag, ulong value, int width)
        {
            BigEndian(tag, 1);
            BigEndian(value, width);
        }

        void BigEndian(ulong value, int width)
        {
            Reserve(width);
            for (int shift = 8 * (width - 1); shift >= 0; shift -= 8)
                Bytes[Size++] = (byte)(value >> shift);
        }
    }
}
