using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.AI;

namespace Understudy.Unity
{
    /// <summary>Sends the baked NavMesh. Add a ColliderLevel beside it, so that walls block sight.</summary>
    [AddComponentMenu("Understudy/NavMesh Level")]
    public sealed class NavMeshLevel : UnderstudyLevel
    {
        public override Map Read()
        {
            NavMeshTriangulation baked = NavMesh.CalculateTriangulation();
            if (baked.indices.Length == 0)
                throw new InvalidOperationException("Understudy: the scene has no NavMesh; bake one first");
            var vertices = new List<float>();
            foreach (Vector3 point in baked.vertices)
                Append(vertices, point);
            var polygons = new List<int[]>();
            for (int i = 0; i < baked.indices.Length; i += 3)
                polygons.Add(new[] { baked.indices[i], baked.indices[i + 1], baked.indices[i + 2] });
            return Levels.NavMesh(vertices, polygons);
        }
    }
}
