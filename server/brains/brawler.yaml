about: A derp that throws at the nearest enemy it can hit.
extends: derp

queries:
  victim:
    find: player
    where: enemy and alive and seen and clear

always:
  - {press: dash, if: not armed, every: whim, chance: chance}

states:
  attack:
    when: armed and sees victim
    do:
      - {fire: victim, within: 0.6 weapon_range}
      - {chase: victim, within: 0.4 weapon_range}
      - strafe: victim
