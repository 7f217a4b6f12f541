about: A dogfighter for thrust bodies. It makes passes at a target, breaks off when near, and never stops thrusting.

# Each ship draws its own, so that a wing of them spreads out.
params:
  near: [0.12 weapon_range, 0.35 weapon_range] # it turns away from a target closer than this
  far: [0.7 weapon_range, 2.3 weapon_range]      # and back after a second, or in company once this far
  throttle: [0.6, 1]
  quarter: [0, 360]                              # in company, the side that it attacks from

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
    max_time: 5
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
  cruise:
    do:
      - {cruise: place, pace: throttle}
