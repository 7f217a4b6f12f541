about: Tours a level's points of interest and then takes the exit. When it cannot, it grows frustrated and leaves.

params:
  noise: 0.5              # a point counts for between 1 - noise and all of its coolness
  reach: 60               # the route distance at which a point counts half
  frustration_rate: 0.02  # a second, while it makes no progress
  despair_rate: 0.2       # of happiness, once frustration is full

optional_actions: [fire]

senses:
  view: 220
  range: 60
  memory: 5
  attention: 6
  keeps: [door, key, switch, loot]

queries:
  # The long-term target, kept through every detour.
  point:
    find: poi
    where: not visited and reachable
    score: {coolness: 1}
    noise: noise
    falloff: reach
    keep: forever
  way_out: {find: exit, where: reachable, score: {route: -1}, keep: forever}
  unseen: {find: poi, where: not visited}
  unreached: {find: [poi, exit], where: not visited}
  any_exit: {find: exit}

  # Short-term targets.
  foe: {find: player, where: enemy and alive and seen and distance < weapon_range}
  wanted_key: {find: key, where: free and useful and reachable, score: {route: -1}, keep: 3}
  lever: {find: switch, where: useful and reachable, score: {route: -1}, keep: forever}
  prize:
    find: loot
    where: free and reachable and (seen or age < 4 or distance < 12) and (not restocked or greed < 0.9) and route < 70
    score: {route: -1}
    loyalty: 0.3

  # Where a detour began, and the points that it has brought nearer.
  fork: {find: mark}
  branch_point:
    find: poi
    where: lure > 0.5 and not visited and reachable and route < route from fork
    score: {route: -1}
    keep: forever

  locked_door: {find: door, where: barred or locked}
  new_room: {find: room, where: not visited and reachable, falloff: 20, noise: 0.3, keep: forever}
  old_room: {find: room, where: age > 4 and reachable, score: {age: 1}, falloff: 40, noise: 0.6, keep: forever}
  nook: {find: place, within: 0, tries: 64, where: overlooked and route < 1000, score: {route: -1}, keep: 10}

conditions:
  blundered: failed and since stuck < 1
  on_its_way: speed > 0.5 and (in explore or in scout or in exit)
  dawdling: since progress > 90 and lifetime > 90 and not on_its_way
  stalled: since search < since progress or since blundered < since progress or dawdling
  spoiling: hit or weariness < 0.1 or in fight and weariness < 1 or since fight < 3 and weariness < 0.6
  scouring: stalled and knows nook
  strayed: lure > 0.5 and point.route > point.route from fork
  # Something that it wants is out of reach, and a room that it has not seen may hold the answer.
  thwarted: (knows unseen and knows locked_door) or (knows any_exit and not knows way_out)

meters:
  frustration:
    rate: {stalled and not in test_walls: frustration_rate, scouring: -0.6 frustration_rate, not stalled: -0.02}
  happiness:
    start: 1
    rate: {frustration >= 1: -despair_rate, not stalled and happiness > 0: 0.05}
  weariness: {rate: {always: -0.1, in fight: 0.2}, report: false}
  lure: {rate: {in explore: -0.1}, report: false}
  greed: {rate: -0.01, report: false}

always:
  - {visit: poi, event: visited}
  - {visit: room, within: 7}
  - {add: frustration, amount: -0.4, if: progress and happiness > 0}
  - {add: lure, amount: 0.35, if: took loot}
  - {add: greed, amount: 0.25, if: took loot and not progress}
  - {doubt: , every: 25, if: stalled and not scouring and happiness > 0}
  - open_doors

states:
  finished:
    when: in finished
    enter:
      - {say: missed, about: unseen, each: true}
      - say: finished
  left:
    when: in left
    enter: {say: left, why: it gave up and went back the way it came}
  trapped:
    when: in trapped
    enter: {say: trapped, why: "it gave up, and the way back to {home} is shut too"}
  leave:
    when: happiness <= 0
    why: its happiness ran out
    enter:
      - {say: missed, about: unreached, each: true}
      - {say: gave_up, why: "no progress for {since progress} s; points and exits not reached: {count unreached}; locked doors: {count locked_door}"}
    do:
      - {fire: foe, if: can fire}
      - go_to: home
    next:
      left: {when: done, why: it is back where it came in}
      trapped: {when: failed, why: it cannot get back}
  fight:
    when: can fire and sees foe and spoiling
    min_time: 0.5
    do:
      - fire: foe
      - {keep_range: foe, near: 0.25 weapon_range, far: weapon_range}
      - strafe: foe
  test_walls:
    when: flag test_walls and untested_wall
    do: test_walls
  take_key:
    when: knows wanted_key
    do: {fetch: wanted_key}
  collect:
    when: knows prize
    enter: {mark: fork, if: lure < 0.1}
    do: {fetch: prize}
  work_switch:
    when: knows lever
    do: {work: lever}
  branch:
    when: strayed and knows branch_point
    why: loot led it away from {point}, and {branch_point} is near
    do: {go_to: branch_point}
  explore:
    when: knows point
    why: heading for {point}, of coolness {point.coolness}
    enter: {set: lure, to: 0, if: lure > 0.5}
    do: {go_to: point}
  scout:
    when: thwarted and knows new_room
    why: its way is barred, and it has not seen the {new_room}
    do: {go_to: new_room}
  exit:
    when: knows way_out
    why: no point is left that it can reach; heading for {way_out}
    do: {go_to: way_out}
    next:
      finished: {when: done, why: it reached the exit}
  return:
    when: not knows any_exit and not knows unseen and since progress < forever
    why: no point is left to visit and there is no exit; heading back
    cooldown: 10
    do: {go_to: home}
    next:
      finished: {when: done, why: it is back where it came in}
  search:
    why: it can reach nothing new
    do:
      - {wander: nook, pace: 0.5, hurry: frustration}
      - {wander: old_room, pace: 0.5, hurry: frustration}
      - {wander: place, pace: 0.5, hurry: frustration}
