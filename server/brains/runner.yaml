about: Goes where a `goto` sends it, and says whether it arrived.

params:
  pace: 1
  directness: 0.5   # 0 rambles, 1 takes the shortest route

states:
  travel:
    when: ordered
    why: ordered to go to {order}
    do:
      - {go_to: order, pace: pace, directness: directness}
  idle:
    do: stand
