// A bot as the game meets it: a gamepad to read, and orders to give.
using System;
using System.Collections.Generic;

namespace Understudy
{
    public enum Order { None, Going, Arrived, Failed }

    /// <summary>Made by <see cref="Client.Spawn"/>. Its controls change only during a step.</summary>
    public sealed class Bot
    {
        public uint Id { get; }
        /// <summary>The left stick, in X and Y. In a 3D world with y up, Y is along the world's z.</summary>
        public Vec Move { get; internal set; }
        public Vec Aim { get; internal set; }
        /// <summary>The name of the brain's current state.</summary>
        public string State { get; internal set; } = "";
        /// <summary>How the last <see cref="GoTo"/> stands.</summary>
        public Order Order { get; internal set; }

        internal readonly byte[] SpawnFrame;
        internal readonly List<GameEvent> Standing = new List<GameEvent>(2);
        internal uint Held, Pressed, Released;
        readonly Client client;

        internal Bot(Client client, uint id, byte[] spawnFrame)
        {
            this.client = client;
            Id = id;
            SpawnFrame = spawnFrame;
        }

        /// <summary>True while the button is down, and for one step after a tap that fell between two steps.</summary>
        public bool IsPressed(string button) => ((Held | Pressed) & client.Bit(button)) != 0;

        public bool JustPressed(string button) => (Pressed & client.Bit(button)) != 0;

        public bool JustReleased(string button) => (Released & client.Bit(button)) != 0;

        /// <summary>The stick as a player would push it under a camera, whose axes are given as Move is.</summary>
        public Vec MoveRelative(Vec right, Vec forward) => new Vec(MoveAlong(right), MoveAlong(forward));

        /// <summary>Where a mouse would be: at a distance from the origin, along the aim.</summary>
        public Vec AimPoint(Vec origin, float distance) =>
            new Vec(origin.X + Aim.X * distance, origin.Y + Aim.Y * distance, origin.Z + Aim.Z * distance);

        /// <summary>Orders the bot to a place. <see cref="Order"/> tells how it goes.</summary>
        public void GoTo(Vec pos, float? radius = null) =>
            client.Send(new GameEvent { Type = "goto", Bot = Id, Pos = pos, Radius = radius });

        public void Stop() => client.Send(new GameEvent { Type = "stop", Bot = Id });

        public void SetSkill(float skill) => client.Send(new GameEvent { Type = "skill", Bot = Id, Value = skill });

        public void SetFlag(string name, float value) =>
            client.Send(new GameEvent { Type = "flag", Bot = Id, Name = name, Value = value });

        float MoveAlong(Vec axis)
        {
            float length = (float)Math.Sqrt(axis.X * axis.X + axis.Y * axis.Y);
            return length > 0 ? (Move.X * axis.X + Move.Y * axis.Y) / length : 0;
        }

        internal void Hold(uint buttons)
        {
            Pressed |= buttons & ~Held;
            Released |= Held & ~buttons;
            Held = buttons;
        }

        internal void LetGo()
        {
            Move = Aim = default(Vec);
            Hold(0);
        }
    }
}
