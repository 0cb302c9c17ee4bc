prod:
  catalog: main
  bronze: retail_bronze
  silver: retail_silver
  gold: retail_gold
  landing: /Volumes/main/retail/landing
  countries: main.retail.countries
