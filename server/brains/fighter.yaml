about: A dogfighter for thrust bodies. It makes passes at a target, breaks off when near, and never stops thrusting.

# Each ship draws its own, so that a wing of them spreads out.
params:
  near: [0.12 weapon_range, 0.35 weapon_range] # it turns away from a target closer than this
  far: [0.7 weapon_range, 2.5 weapon_range]    # and back after a second, or in company once this far
  throttle: [0.6, 1]
  patience: [3, 7]                             # seconds in a turning fight before it makes room for a new pass
  quarter: [0, 360]                            # in company, the side that it attacks from

senses:
  range: 150

queries:
  foe:
    find: player
    where: enemy and alive
    score: {distance: -1, angle: -0.1, health: -10, not seen: -200}
    loyalty: 0.4

conditions:
  in_company: knows ally

states:
  dying:
    when: not alive
    do: stand
  break_off:
    when: foe.distance < near or in break_off and foe.distance < far and (in_company or time < 1)
    max_time: 6
    cooldown: 1
    do:
      - {turn_away: foe, pace: throttle, bearing: quarter, if: in_company}
      - {turn_away: foe, pace: throttle}
  attack:
    when: knows foe
    do:
      - fire: foe
      - {turn_toward: foe, pace: throttle, bearing: quarter, if: in_company}
      - {turn_toward: foe, pace: throttle}
    next:
      extend: {when: time > patience and foe.distance < 0.6 weapon_range, why: "it is only circling {foe}"}
  cruise:
    do:
      - {cruise: place, pace: throttle}
  extend:
    max_time: 2
    do:
      - {turn_away: foe, pace: throttle}
