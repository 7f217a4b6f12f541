// The connection as a game sees it: describe the world, spawn bots, and each tick add the entities and call Step.
// The client remembers the world, the brains, the bots and their standing orders, and tells them to each new
// connection. A settled tick allocates nothing.
using System;
using System.Collections.Generic;

namespace Understudy
{
    /// <summary>One game's connection. Use it from one thread.</summary>
    public sealed class Client : IDisposable
    {
        const int Protocol = 1;
        const double SetUpSeconds = 120; // preparing a large level takes far longer than a tick

        /// <summary>The number that the next snapshot will carry.</summary>
        public long Tick { get; private set; }
        /// <summary>True while a server has accepted the world.</summary>
        public bool Connected { get; private set; }
        /// <summary>True if Step waits for the server. A playtest turns it on.</summary>
        public bool Lockstep { get; private set; }
        public IReadOnlyList<Bot> Bots => bots;
        /// <summary>What the server said during the last step.</summary>
        public List<ServerEvent> Events { get; } = new List<ServerEvent>(64);

        readonly Options options;
        readonly string address;
        readonly Line line;
        readonly Orders orders;
        readonly List<Bot> bots = new List<Bot>();
        readonly Dictionary<uint, Bot> byId = new Dictionary<uint, Bot>();
        uint[] rowIds = { }, rowButtons = { };
        float[] rowMoves = { }, rowAims = { };
        readonly Map brains = new Map();
        readonly List<Map> unconfirmedBrains = new List<Map>();
        /// <summary>What to do with the reply to each set-up request that has none yet.</summary>
        readonly Queue<Action<UnderstudyException>> awaited = new Queue<Action<UnderstudyException>>();
        readonly Queue<UnderstudyException> errors = new Queue<UnderstudyException>();
        readonly Writer eventBytes = new Writer();
        readonly Names names = new Names();

        byte[] worldFrame;
        string[] buttons;
        Columns columns;
        int dims;
        float tickRate;
        UnderstudyException refusal;
        bool outageTold, disposed;
        long? applied;
        long asked = -1, answered = -1, freshAt = -1;

        public Client(World world, Options options = null)
        {
            this.options = options = options ?? new Options();
            address = Given(options.Address) ?? Variable("UNDERSTUDY_ADDR") ?? "127.0.0.1:7411";
            var hello = new Map
            {
                ["type"] = "hello", ["protocol"] = Protocol, ["match"] = Given(options.Match),
                ["token"] = Given(options.Token) ?? Variable("UNDERSTUDY_TOKEN"),
            };
            line = new Line(address, Writer.Frame(hello), options.Timeout)
            {
                Welcomed = StartAfresh, Heard = Handle, Refused = error => Refuse(ErrorOf(error)), Down = NoteOutage,
            };
            orders = new Orders(bots, byId);
            SetWorld(world);
        }

        /// <summary>Changes the level. The bots start afresh in it, without their GoTo orders.</summary>
        public void SetWorld(World world)
        {
            var kinds = new List<string>();
            foreach (var source in new IEnumerable<string>[] { world.Kinds, world.KindMap?.Keys, Columns.ShippedKinds })
                foreach (string kind in source ?? new string[0])
                    if (!kinds.Contains(kind))
                        kinds.Add(kind);
            string seed = Variable("UNDERSTUDY_SEED");
            string mode = Variable("UNDERSTUDY_MODE") ?? (world.Realtime ? "realtime" : "lockstep");
            worldFrame = Writer.Frame(new Map().With(world.Extra).With(new Map
            {
                ["type"] = "world", ["seed"] = seed == null ? world.Seed : long.Parse(seed), ["mode"] = mode,
                ["tick_rate"] = world.TickRate, ["dims"] = world.Dims, ["buttons"] = world.Buttons,
                ["kinds"] = kinds, ["kind_map"] = world.KindMap, ["level"] = world.Level,
            }));
            Lockstep = mode != "realtime";
            buttons = (string[])world.Buttons.Clone();
            dims = world.Dims == 3 ? 3 : 2;
            tickRate = world.TickRate;
            columns = new Columns(kinds, dims);
            foreach (Bot bot in bots)
            {
                bot.LetGo();
                Orders.End(bot, Order.None);
            }
            SendWorld();
        }

        /// <summary>Adds or replaces brain files, given as names and YAML text.</summary>
        public void LoadBrains(Map files)
        {
            Map batch = new Map().With(files);
            unconfirmedBrains.Add(batch);
            if (Connected)
                SendBrains(batch);
        }

        /// <summary>Asks for a bot to drive an entity. If it is refused, a later Step throws the reason.</summary>
        public Bot Spawn(uint id, string brain, Body body, float skill = 0.6f, Map parameters = null, Map actions = null)
        {
            if (byId.ContainsKey(id))
                throw new ArgumentException($"there is a bot {id} already");
            var spawn = new Map
            {
                ["id"] = id, ["brain"] = brain, ["body"] = body.ToMap(), ["skill"] = skill,
                ["params"] = parameters, ["actions"] = actions,
            };
            var bot = new Bot(this, id, Writer.Frame(new Map { ["type"] = "spawn", ["bots"] = new[] { spawn } }));
            bots.Add(bot);
            byId[id] = bot;
            if (Connected)
                SendSpawn(bot);
            return bot;
        }

        public void Despawn(Bot bot)
        {
            if (Forget(bot) && Connected)
                Request(Writer.Frame(new Map { ["type"] = "despawn", ["ids"] = new[] { bot.Id } }), error => { });
        }

        /// <summary>Adds an entity to the next snapshot. Add everything that exists, each tick.</summary>
        public void Add(Entity entity) => columns.Add(ref entity);

        /// <summary>Gives a stat to the entity that was added last.</summary>
        public void AddStat(string name, float value) => columns.AddStat(name, value);

        /// <summary>Adds an event, such as "noise" or "damage", to the next snapshot.</summary>
        public void Send(GameEvent gameEvent) => orders.Add(gameEvent);

        /// <summary>
        /// Sends the snapshot, and updates every bot's controls and Events. In lockstep mode it waits for the answer;
        /// in realtime mode it never waits.
        /// </summary>
        /// <param name="dt">Seconds since the last step, for a game with no fixed tick.</param>
        /// <exception cref="UnderstudyException">The server refused something. The step is still done.</exception>
        public void Step(float dt = 0)
        {
            if (disposed)
                throw new ObjectDisposedException(nameof(Client));
            Events.Clear();
            eventBytes.Size = 0;
            foreach (Bot bot in bots)
                bot.Pressed = bot.Released = 0;
            if (Lockstep)
                Exchange(dt);
            else
            {
                long? used = applied; // these entities moved under the controls from before this step's news
                Pump();
                if (Connected && line.Link.Outbox.Size == 0)
                    SendSnapshot(dt, used);
            }
            columns.Clear();
            if (!Connected)
                orders.DropWaiting();
            if ((Tick - freshAt) * (dt > 0 ? dt : 1.0 / tickRate) > options.StaleAfter)
                foreach (Bot bot in bots)
                    bot.LetGo();
            Tick++;
            foreach (ServerEvent news in Events)
                if (news.Type == "warning")
                    options.OnWarning?.Invoke(news.GetText("message"));
            if (errors.Count > 0)
                throw errors.Dequeue();
        }

        public void Dispose()
        {
            line.Close();
            Connected = false;
            disposed = true;
        }

        internal uint Bit(string button)
        {
            for (int bit = 0; bit < buttons.Length; bit++)
                if (buttons[bit] == button)
                    return 1u << bit;
            throw new ArgumentException($"no button \"{button}\"; World.Buttons is [{string.Join(", ", buttons)}]");
        }

        static string Given(string text) => string.IsNullOrEmpty(text) ? null : text;

        static string Variable(string name) => Given(Environment.GetEnvironmentVariable(name));

        static UnderstudyException ErrorOf(Node error) =>
            new UnderstudyException(error["code"].Text, error["message"].Text);

        string OutageText => $"no Understudy server at {address} ({line.WhyDown}); is `understudy serve` running?";

        void Exchange(float dt)
        {
            double deadline = Line.Now + options.Timeout;
            Pump();
            while (answered != Tick)
            {
                if (refusal != null)
                {
                    if (!errors.Contains(refusal))
                        errors.Enqueue(refusal);
                    return;
                }
                if (Connected && asked != Tick)
                    SendSnapshot(dt, applied);
                line.Wait();
                Pump();
                if (line.Link == null && Line.Now > deadline)
                {
                    errors.Enqueue(new UnderstudyException("unreachable", OutageText));
                    return;
                }
            }
        }

        void Pump()
        {
            if (awaited.Count > 0)
                line.Pump(Math.Max(options.Timeout, SetUpSeconds));
            else
                line.Pump(answered < asked ? options.Timeout : double.PositiveInfinity);
        }

        void SendSnapshot(float dt, long? used)
        {
            Writer to = line.Link.Outbox;
            to.BeginFrame();
            to.Map(4 + (dt > 0 ? 1 : 0) + (used.HasValue ? 1 : 0));
            to.Text("type").Text("snapshot");
            to.Text("tick").Int(Tick);
            if (dt > 0)
                to.Text("dt").Float(dt);
            if (used.HasValue)
                to.Text("applied").Int(used.Value);
            columns.Write(to.Text("entities"));
            orders.Write(to.Text("events"), dims, Tick);
            to.EndFrame();
            line.Link.Flush();
            asked = Tick;
        }

        void Request(byte[] frame, Action<UnderstudyException> settle)
        {
            if (line.Link == null)
                return;
            line.Link.Send(frame);
            awaited.Enqueue(settle);
        }

        void StartAfresh()
        {
            asked = -1;
            awaited.Clear();
            SendWorld();
        }

        void SendWorld()
        {
            byte[] sent = worldFrame;
            Connected = false;
            refusal = null;
            applied = null;
            Request(sent, error =>
            {
                if (sent != worldFrame)
                    return;
                if (error?.Code == "server_full")
                    line.Link.Close(error.Message); // another server, or a later try, may have room
                else if (error != null)
                    Refuse(error);
                if (error != null)
                    return;
                outageTold = false;
                Connected = orders.MustResend = true;
                if (brains.Count > 0)
                    SendBrains(new Map().With(brains));
                unconfirmedBrains.ForEach(SendBrains);
                bots.ForEach(SendSpawn);
            });
        }

        void SendBrains(Map files) => Request(Writer.Frame(new Map { ["type"] = "brains", ["files"] = files }), error =>
        {
            unconfirmedBrains.Remove(files);
            if (error == null)
                brains.With(files);
            else
                errors.Enqueue(error);
        });

        void SendSpawn(Bot bot) => Request(bot.SpawnFrame, error =>
        {
            if (error == null)
                return;
            Forget(bot);
            errors.Enqueue(error);
        });

        void NoteOutage()
        {
            Connected = false;
            if (outageTold || refusal != null)
                return;
            outageTold = true;
            var warning = new Map { ["type"] = "warning", ["code"] = "disconnected", ["message"] = OutageText };
            TakeEvent(new Node(Writer.Frame(warning), 4), Tick);
        }

        /// <summary>Nothing can be played until the game or the server changes.</summary>
        void Refuse(UnderstudyException error)
        {
            if (refusal == null)
                errors.Enqueue(refusal = error);
        }

        void Handle(Node message)
        {
            Node type = message["type"], tick = message["tick"], events = message["events"];
            bool isError = type.Is("error");
            if (type.Is("controls"))
                TakeControls(tick.Int, message["bots"]);
            else if (isError && tick.Form != Form.Nil)
            {
                answered = tick.Int;
                orders.DropRefused(answered);
                errors.Enqueue(ErrorOf(message));
            }
            else if (isError || type.Is("ready") || type.Is("spawned") || type.Is("despawned") || type.Is("loaded"))
            {
                if (awaited.Count > 0)
                    awaited.Dequeue()(isError ? ErrorOf(message) : null);
            }
            for (int i = 0, at = events.Body; events.Form == Form.List && i < events.Count; i++)
            {
                var news = new Node(events.Bytes, at);
                TakeEvent(news, tick.Int);
                at = news.End;
            }
        }

        void TakeControls(long tick, Node controls)
        {
            applied = answered = freshAt = tick;
            Node id = controls["id"], move = controls["move"], aim = controls["aim"], held = controls["buttons"];
            id.CopyTo(ref rowIds);
            held.CopyTo(ref rowButtons);
            move.CopyTo(ref rowMoves);
            aim.CopyTo(ref rowAims);
            for (int row = 0, rows = Connected ? id.Count / 4 : 0; row < rows; row++)
            {
                // The rows are mostly in the order of spawning.
                Bot bot = row < bots.Count ? bots[row] : null;
                if ((bot == null || bot.Id != rowIds[row]) && !byId.TryGetValue(rowIds[row], out bot))
                    continue;
                int at = row * dims;
                bot.Move = new Vec(rowMoves[row * 2], rowMoves[row * 2 + 1]);
                bot.Aim = new Vec(rowAims[at], rowAims[at + 1], dims == 3 ? rowAims[at + 2] : 0);
                bot.Hold(rowButtons[row]);
            }
        }

        void TakeEvent(Node news, long tick)
        {
            string type = names.Of(news["type"]);
            Node id = news["bot"];
            Bot bot = id.Form != Form.Nil && byId.TryGetValue((uint)id.Int, out Bot found) ? found : null;
            if (bot != null && type == "state")
                bot.State = names.Of(news["to"]);
            else if (bot != null && (type == "arrived" || type == "failed"))
            {
                if (!Orders.WasInForce(bot, tick))
                    return;
                Orders.End(bot, type == "arrived" ? Order.Arrived : Order.Failed);
            }
            Events.Add(new ServerEvent(type, bot, eventBytes, eventBytes.Size));
            eventBytes.Raw(news.Bytes, news.Start, news.End - news.Start);
        }

        bool Forget(Bot bot)
        {
            if (!bots.Remove(bot))
                return false;
            byId.Remove(bot.Id);
            orders.Forget(bot);
            bot.LetGo();
            bot.Pressed = bot.Released = 0;
            return true;
        }
    }
}
