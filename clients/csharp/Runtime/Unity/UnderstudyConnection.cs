using System;
using System.Collections.Generic;
using UnityEngine;

namespace Understudy.Unity
{
    /// <summary>The connection to a server. Put one in each level's scene, beside a component that reads the level.</summary>
    [DefaultExecutionOrder(-1000), AddComponentMenu("Understudy/Connection")]
    public sealed class UnderstudyConnection : MonoBehaviour
    {
        [Tooltip("HOST:PORT. Left empty, it is UNDERSTUDY_ADDR, or else 127.0.0.1:7411.")]
        public string address = "";
        [Tooltip("The game is played in x and y. Otherwise it is played in x and z, with y up.")]
        public bool is2D;
        public string[] buttons = { "fire", "dash", "use", "jump" };
        [Tooltip("Kinds of your own, beyond those that the shipped brains know.")]
        public string[] kinds = { };
        [Tooltip("Brains of your own, each known by its asset's name.")]
        public TextAsset[] brainFiles = { };
        [Tooltip("Wait for each answer, so that a run repeats exactly.")]
        public bool lockstep;
        public int seed;

        /// <summary>Null until the first FixedUpdate, by when the colliders of the level exist.</summary>
        public Client Client { get; private set; }
        public event Action<ServerEvent> EventReceived;

        void FixedUpdate()
        {
            if (Client == null)
                Connect();
            foreach (UnderstudyEntity entity in UnderstudyEntity.Enabled)
                entity.Report(this);
            try
            {
                Client.Step();
            }
            catch (UnderstudyException error)
            {
                Debug.LogException(error, this);
            }
            foreach (ServerEvent news in Client.Events)
                EventReceived?.Invoke(news);
        }

        void OnDestroy() => Client?.Dispose();

        /// <summary>Reads the level again after it has changed. The bots start afresh, without their orders.</summary>
        public void ReloadLevel() => Client?.SetWorld(DescribeWorld());

        void Connect()
        {
            enabled = false; // so that a mistake here is logged once, and not at every tick
            var options = new Options { Address = address, OnWarning = text => Debug.LogWarning(text, this) };
            Client = new Client(DescribeWorld(), options);
            var files = new Map();
            foreach (TextAsset file in brainFiles)
                files[file.name] = file.text;
            if (files.Count > 0)
                Client.LoadBrains(files);
            enabled = true;
        }

        World DescribeWorld()
        {
            var level = new Map();
            foreach (UnderstudyLevel source in GetComponents<UnderstudyLevel>())
                foreach (KeyValuePair<string, object> part in source.Read())
                    level[part.Key] = part.Value;
            return new World
            {
                Level = level.Count > 0 ? level : null, Buttons = buttons, Kinds = kinds, Realtime = !lockstep,
                Seed = seed, TickRate = 1 / Time.fixedDeltaTime, Dims = is2D ? 2 : 3,
                Extra = new Map { ["up"] = "y", ["handed"] = is2D ? null : "left" },
            };
        }
    }
}
