using System.Collections.Generic;
using UnityEngine;

namespace Understudy.Unity
{
    /// <summary>Sends the scene's static 2D colliders, as the physics engine itself shapes them.</summary>
    [AddComponentMenu("Understudy/Collider 2D Level")]
    public sealed class Collider2DLevel : UnderstudyLevel
    {
        public LayerMask layers = -1;
        [Tooltip("Where bots may go. Left empty, it is as far as the colliders reach.")]
        public Rect bounds;

        public override Map Read()
        {
            var shapes = new List<Map>();
            var group = new PhysicsShapeGroup2D();
            foreach (GameObject root in gameObject.scene.GetRootGameObjects())
                foreach (Collider2D wall in root.GetComponentsInChildren<Collider2D>())
                {
                    bool moves = wall.attachedRigidbody != null && wall.attachedRigidbody.bodyType != RigidbodyType2D.Static;
                    if (moves || wall.isTrigger || !IsOnLayersAndNoEntity(wall, layers))
                        continue;
                    PlatformEffector2D effector = wall.usedByEffector ? wall.GetComponent<PlatformEffector2D>() : null;
                    for (int i = 0, count = wall.GetShapes(group); i < count; i++)
                        Add(shapes, group, i, effector != null && effector.useOneWay ? "one_way" : null);
                }
            float[] area = bounds.width > 0 ? new[] { bounds.x, bounds.y, bounds.width, bounds.height } : null;
            return new Map { ["shapes"] = shapes, ["bounds"] = area };
        }

        static void Add(List<Map> shapes, PhysicsShapeGroup2D group, int index, string material)
        {
            PhysicsShape2D shape = group.GetShape(index);
            var points = new List<Vector3>();
            for (int i = 0; i < shape.vertexCount; i++)
                points.Add(group.localToWorldMatrix.MultiplyPoint3x4(group.GetShapeVertex(index, i)));
            if (shape.shapeType == PhysicsShapeType2D.Circle || shape.shapeType == PhysicsShapeType2D.Capsule)
            {
                foreach (Vector3 end in points)
                    shapes.Add(new Map { ["circle"] = new[] { end.x, end.y, shape.radius }, ["is"] = material });
                if (points.Count < 2)
                    return;
                Vector3 along = (points[1] - points[0]).normalized * shape.radius, side = new Vector3(-along.y, along.x, 0);
                points = new List<Vector3> { points[0] + side, points[1] + side, points[1] - side, points[0] - side };
            }
            string form = shape.shapeType == PhysicsShapeType2D.Edges ? "segment" : "polygon";
            shapes.Add(new Map { [form] = points.ConvertAll(point => new[] { point.x, point.y }), ["is"] = material });
        }
    }
}
