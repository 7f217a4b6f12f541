about: A dogfighter for thrust bodies. It makes passes at a target, breaks off when near, and never stops thrusting.

# Each ship draws its own, so that a wing of them spreads out.
params:
  near: [5, 16]         # it turns away from a target closer than this
  far: [18, 40]         # and back once it has this much room
  throttle: [0.6, 1]
  fickleness: 0.6       # how far its choice of target strays from the nearest

senses:
  range: 150

queries:
  foe:
    find: player
    where: enemy and alive
    score: {distance: -1, angle: -0.1, health: -10, not seen: -200}
    noise: fickleness
    loyalty: 0.4

states:
  dying:
    when: not alive
    do: stand
  break_off:
    when: foe.distance < near or (in break_off and foe.distance < far)
    max_time: 3
    cooldown: 1
    do:
      - {turn_away: foe, pace: throttle}
  attack:
    when: knows foe
    do:
      - fire: foe
      - {turn_toward: foe, pace: throttle}
  cruise:
    do:
      - {cruise: place, pace: throttle}
