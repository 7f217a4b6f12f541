// The declarations that Runtime/Unity uses, after Unity's scripting reference. They let it be compiled where Unity is
// not installed, which catches slips of syntax and type. They do nothing, so they prove nothing about behaviour.
using System;

#pragma warning disable 626, 824

namespace UnityEngine
{
    public struct Vector2
    {
        public float x, y;
        public extern Vector2(float x, float y);
        public static extern Vector2 zero { get; }
        public static extern implicit operator Vector3(Vector2 v);
    }

    public struct Vector3
    {
        public float x, y, z;
        public extern Vector3(float x, float y, float z);
        public static extern Vector3 zero { get; }
        public extern Vector3 normalized { get; }
        public static extern Vector3 operator +(Vector3 a, Vector3 b);
        public static extern Vector3 operator -(Vector3 a, Vector3 b);
        public static extern Vector3 operator *(Vector3 a, float d);
    }

    public struct Vector3Int
    {
        public int x, y;
        public extern Vector3Int(int x, int y, int z);
        public static extern Vector3Int Min(Vector3Int a, Vector3Int b);
        public static extern Vector3Int Max(Vector3Int a, Vector3Int b);
        public static extern Vector3Int operator +(Vector3Int a, Vector3Int b);
    }

    public struct Rect { public float x, y, width, height; }
    public struct Bounds { public Vector3 center, size; }
    public struct BoundsInt { public Vector3Int min, max; }
    public struct Matrix4x4 { public extern Vector3 MultiplyPoint3x4(Vector3 point); }
    public struct LayerMask { public int value; public static extern implicit operator LayerMask(int value); }

    public class AddComponentMenu : Attribute { public extern AddComponentMenu(string name); }
    public class DefaultExecutionOrder : Attribute { public extern DefaultExecutionOrder(int order); }
    public class DisallowMultipleComponent : Attribute { }
    public class RangeAttribute : Attribute { public extern RangeAttribute(float min, float max); }
    public class RequireComponent : Attribute { public extern RequireComponent(Type type); }
    public class TooltipAttribute : Attribute { public extern TooltipAttribute(string tooltip); }

    public class Object { public string name; }
    public class TextAsset : Object { public string text; }
    public class Mesh : Object { public bool isReadable; public int[] triangles; public Vector3[] vertices; }
    public static class Time { public static float fixedDeltaTime; }

    public static class Debug
    {
        public static extern void LogException(Exception exception, Object context);
        public static extern void LogWarning(object message, Object context);
    }

    public class GameObject : Object
    {
        public int layer;
        public SceneManagement.Scene scene;
        public extern T[] GetComponentsInChildren<T>();
    }

    public class Component : Object
    {
        public GameObject gameObject;
        public Transform transform;
        public extern T GetComponent<T>();
        public extern T[] GetComponents<T>();
        public extern T GetComponentInParent<T>();
    }

    public class Transform : Component
    {
        public Vector3 position, right, forward;
        public extern Vector3 TransformPoint(Vector3 point);
    }

    public class Behaviour : Component { public bool enabled; }
    public class MonoBehaviour : Behaviour { }

    public class Rigidbody : Component { }
    public class Collider : Component { public bool enabled, isTrigger; public Bounds bounds; public Rigidbody attachedRigidbody; }
    public class BoxCollider : Collider { public Vector3 center, size; }
    public class CapsuleCollider : Collider { }
    public class CharacterController : Collider { public extern bool SimpleMove(Vector3 speed); }
    public class MeshCollider : Collider { public Mesh sharedMesh; }
    public class SphereCollider : Collider { }

    public enum PhysicsShapeType2D { Circle, Capsule, Polygon, Edges }
    public enum RigidbodyType2D { Dynamic, Kinematic, Static }
    public struct PhysicsShape2D { public PhysicsShapeType2D shapeType; public float radius; public int vertexCount; }
    public class PlatformEffector2D : Behaviour { public bool useOneWay; }
    public class Rigidbody2D : Component { public RigidbodyType2D bodyType; }

    public class PhysicsShapeGroup2D
    {
        public Matrix4x4 localToWorldMatrix;
        public extern PhysicsShape2D GetShape(int shapeIndex);
        public extern Vector2 GetShapeVertex(int shapeIndex, int vertexIndex);
    }

    public class Collider2D : Behaviour
    {
        public bool isTrigger, usedByEffector;
        public Rigidbody2D attachedRigidbody;
        public extern int GetShapes(PhysicsShapeGroup2D physicsShapeGroup);
    }

    namespace SceneManagement
    {
        public struct Scene { public extern GameObject[] GetRootGameObjects(); }
    }

    namespace AI
    {
        public struct NavMeshTriangulation { public Vector3[] vertices; public int[] indices; }
        public static class NavMesh { public static extern NavMeshTriangulation CalculateTriangulation(); }
    }

    namespace Tilemaps
    {
        public class Tilemap : Behaviour
        {
            public BoundsInt cellBounds;
            public extern Vector3 CellToWorld(Vector3Int cell);
            public extern bool HasTile(Vector3Int position);
        }
    }
}
