# What each ${token} stands for under `--env dev`.
dev:
  catalog: main
  bronze: dev_bronze
  silver: dev_silver
  gold: dev_gold
  # `lhp run` reads this path from the folder volumes/.
  landing: /Volumes/main/default/landing
