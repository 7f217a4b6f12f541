// Keeps a welcomed connection to a server. A new connection is dialled beside the old one and takes over once it is
// welcomed, so a draining server keeps playing until its successor answers.
using System;
using System.Diagnostics;
using System.Threading;

namespace Understudy
{
    sealed class Line
    {
        const double RetrySeconds = 0.25;

        /// <summary>A new connection has taken over, and knows nothing yet.</summary>
        public Action Welcomed;
        public Action<Node> Heard;
        /// <summary>The first handshake was turned down.</summary>
        public Action<Node> Refused;
        /// <summary>There is no connection; called at every failed try.</summary>
        public Action Down;

        public Link Link;
        public string WhyDown = "no answer";

        readonly string host;
        readonly int port;
        readonly byte[] hello;
        readonly double timeout;
        Link next;
        double dialAt, dialledAt, silentSince = double.NaN;
        bool draining, welcomedOnce;

        public static double Now => Stopwatch.GetTimestamp() / (double)Stopwatch.Frequency;

        public Line(string address, byte[] hello, double timeout)
        {
            int colon = address.LastIndexOf(':');
            if (colon < 1 || !int.TryParse(address.Substring(colon + 1), out port) || port < 1 || port > 65535)
                throw new ArgumentException($"the address is \"{address}\"; expected HOST:PORT, such as 127.0.0.1:7411");
            host = address.Substring(0, colon).Trim(' ', '[', ']');
            this.hello = hello;
            this.timeout = timeout;
        }

        /// <param name="patience">Seconds that the server may stay silent: infinity if it owes nothing.</param>
        public void Pump(double patience)
        {
            if (Link != null)
            {
                bool heard = false;
                for (Link.Receive(); Link.Next(out Node message); heard = true)
                    Handle(Link, message);
                if (heard || double.IsInfinity(patience))
                    silentSince = double.NaN;
                else if (double.IsNaN(silentSince))
                    silentSince = Now;
                else if (Now - silentSince > patience)
                    Link.Close($"no answer for {patience} s");
                if (Link.Failure != null)
                {
                    WhyDown = Link.Failure;
                    Link = null;
                    Down();
                }
            }
            if (draining || Link == null)
                Dial();
            Link?.Flush();
        }

        public void Wait()
        {
            if ((Link ?? next) == null)
                Thread.Sleep(20);
            else
                (Link ?? next).Wait();
        }

        public void Close()
        {
            Link?.Close();
            next?.Close();
            Link = next = null;
        }

        void Dial()
        {
            if (next == null)
            {
                if (Now < dialAt)
                    return;
                next = new Link(host, port);
                next.Send(hello);
                dialledAt = Now;
            }
            Link dialled = next;
            dialled.Flush();
            for (dialled.Receive(); dialled.Next(out Node message);)
            {
                if (dialled == Link)
                    Handle(dialled, message);
                else if (message["type"].Is("welcome"))
                    TakeOver();
                else if (message["type"].Is("error"))
                {
                    HangUp(dialled, message);
                    if (!welcomedOnce)
                        Refused(message);
                }
            }
            if (dialled == Link)
                return;
            if (Now - dialledAt > timeout)
                dialled.Close($"no answer for {timeout} s");
            if (dialled.Failure == null)
                return;
            next = null;
            dialAt = Now + RetrySeconds;
            if (Link == null)
            {
                WhyDown = dialled.Failure;
                Down();
            }
        }

        void TakeOver()
        {
            Link?.Close();
            Link = next;
            next = null;
            dialAt = Now + RetrySeconds;
            silentSince = double.NaN;
            draining = false;
            welcomedOnce = true;
            Welcomed();
        }

        void Handle(Link from, Node message)
        {
            Node type = message["type"];
            if (type.Is("draining"))
                draining = true;
            else if (type.Is("error") && message["fatal"].Int != 0)
                HangUp(from, message);
            else
                Heard(message);
        }

        static void HangUp(Link link, Node error)
        {
            link.Close();
            link.Failure = error["message"].Text ?? link.Failure;
        }
    }
}
