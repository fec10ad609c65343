-- The kinds of agent that the benchmarks share.
return {
  walker = {},
  amphibian = { can = { "walk", "fall", "wade", "swim", "dive" } },
  villager = { height = 1.75, can = { "walk", "fall", "wade", "swim", "climb", "door" }, hazard_margin = 1 },
  flyer = { can = { "fly" }, height = 1 },
  ["2-wide walker"] = { width = 2 },
  digger = { can = { "walk", "fall", "dig" } },
  builder = { can = { "walk", "fall", "build" } },
}
