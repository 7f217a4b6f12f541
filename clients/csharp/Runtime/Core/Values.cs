// The plain values that a game hands to the client. Their meanings are those of protocol/SPEC.md.
using System;
using System.Collections.Generic;

namespace Understudy
{
    /// <summary>A place or a direction, in the game's own units and axes. A 2D game leaves Z alone.</summary>
    public struct Vec
    {
        public float X, Y, Z;

        public Vec(float x, float y, float z = 0)
        {
            X = x;
            Y = y;
            Z = z;
        }

        public override string ToString() => $"({X}, {Y}, {Z})";
    }

    /// <summary>Something that exists in the game this tick. Id, Kind and Pos are needed.</summary>
    public struct Entity
    {
        public uint Id;
        public string Kind;
        public Vec Pos;
        public Vec? Vel, Facing;
        public uint Team;
        public float Radius;
        public Vec Size;
        public uint? Holder;
    }

    /// <summary>A free-form part of a message. Values are text, numbers, booleans, lists and other maps.</summary>
    public sealed class Map : Dictionary<string, object>
    {
        internal Map With(IDictionary<string, object> more)
        {
            if (more != null)
                foreach (var pair in more)
                    this[pair.Key] = pair.Value;
            return this;
        }
    }

    public sealed class World
    {
        /// <summary>From <see cref="Levels"/>, or any map of the protocol's level keys. Open space if null.</summary>
        public Map Level;
        public string[] Buttons = { };
        /// <summary>False waits for each answer, so that a run repeats exactly.</summary>
        public bool Realtime;
        public long Seed;
        public float TickRate = 60;
        public int Dims = 2;
        /// <summary>The game's own kinds. Those that the shipped brains know need no listing.</summary>
        public string[] Kinds = { };
        public Map KindMap;
        /// <summary>Any other keys, such as "up", "handed" and "anchor".</summary>
        public Map Extra;
    }

    public enum Moves { Stick, Thrust, Platformer, FirstPerson }

    /// <summary>Radius and Speed are needed. The server estimates what is left at zero.</summary>
    [Serializable]
    public sealed class Body
    {
        public Moves Moves;
        public float Radius, Speed, Accel, TurnRate, Height;
        public bool Digital;
        public float WeaponRange, ShotSpeed, Cooldown;
        public float Gravity, JumpHeight;
        /// <summary>Any other keys, such as "step" and "air_jumps".</summary>
        [NonSerialized] public Map Extra;

        static readonly string[] MovesNames = { "stick", "thrust", "platformer", "first_person" };

        static object Given(float value) => value == 0 ? null : (object)value;

        internal Map ToMap()
        {
            var weapon = new Map
            {
                ["range"] = Given(WeaponRange), ["shot_speed"] = Given(ShotSpeed), ["cooldown"] = Given(Cooldown),
            };
            return new Map
            {
                ["moves"] = MovesNames[(int)Moves], ["radius"] = Radius, ["speed"] = Speed,
                ["accel"] = Given(Accel), ["turn_rate"] = Given(TurnRate), ["height"] = Given(Height),
                ["digital"] = Digital ? (object)true : null,
                ["weapon"] = WeaponRange != 0 || ShotSpeed != 0 || Cooldown != 0 ? weapon : null,
                ["gravity"] = Given(Gravity), ["jump_height"] = Given(JumpHeight),
            }.With(Extra);
        }
    }

    public sealed class Options
    {
        /// <summary>HOST:PORT. By default UNDERSTUDY_ADDR, or else 127.0.0.1:7411.</summary>
        public string Address;
        /// <summary>By default UNDERSTUDY_TOKEN.</summary>
        public string Token;
        /// <summary>The name of a match that several connections share.</summary>
        public string Match;
        /// <summary>Seconds that a silent server gets.</summary>
        public double Timeout = 10;
        /// <summary>Seconds of game time after which controls lapse to neutral.</summary>
        public double StaleAfter = 0.5;
        public Action<string> OnWarning = text => Console.Error.WriteLine("Understudy: " + text);
    }

    /// <summary>What the server refused.</summary>
    public sealed class UnderstudyException : Exception
    {
        /// <summary>The server's error code, or "unreachable" when a lockstep game found no server in time.</summary>
        public string Code { get; }

        public UnderstudyException(string code, string message) : base(message) => Code = code;
    }

    /// <summary>The usual forms of <see cref="World.Level"/>.</summary>
    public static class Levels
    {
        /// <summary>Rows such as "#..#", where '#' is solid.</summary>
        public static Map Grid(string[] rows, float cellSize = 1, float originX = 0, float originY = 0)
        {
            var grid = new Map { ["rows"] = rows, ["cell_size"] = cellSize, ["origin"] = new[] { originX, originY } };
            return new Map { ["grid"] = grid };
        }

        /// <summary>Triangles for the server to bake: x, y, z for each vertex, and three indices each.</summary>
        public static Map Mesh(IEnumerable<float> vertices, IEnumerable<int> triangles) =>
            new Map { ["mesh"] = new Map { ["vertices"] = vertices, ["triangles"] = triangles } };

        /// <summary>The convex polygons that an engine baked.</summary>
        public static Map NavMesh(IEnumerable<float> vertices, IEnumerable<int[]> polygons) =>
            new Map { ["navmesh"] = new Map { ["vertices"] = vertices, ["polygons"] = polygons } };
    }
}
