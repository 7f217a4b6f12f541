about: A dogfighter for thrust bodies. It makes passes at a target, breaks off when near, and never stops thrusting.

# Each ship draws its own, so that a wing of them spreads out.
params:
  near: [0.1 weapon_range, 0.5 weapon_range]   # it turns away from a target closer than this
  far: [0.7 weapon_range, 2.3 weapon_range]      # and back once it has this much room
  throttle: [0.6, 1]
  quarter: [0, 360]                              # the side that it attacks from, in degrees

senses:
  range: 150

queries:
  foe:
    find: player
    where: enemy and alive
    score: {distance: -1, angle: -0.1, health: -10, not seen: -200}
    loyalty: 0.4

states:
  dying:
    when: not alive
    do: stand
  break_off:
    when: foe.distance < near or (in break_off and foe.distance < far)
    max_time: 5
    cooldown: 1
    do:
      - {turn_away: foe, pace: throttle, bearing: quarter}
  attack:
    when: knows foe
    do:
      - fire: foe
      - {turn_toward: foe, pace: throttle, bearing: quarter}
  cruise:
    do:
      - {cruise: place, pace: throttle}
