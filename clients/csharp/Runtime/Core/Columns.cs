// This tick's entities, as the protocol's columns. The arrays grow and are reused.
using System;
using System.Collections.Generic;

namespace Understudy
{
    sealed class Columns
    {
        public static readonly string[] ShippedKinds =
        {
            "player", "weapon", "projectile", "poi", "loot", "key", "door",
            "switch", "exit", "target", "trinket", "base", "obstacle", "hazard",
        };

        static readonly Vec Absent = new Vec(float.NaN, float.NaN, float.NaN);

        sealed class Stat
        {
            public string Name;
            public float[] Values;
        }

        readonly Dictionary<string, uint> kinds = new Dictionary<string, uint>();
        readonly Dictionary<string, Stat> stats = new Dictionary<string, Stat>();
        readonly List<Stat> statsUsed = new List<Stat>();
        readonly int dims;
        uint[] id, kind, team, holder;
        float[] pos, vel, facing, size, radius;
        string lastKind; // a game mostly passes the very same string again, which saves hashing it
        uint lastKindNumber;
        int count, capacity;
        bool hasVel, hasFacing, hasExtent, hasTeam, hasHolder;

        public Columns(List<string> kindNames, int dims)
        {
            foreach (string name in kindNames)
                kinds[name] = (uint)kinds.Count;
            this.dims = dims;
            Grow();
        }

        public void Add(ref Entity entity)
        {
            if (lastKind == null || !ReferenceEquals(entity.Kind, lastKind))
            {
                if (!kinds.TryGetValue(entity.Kind ?? "", out uint number))
                    throw new ArgumentException($"entity {entity.Id}: Kind is \"{entity.Kind}\"; list it in World.Kinds");
                lastKind = entity.Kind;
                lastKindNumber = number;
            }
            if (count == capacity)
                Grow();
            id[count] = entity.Id;
            kind[count] = lastKindNumber;
            team[count] = entity.Team;
            holder[count] = entity.Holder ?? uint.MaxValue;
            radius[count] = entity.Radius;
            Put(pos, entity.Pos);
            Put(vel, entity.Vel ?? Absent);
            Put(facing, entity.Facing ?? Absent);
            Put(size, entity.Size);
            hasVel |= entity.Vel.HasValue;
            hasFacing |= entity.Facing.HasValue;
            hasExtent |= entity.Radius != 0 || entity.Size.X != 0 || entity.Size.Y != 0 || entity.Size.Z != 0;
            hasTeam |= entity.Team != 0;
            hasHolder |= entity.Holder.HasValue;
            count++;
        }

        public void AddStat(string name, float value)
        {
            if (count == 0)
                throw new InvalidOperationException("a stat belongs to the entity added last, and there is none");
            for (int i = 0; i < statsUsed.Count; i++)
                if (ReferenceEquals(statsUsed[i].Name, name))
                {
                    statsUsed[i].Values[count - 1] = value;
                    return;
                }
            if (!stats.TryGetValue(name, out Stat stat))
                stats[name] = stat = new Stat { Values = Widened(new float[0]) };
            if (!statsUsed.Contains(stat))
                statsUsed.Add(stat);
            stat.Name = name;
            stat.Values[count - 1] = value;
        }

        public void Write(Writer to)
        {
            to.Map(4 + (hasVel ? 1 : 0) + (hasFacing ? 1 : 0) + (hasExtent ? 2 : 0) + (hasTeam ? 1 : 0) +
                   (hasHolder ? 1 : 0));
            to.Text("id").Column(id, count);
            to.Text("kind").Column(kind, count);
            to.Text("pos").Column(pos, count * dims);
            if (hasVel)
                to.Text("vel").Column(vel, count * dims);
            if (hasFacing)
                to.Text("facing").Column(facing, count * dims);
            if (hasExtent)
            {
                to.Text("radius").Column(radius, count);
                to.Text("size").Column(size, count * dims);
            }
            if (hasTeam)
                to.Text("team").Column(team, count);
            if (hasHolder)
                to.Text("holder").Column(holder, count);
            to.Text("stats").Map(statsUsed.Count);
            foreach (Stat stat in statsUsed)
                to.Text(stat.Name).Column(stat.Values, count);
        }

        public void Clear()
        {
            foreach (Stat stat in statsUsed)
                Blank(stat.Values, 0, count);
            statsUsed.Clear();
            count = 0;
            hasVel = hasFacing = hasExtent = hasTeam = hasHolder = false;
        }

        void Put(float[] column, Vec vector)
        {
            column[count * dims] = vector.X;
            column[count * dims + 1] = vector.Y;
            if (dims == 3)
                column[count * dims + 2] = vector.Z;
        }

        void Grow()
        {
            capacity = Math.Max(64, 2 * capacity);
            Array.Resize(ref id, capacity);
            Array.Resize(ref kind, capacity);
            Array.Resize(ref team, capacity);
            Array.Resize(ref holder, capacity);
            Array.Resize(ref radius, capacity);
            Array.Resize(ref pos, capacity * 3);
            Array.Resize(ref vel, capacity * 3);
            Array.Resize(ref facing, capacity * 3);
            Array.Resize(ref size, capacity * 3);
            foreach (Stat stat in stats.Values)
                stat.Values = Widened(stat.Values);
        }

        float[] Widened(float[] column)
        {
            int old = column.Length;
            Array.Resize(ref column, capacity);
            Blank(column, old, capacity);
            return column;
        }

        static void Blank(float[] column, int from, int to)
        {
            for (int i = from; i < to; i++)
                column[i] = float.NaN;
        }
    }
}
