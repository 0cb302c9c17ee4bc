dev:
  catalog: main
  bronze: retail_dev_bronze
  silver: retail_dev_silver
  gold: retail_dev_gold
  # `lhp run` reads this path from the folder volumes/.
  landing: /Volumes/main/retail/landing
  # Another team keeps this table. `lhp run` reads it from the folder seeds/.
  countries: main.retail.countries
