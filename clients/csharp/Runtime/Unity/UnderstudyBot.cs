using UnityEngine;

namespace Understudy.Unity
{
    /// <summary>A gamepad that the server holds. Read it in FixedUpdate, where a player's input would be read.</summary>
    [AddComponentMenu("Understudy/Bot")]
    public sealed class UnderstudyBot : UnderstudyEntity
    {
        public string brain = "runner";
        [Range(0, 1)] public float skill = 0.6f;
        public Body body = new Body { Radius = 0.5f, Speed = 5 };

        /// <summary>The rest of the bot's calls. Null until the first FixedUpdate after it is enabled.</summary>
        public Bot Bot { get; private set; }

        Client client;
        Vector3? earlyGoal;

        /// <summary>The left stick. For a stick body in 3D, it is the world's x and z.</summary>
        public Vector2 Move => Bot == null ? Vector2.zero : new Vector2(Bot.Move.X, Bot.Move.Y);
        public Vector3 Aim => Bot == null ? Vector3.zero : new Vector3(Bot.Aim.X, Bot.Aim.Y, Bot.Aim.Z);

        public bool GetButton(string button) => Bot != null && Bot.IsPressed(button);

        public bool GetButtonDown(string button) => Bot != null && Bot.JustPressed(button);

        public bool GetButtonUp(string button) => Bot != null && Bot.JustReleased(button);

        /// <summary>The stick as a player would push it under a 3D camera.</summary>
        public Vector2 MoveRelativeTo(Transform view)
        {
            if (Bot == null)
                return Vector2.zero;
            Vector3 right = view.right; // which stays level however far a camera pitches
            Vec stick = Bot.MoveRelative(new Vec(right.x, right.z), new Vec(-right.z, right.x));
            return new Vector2(stick.X, stick.Y);
        }

        /// <summary>Where a mouse would be: at a distance from the bot, along its aim.</summary>
        public Vector3 AimPoint(float distance) => Position + Aim * distance;

        public void GoTo(Vector3 goal)
        {
            if (Bot == null)
                earlyGoal = goal;
            else
                Bot.GoTo(ToVec(goal));
        }

        protected override void OnDisable()
        {
            base.OnDisable();
            if (Bot != null)
                client.Despawn(Bot);
            Bot = null;
            client = null;
        }

        internal override void Report(UnderstudyConnection connection)
        {
            if (client != connection.Client)
            {
                client = connection.Client;
                Bot = client.Spawn(Id, brain, body, skill);
                if (earlyGoal.HasValue)
                    GoTo(earlyGoal.Value);
                earlyGoal = null;
            }
            base.Report(connection);
        }
    }
}
