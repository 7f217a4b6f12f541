// Puts the C# client under the orders of clients/tests, whose probe.py describes the commands.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Understudy;

static class Probe
{
    static Client client;
    static World world;

    static void Main()
    {
        for (string line; (line = Console.ReadLine()) != null;)
        {
            byte[] reply = Writer.Frame(Run(Decode(Convert.FromBase64String(line))) ?? new Map());
            Console.WriteLine("@" + Convert.ToBase64String(reply, 4, reply.Length - 4));
        }
    }

    static Map Decode(byte[] bytes) => (Map)new Node(bytes, 0).ToObject();

    static object At(this Map map, string key) => map != null && map.TryGetValue(key, out object value) ? value : null;

    static Map Part(this Map map, string key) => map.At(key) as Map;

    static string Text(this Map map, string key) => (string)map.At(key);

    static float? Float(this Map map, string key) => map.At(key) == null ? (float?)null : Convert.ToSingle(map[key]);

    static uint? Id(this Map map, string key) => map.At(key) == null ? (uint?)null : Convert.ToUInt32(map[key]);

    static T[] List<T>(this Map map, string key) => ((List<object>)map.At(key))?.Cast<T>().ToArray() ?? new T[0];

    static Vec? Vector(this Map map, string key)
    {
        float[] parts = map.List<object>(key).Select(Convert.ToSingle).ToArray();
        return parts.Length == 0 ? (Vec?)null : new Vec(parts[0], parts[1], parts.ElementAtOrDefault(2));
    }

    static float[] Parts(Vec vector, int dims) => new[] { vector.X, vector.Y, vector.Z }.Take(dims).ToArray();

    static Map Run(Map command)
    {
        switch (command.Text("do"))
        {
            case "open":
                Map given = command.Part("options");
                client?.Dispose();
                client = new Client(world = WorldOf(command.Part("world")), new Options
                {
                    Address = given.Text("address"), Token = given.Text("token"), OnWarning = null,
                    Timeout = given.Float("timeout") ?? 10, StaleAfter = given.Float("stale_after") ?? 0.5,
                });
                break;
            case "recode":
                return new Map { ["bytes"] = Writer.Frame(Decode((byte[])command["bytes"])).Skip(4).ToArray() };
            case "world":
                client.SetWorld(world = WorldOf(command.Part("world")));
                break;
            case "brains":
                client.LoadBrains(command.Part("files"));
                break;
            case "spawn":
                Map bot = command.Part("bot");
                var body = new Body { Extra = bot.Part("body") };
                client.Spawn(bot.Id("id").Value, bot.Text("brain"), body, bot.Float("skill") ?? 0.6f, bot.Part("params"));
                break;
            case "despawn":
                client.Despawn(client.Bots.First(each => each.Id == command.Id("id")));
                break;
            case "send":
                client.Send(EventOf(command.Part("event")));
                break;
            case "step":
                return Step(command.List<Map>("entities"));
            case "bench":
                return Bench(command.List<Map>("entities"), (int)command.Id("frames"), command.Float("pause").Value);
        }
        return null;
    }

    static World WorldOf(Map given) => new World
    {
        Level = given.Part("level"), Buttons = given.List<string>("buttons"), Kinds = given.List<string>("kinds"),
        Realtime = given.Text("mode") == "realtime", Seed = given.Id("seed") ?? 0, Dims = (int)(given.Id("dims") ?? 2),
        TickRate = given.Float("tick_rate") ?? 60, KindMap = given.Part("kind_map"), Extra = given,
    };

    static GameEvent EventOf(Map given) => new GameEvent
    {
        Type = given.Text("type"), Name = given.Text("name"), Message = given.Text("message"), Bot = given.Id("bot"),
        Source = given.Id("source"), Target = given.Id("target"), Pos = given.Vector("pos"), Ok = (bool?)given.At("ok"),
        Radius = given.Float("radius"), Value = given.Float("value"), Amount = given.Float("amount"),
        Ids = given.ContainsKey("ids") ? given.List<object>("ids").Select(Convert.ToUInt32).ToArray() : null,
    };

    static Entity EntityOf(Map row) => new Entity
    {
        Id = row.Id("id").Value, Kind = row.Text("kind"), Pos = row.Vector("pos").Value, Vel = row.Vector("vel"),
        Facing = row.Vector("facing"), Team = row.Id("team") ?? 0, Radius = row.Float("radius") ?? 0,
        Size = row.Vector("size") ?? default(Vec), Holder = row.Id("holder"),
    };

    static Map Step(Map[] rows)
    {
        foreach (Map row in rows)
        {
            client.Add(EntityOf(row));
            foreach (var stat in row.Part("stats") ?? new Map())
                client.AddStat(stat.Key, Convert.ToSingle(stat.Value));
        }
        var errors = new List<Map>();
        try
        {
            client.Step();
        }
        catch (UnderstudyException error)
        {
            errors.Add(new Map { ["code"] = error.Code, ["message"] = error.Message });
        }
        var bots = client.Bots.Select(bot => new Map
        {
            ["id"] = bot.Id, ["move"] = Parts(bot.Move, 2), ["aim"] = Parts(bot.Aim, world.Dims),
            ["down"] = world.Buttons.Where(bot.IsPressed), ["pressed"] = world.Buttons.Where(bot.JustPressed),
            ["released"] = world.Buttons.Where(bot.JustReleased),
            ["order"] = bot.Order.ToString().ToLowerInvariant(), ["state"] = bot.State,
            ["relative"] = Parts(bot.MoveRelative(new Vec(0, 2), new Vec(-1, 0)), 2),
            ["point"] = Parts(bot.AimPoint(default(Vec), 10), world.Dims),
        });
        var events = client.Events.Select(news => news.ToMap());
        return new Map { ["bots"] = bots, ["events"] = events, ["errors"] = errors, ["connected"] = client.Connected };
    }

    // Bots that arrive are sent back, so that the count of garbage covers orders and events too.
    static Map Bench(Map[] rows, int frames, float pause)
    {
        Entity[] entities = rows.Select(EntityOf).ToArray();
        Vec[] homes = entities.Select(entity => entity.Pos).ToArray();
        var seconds = new double[frames];
        var garbage = new long[frames];
        var events = new int[frames];
        for (int frame = 0; frame < frames; frame++)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            double start = Line.Now;
            foreach (Entity entity in entities)
            {
                client.Add(entity);
                client.AddStat("health", 1);
            }
            client.Step();
            seconds[frame] = Line.Now - start;
            for (int i = 0; i < entities.Length; i++)
            {
                Bot bot = client.Bots[i];
                entities[i].Pos.X += bot.Move.X;
                entities[i].Pos.Y += bot.Move.Y;
                if (bot.Order == Order.Arrived && !bot.IsPressed("fire"))
                    bot.GoTo(homes[(i + frame) % homes.Length]);
            }
            events[frame] = client.Events.Count;
            garbage[frame] = GC.GetAllocatedBytesForCurrentThread() - before;
            Thread.Sleep((int)(pause * 1000));
        }
        return new Map { ["seconds"] = seconds, ["garbage"] = garbage, ["events"] = events };
    }
}
