prod:
  catalog: main
  bronze: bronze
  silver: silver
  gold: gold
  landing: /Volumes/main/default/landing
