using System;
using UnityEngine;
using UnityEngine.Tilemaps;

namespace Understudy.Unity
{
    /// <summary>Sends rectangular, unrotated tilemaps that share one Grid. Any tile fills its whole cell.</summary>
    [AddComponentMenu("Understudy/Tilemap Level")]
    public sealed class TilemapLevel : UnderstudyLevel
    {
        public Tilemap walls;
        [Tooltip("Optional. The floor only widens the level: outside all the tilemaps is solid.")]
        public Tilemap floor, hazards, ladders, oneWayPlatforms;
        [Tooltip("Open cells to add above the highest tile, for jumps.")]
        public int headroom;

        public override Map Read()
        {
            if (walls == null)
                throw new InvalidOperationException("Understudy: set Walls on the Tilemap Level");
            Vector3Int low = walls.cellBounds.min, high = walls.cellBounds.max;
            foreach (Tilemap layer in new[] { floor, hazards, ladders, oneWayPlatforms })
            {
                if (layer == null)
                    continue;
                low = Vector3Int.Min(low, layer.cellBounds.min);
                high = Vector3Int.Max(high, layer.cellBounds.max);
            }
            var rows = new string[high.y - low.y + headroom];
            var row = new char[high.x - low.x];
            for (int y = 0; y < rows.Length; y++)
            {
                for (int x = 0; x < row.Length; x++)
                    row[x] = Symbol(new Vector3Int(low.x + x, low.y + y, 0));
                rows[y] = new string(row);
            }
            Vector3 origin = walls.CellToWorld(low), step = walls.CellToWorld(low + new Vector3Int(1, 1, 0)) - origin;
            var grid = new Map
            {
                ["rows"] = rows, ["cell_size"] = new[] { step.x, step.y }, ["origin"] = new[] { origin.x, origin.y },
            };
            return new Map { ["grid"] = grid };
        }

        static bool Has(Tilemap layer, Vector3Int cell) => layer != null && layer.HasTile(cell);

        char Symbol(Vector3Int cell)
        {
            if (Has(walls, cell))
                return '#';
            if (Has(hazards, cell))
                return '^';
            if (Has(ladders, cell))
                return Has(oneWayPlatforms, cell) ? '+' : 'H';
            return Has(oneWayPlatforms, cell) ? '-' : '.';
        }
    }
}
