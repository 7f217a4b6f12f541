about: Goes after the nearest person, wherever on the map they are, and shoots when it sees them.

senses:
  anywhere: [player]

states:
  chase:
    when: knows enemy
    do:
      - { fire: enemy, if: sees enemy }
      - { chase: enemy, within: 3 }
  wait:
    do: [stand]
