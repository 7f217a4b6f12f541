using System.Collections.Generic;
using UnityEngine;

namespace Understudy.Unity
{
    /// <summary>Tells the bots that this object exists: the human player, a weapon, a door, a piece of loot.</summary>
    [DisallowMultipleComponent, AddComponentMenu("Understudy/Entity")]
    public class UnderstudyEntity : MonoBehaviour
    {
        internal static readonly List<UnderstudyEntity> Enabled = new List<UnderstudyEntity>();
        static uint lastId;

        public string kind = "player";
        [Tooltip("Players with the same team are allies. Team 0 has no allies.")]
        public uint team;
        [Tooltip("From the object's pivot to the middle of its body, such as (0, 1, 0) for a pivot at the feet.")]
        public Vector3 centre;
        public float radius;
        [Tooltip("Whole widths, for doors and obstacles.")]
        public Vector3 size;
        [Tooltip("What the entity faces with: its right in 2D, its forward in 3D. By default, the object itself.")]
        public Transform facing;
        [Tooltip("Whoever is carrying this item.")]
        public UnderstudyEntity holder;

        /// <summary>Such as "health", from 0 to 1.</summary>
        public readonly Dictionary<string, float> Stats = new Dictionary<string, float>();

        uint id;

        public uint Id => id != 0 ? id : id = ++lastId;
        public Vector3 Position => transform.TransformPoint(centre);

        protected virtual void OnEnable() => Enabled.Add(this);

        protected virtual void OnDisable() => Enabled.Remove(this);

        internal static Vec ToVec(Vector3 vector) => new Vec(vector.x, vector.y, vector.z);

        internal virtual void Report(UnderstudyConnection connection)
        {
            Transform facer = facing != null ? facing : transform;
            connection.Client.Add(new Entity
            {
                Id = Id, Kind = kind, Team = team, Pos = ToVec(Position), Radius = radius, Size = ToVec(size),
                Facing = ToVec(connection.is2D ? facer.right : facer.forward),
                Holder = holder != null ? holder.Id : (uint?)null,
            });
            foreach (KeyValuePair<string, float> stat in Stats)
                connection.Client.AddStat(stat.Key, stat.Value);
        }
    }
}
