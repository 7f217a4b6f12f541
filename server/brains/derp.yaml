about: Picks up the nearest weapon, walks about, and presses buttons for no good reason.

params:
  whim: [1.5, 2]   # seconds between urges to press something
  chance: 0.4      # that it gives in to one

senses:
  range: 80

conditions:
  armed: holds weapon

always:
  - {press: dash, if: not armed, every: whim, chance: chance}
  - {press: fire, if: armed, every: whim, chance: chance}

states:
  fetch:
    when: not armed and knows weapon
    do:
      - fetch: weapon
  roam:
    do: wander
