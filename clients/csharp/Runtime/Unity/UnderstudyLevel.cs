using System.Collections.Generic;
using UnityEngine;

namespace Understudy.Unity
{
    /// <summary>Reads a part of the level. The connection joins what all those on its object give.</summary>
    [RequireComponent(typeof(UnderstudyConnection))]
    public abstract class UnderstudyLevel : MonoBehaviour
    {
        /// <summary>Keys of the protocol's level, in world coordinates.</summary>
        public abstract Map Read();

        protected static void Append(List<float> vertices, Vector3 point)
        {
            vertices.Add(point.x);
            vertices.Add(point.y);
            vertices.Add(point.z);
        }

        /// <summary>An entity is sent every tick instead.</summary>
        protected static bool IsOnLayersAndNoEntity(Component part, LayerMask layers) =>
            (layers.value & 1 << part.gameObject.layer) != 0 && part.GetComponentInParent<UnderstudyEntity>() == null;
    }
}
