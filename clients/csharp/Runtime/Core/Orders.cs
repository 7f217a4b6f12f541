// The game's events on their way out, and the standing orders that a new connection must be told again.
using System.Collections.Generic;

namespace Understudy
{
    sealed class Orders
    {
        public bool MustResend;

        readonly List<GameEvent> waiting = new List<GameEvent>(64);
        readonly List<GameEvent> forAll = new List<GameEvent>();
        readonly List<Bot> bots;
        readonly Dictionary<uint, Bot> byId;

        public Orders(List<Bot> bots, Dictionary<uint, Bot> byId)
        {
            this.bots = bots;
            this.byId = byId;
        }

        public void Add(GameEvent order)
        {
            Bot bot = BotOf(order);
            List<GameEvent> standing = StandingFor(order);
            if (standing != null)
            {
                Drop(standing, order.Type, order.Name);
                standing.Add(order);
            }
            for (int i = 0; standing == forAll && i < bots.Count; i++)
                Drop(bots[i].Standing, order.Type, order.Name);
            if (bot != null && order.Type == "goto")
                bot.Order = Order.Going;
            else if (bot != null && order.Type == "stop")
                End(bot, Order.None);
            waiting.Add(order);
        }

        public void Write(Writer to, int dims, long tick)
        {
            if (MustResend)
            {
                waiting.RemoveAll(order => order.Stands || order.Type == "stop");
                waiting.AddRange(forAll);
                foreach (Bot bot in bots)
                    waiting.AddRange(bot.Standing);
                MustResend = false;
            }
            to.List(waiting.Count);
            foreach (GameEvent order in waiting)
            {
                order.Write(to, dims);
                List<GameEvent> standing = StandingFor(order);
                int at = standing == null ? -1 : Find(standing, order.Type, order.Name);
                if (at >= 0)
                {
                    GameEvent sent = standing[at];
                    sent.SentAt = tick;
                    standing[at] = sent;
                }
            }
            waiting.Clear();
        }

        public void DropWaiting() => waiting.Clear();

        public void Forget(Bot bot) => waiting.RemoveAll(order => order.Bot == bot.Id && order.Type != "check");

        /// <summary>Whether news from this tick is about the bot's present goal, and not an earlier one.</summary>
        public static bool WasInForce(Bot bot, long tick)
        {
            int at = Find(bot.Standing, "goto", null);
            return at >= 0 && bot.Standing[at].SentAt <= tick;
        }

        public static void End(Bot bot, Order outcome)
        {
            bot.Order = outcome;
            Drop(bot.Standing, "goto", null);
        }

        /// <summary>One of a refused snapshot's orders may be what was wrong, so none is sent again.</summary>
        public void DropRefused(long tick)
        {
            forAll.RemoveAll(order => order.SentAt == tick);
            foreach (Bot bot in bots)
            {
                bot.Standing.RemoveAll(order => order.SentAt == tick);
                if (bot.Order == Order.Going && Find(bot.Standing, "goto", null) < 0)
                    bot.Order = Order.Failed;
            }
        }

        Bot BotOf(GameEvent order) => order.Bot.HasValue && byId.TryGetValue(order.Bot.Value, out Bot bot) ? bot : null;

        List<GameEvent> StandingFor(GameEvent order) =>
            !order.Stands ? null : order.Bot.HasValue ? BotOf(order)?.Standing : forAll;

        static int Find(List<GameEvent> standing, string type, string name)
        {
            for (int i = 0; i < standing.Count; i++)
                if (standing[i].Type == type && standing[i].Name == name)
                    return i;
            return -1;
        }

        static void Drop(List<GameEvent> standing, string type, string name)
        {
            int at = Find(standing, type, name);
            if (at >= 0)
                standing.RemoveAt(at);
        }
    }
}
