using System.Collections.Generic;
using UnityEngine;

namespace Understudy.Unity
{
    /// <summary>
    /// Sends the scene's static 3D colliders. Alone, the server bakes them; beside a NavMeshLevel, they give sight.
    /// </summary>
    [AddComponentMenu("Understudy/Collider Level")]
    public sealed class ColliderLevel : UnderstudyLevel
    {
        // Corner i of a box is at bit 0 along x, bit 1 along y and bit 2 along z. Faces are clockwise from outside.
        static readonly int[] BoxTriangles =
        {
            0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3,
        };

        public LayerMask layers = -1;

        public override Map Read()
        {
            var vertices = new List<float>();
            var triangles = new List<int>();
            foreach (GameObject root in gameObject.scene.GetRootGameObjects())
                foreach (Collider wall in root.GetComponentsInChildren<Collider>())
                {
                    bool moves = wall.attachedRigidbody != null || wall is CharacterController;
                    if (wall.enabled && !moves && !wall.isTrigger && IsOnLayersAndNoEntity(wall, layers))
                        Add(wall, vertices, triangles);
                }
            return Levels.Mesh(vertices, triangles);
        }

        static void Add(Collider wall, List<float> vertices, List<int> triangles)
        {
            int first = vertices.Count / 3;
            int[] indices = BoxTriangles;
            if (wall is MeshCollider shaped && shaped.sharedMesh != null && shaped.sharedMesh.isReadable)
            {
                indices = shaped.sharedMesh.triangles;
                foreach (Vector3 point in shaped.sharedMesh.vertices)
                    Append(vertices, wall.transform.TransformPoint(point));
            }
            else if (wall is BoxCollider box)
                for (int i = 0; i < 8; i++)
                    Append(vertices, wall.transform.TransformPoint(Corner(box.center, box.size, i)));
            else if (wall is SphereCollider || wall is CapsuleCollider)
                for (int i = 0; i < 8; i++)
                    Append(vertices, Corner(wall.bounds.center, wall.bounds.size, i));
            else
            {
                Debug.LogWarning("Understudy: this collider is not sent. A mesh needs Read/Write enabled, and a " +
                                 "terrain needs a NavMesh Level.", wall);
                return;
            }
            foreach (int index in indices)
                triangles.Add(first + index);
        }

        static Vector3 Corner(Vector3 centre, Vector3 size, int i) =>
            centre + new Vector3(size.x * ((i & 1) - 0.5f), size.y * ((i >> 1 & 1) - 0.5f), size.z * ((i >> 2) - 0.5f));
    }
}
