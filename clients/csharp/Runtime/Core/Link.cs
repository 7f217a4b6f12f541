// One TCP connection that carries framed messages. It starts to connect when it is made, and only Wait blocks.
using System;
using System.Net.Sockets;
using System.Threading;

namespace Understudy
{
    sealed class Link
    {
        const int MaxFrameBytes = 64 << 20;
        // Mono's Send, which Unity uses, spins until everything has gone, even on a socket that does not block.
        // So it gets no more than a writable socket is sure to take.
        const int SureToFit = 2048;

        public readonly Writer Outbox = new Writer();
        /// <summary>Why the link is dead, or null while it lives.</summary>
        public volatile string Failure;

        readonly Writer inbox = new Writer();
        readonly Thread dialler;
        volatile Socket socket;
        int taken;

        public Link(string host, int port)
        {
            dialler = new Thread(() => Dial(host, port)) { IsBackground = true }; // looking up a name blocks
            dialler.Start();
        }

        void Dial(string host, int port)
        {
            Socket dialled = null;
            try
            {
                dialled = Socket.OSSupportsIPv6
                    ? new Socket(SocketType.Stream, ProtocolType.Tcp)
                    : new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
                dialled.Connect(host, port);
                dialled.NoDelay = true;
                dialled.Blocking = false;
                lock (inbox)
                    if (Failure == null)
                        socket = dialled;
            }
            catch (Exception error) // one that left this thread would end the game
            {
                Close(error.Message);
            }
            if (socket != dialled)
                dialled?.Close();
        }

        public void Send(byte[] frame) => Outbox.Raw(frame, 0, frame.Length);

        /// <summary>A dead peer shows in the next read, after whatever it said last.</summary>
        public void Flush()
        {
            int sent = 0;
            while (socket != null && sent < Outbox.Size && socket.Poll(0, SelectMode.SelectWrite))
            {
                int size = socket.Send(Outbox.Bytes, sent, Math.Min(Outbox.Size - sent, SureToFit), SocketFlags.None, out _);
                if (size <= 0)
                    break;
                sent += size;
            }
            Outbox.Discard(sent);
        }

        /// <summary>Takes in what has come, which ends the life of the messages that Next gave.</summary>
        public void Receive()
        {
            inbox.Discard(taken);
            taken = 0;
            while (socket != null)
            {
                inbox.Reserve(1 << 14);
                int room = inbox.Bytes.Length - inbox.Size;
                int size = socket.Receive(inbox.Bytes, inbox.Size, room, SocketFlags.None, out SocketError error);
                if (error == SocketError.WouldBlock || error == SocketError.Interrupted)
                    return;
                if (size <= 0)
                    Close("the server closed the connection");
                inbox.Size += Math.Max(0, size);
            }
        }

        public bool Next(out Node message)
        {
            message = default(Node);
            if (inbox.Size - taken < 4)
                return false;
            long size = (long)Node.BigEndian(inbox.Bytes, taken, 4);
            if (size <= MaxFrameBytes && taken + 4 + size > inbox.Size)
                return false;
            if (size > MaxFrameBytes || !Node.IsMessage(inbox.Bytes, taken + 4, taken + 4 + (int)size))
            {
                Close("the reply is not the Understudy protocol; is that the server's --listen port?");
                return false;
            }
            message = new Node(inbox.Bytes, taken + 4);
            taken += 4 + (int)size;
            return true;
        }

        /// <summary>Sleeps until there is something to do, or for a short while.</summary>
        public void Wait()
        {
            if (socket == null)
                dialler.Join(20);
            else
                socket.Poll(Outbox.Size > 0 ? 200 : 20000, SelectMode.SelectRead);
        }

        public void Close(string why = "closed")
        {
            lock (inbox)
            {
                Failure = Failure ?? why;
                socket?.Close();
                socket = null;
            }
        }
    }
}
