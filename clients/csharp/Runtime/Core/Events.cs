// Events in both directions, as structs, so that a busy match makes no garbage either.
using System.Collections.Generic;

namespace Understudy
{
    /// <summary>One of the protocol's events from the game. What is null is left out.</summary>
    public struct GameEvent
    {
        public string Type, Name, Message;
        public uint? Bot, Source, Target;
        public Vec? Pos;
        public float? Radius, Value, Amount;
        public bool? Ok;
        /// <summary>Not copied: leave it unchanged while the event stands.</summary>
        public IReadOnlyList<uint> Ids;

        /// <summary>The tick that carried it, once one has.</summary>
        internal long? SentAt;

        internal bool Stands =>
            Type == "goto" || Type == "flag" || Type == "skill" || Type == "sees" || Type == "debug";

        internal void Write(Writer to, int dims)
        {
            int header = to.Size, count = 0;
            to.Map(0); // there are fewer than 16 keys, so the count fits this one byte
            if (Key(to, "type", Type != null, ref count)) to.Text(Type);
            if (Key(to, "name", Name != null, ref count)) to.Text(Name);
            if (Key(to, "message", Message != null, ref count)) to.Text(Message);
            if (Key(to, "bot", Bot.HasValue, ref count)) to.Int(Bot.Value);
            if (Key(to, "source", Source.HasValue, ref count)) to.Int(Source.Value);
            if (Key(to, "target", Target.HasValue, ref count)) to.Int(Target.Value);
            if (Key(to, "pos", Pos.HasValue, ref count)) to.Vector(Pos.Value, dims);
            if (Key(to, "radius", Radius.HasValue, ref count)) to.Float(Radius.Value);
            if (Key(to, "value", Value.HasValue, ref count)) to.Float(Value.Value);
            if (Key(to, "amount", Amount.HasValue, ref count)) to.Float(Amount.Value);
            if (Key(to, "ok", Ok.HasValue, ref count)) to.Bool(Ok.Value);
            if (Key(to, "ids", Ids != null, ref count))
            {
                to.List(Ids.Count);
                for (int i = 0; i < Ids.Count; i++)
                    to.Int(Ids[i]);
            }
            to.Bytes[header] |= (byte)count;
        }

        static bool Key(Writer to, string key, bool given, ref int count)
        {
            if (given)
            {
                to.Text(key);
                count++;
            }
            return given;
        }
    }

    /// <summary>One of the protocol's events from the server. It can be read until the next step.</summary>
    public struct ServerEvent
    {
        readonly Writer store;
        readonly int start;

        public string Type { get; }
        /// <summary>The bot that it is about, or null.</summary>
        public Bot Bot { get; }

        internal ServerEvent(string type, Bot bot, Writer store, int start)
        {
            Type = type;
            Bot = bot;
            this.store = store;
            this.start = start;
        }

        Node Node => new Node(store.Bytes, start);

        /// <summary>Such as "why", or null. It makes a string.</summary>
        public string GetText(string key) => Node[key].Text;

        public double GetNumber(string key) => Node[key].Number;

        public Vec GetVector(string key)
        {
            Node list = Node[key];
            if (list.Form != Form.List || list.Count < 2)
                return default(Vec);
            Node x = new Node(list.Bytes, list.Body), y = new Node(list.Bytes, x.End);
            double z = list.Count > 2 ? new Node(list.Bytes, y.End).Number : 0;
            return new Vec((float)x.Number, (float)y.Number, (float)z);
        }

        /// <summary>All of it, as a copy to keep.</summary>
        public Map ToMap() => (Map)Node.ToObject();
    }

    /// <summary>Gives the same string for the same name, so that only new names cost memory.</summary>
    sealed class Names
    {
        const int Most = 1024;
        readonly List<string> known = new List<string>();

        public string Of(Node text)
        {
            foreach (string name in known)
                if (text.Is(name))
                    return name;
            string made = text.Text ?? "";
            if (known.Count < Most && text.Is(made))
                known.Add(made);
            return made;
        }
    }
}
