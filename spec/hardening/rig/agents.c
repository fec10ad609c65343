/* Agents of every kind that the core treats differently. Their types are simpler than the standard ones. */
#include "rig.h"

/* An array and its length, for two fields in a row. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot stand in parentheses. */
#define LIST(type, ...) (const type[]){__VA_ARGS__}, COUNT(((const type[]){__VA_ARGS__}))
#define NAMES(...)                                                                                                     \
  { (const char *const[]){__VA_ARGS__}, COUNT(((const char *const[]){__VA_ARGS__})) }
#define TAG(name)                                                                                                      \
  { .kind = VP_IF_CELL, .tag = (name) }
#define IF(name, ...)                                                                                                  \
  { .kind = VP_IF_##name, .operands = LIST(vp_condition, __VA_ARGS__) }
#define AT(x, y, z, ...)                                                                                               \
  { .kind = VP_IF_ALL, .at = {x, y, z}, .operands = LIST(vp_condition, __VA_ARGS__) }
#define STANDING IF(ALL, IF(BODY, TAG("open")), IF(FLOOR, TAG("solid")))
#define AHEAD(low, high) .by = {1, 0, 0}, .turns = true, .rises = true, .min_rise = (low), .max_rise = (high)
#define FLIGHT(x, y, z, length)                                                                                        \
  { .by = {x, y, z}, .turns = (x) > 0, .sweeps_box = true, .cost = (length), .when = &clear }

static const vp_condition standing = STANDING;
static const vp_condition airy = IF(BODY, TAG("open"));
static const vp_condition clear = IF(SWEPT, TAG("open"));
static const vp_condition passable = IF(SWEPT, TAG("open"), TAG("liquid"), TAG("door"));
static const vp_condition corners =
    IF(ALL, AT(1, 0, 0, STANDING), AT(0, 0, 1, STANDING), IF(SWEPT, TAG("open")), {.kind = VP_IF_LEVEL, .level = 0.6});
static const vp_condition wet = IF(ALL, IF(FEET, TAG("water")), IF(BODY, TAG("open"), TAG("water")));
static const vp_condition clinging = IF(ALL, IF(BODY, TAG("open")), IF(TOUCH, TAG("solid")));
static const vp_condition doorway = IF(ALL, IF(PART, TAG("door")), IF(BODY, TAG("open"), TAG("door")));
static const vp_condition buried =
    IF(ALL, IF(PART, TAG("solid")), IF(BODY, TAG("open"), TAG("diggable")), IF(FLOOR, TAG("solid")));
static const vp_condition safe =
    IF(ALL, IF(SWEPT, TAG("open"), TAG("diggable")), IF(SWEPT_TOP, IF(NONE, AT(0, 1, 0, TAG("loose")))));
static const vp_condition gap = IF(ALL, IF(FOOTPRINT, TAG("open")), AT(0, -1, 0, TAG("open")), IF(BODY, TAG("open")));
static const vp_condition carried = IF(ALL, IF(SWEPT, TAG("open")), {.kind = VP_IF_CARRIED});
static const vp_condition in_liquid = IF(FEET, TAG("liquid"));
static const vp_condition over_liquid = IF(ALL, IF(BODY, TAG("open")), AT(0, -1, 0, TAG("liquid")));
static const vp_condition under_soil = IF(ALL, IF(PART, TAG("diggable")), AT(0, -1, 0, TAG("open")));
static const vp_condition unburied = IF(NONE, IF(PART, TAG("solid"), TAG("void")));
static const vp_condition anywhere = {.kind = VP_IF_ALL};

static const vp_type_def types[] = {
    {.name = "walk",
     .needs = NAMES("walk"),
     .where = &standing,
     .moves = LIST(vp_move_def, {AHEAD(-0.6, 0.6), .cost = 1, .when = &clear},
                   {AHEAD(-1.25, 1.25), .cost = 1, .rise_cost = 0.5, .when = &clear, .action = "jump"},
                   {.by = {1, 0, 1}, .turns = true, .cost = 1.4142, .when = &corners})},
    {.name = "fall",
     .needs = NAMES("walk"),
     .moves = LIST(vp_move_def, {AHEAD(-5, -1.5), .cost = 1, .rise_cost = 0.25, .from = NAMES("walk"),
                                 .into = NAMES("any"), .when = &clear})},
    {.name = "swim",
     .needs = NAMES("swim"),
     .where = &wet,
     .cost = 1.5,
     .drains = &in_liquid,
     .moves = LIST(vp_move_def, {AHEAD(-1, 1), .cost = 2, .into = NAMES("any"), .when = &passable},
                   {AHEAD(-1, 1), .cost = 2, .from = NAMES("walk"), .when = &passable})},
    {.name = "fly",
     .needs = NAMES("fly"),
     .where = &airy,
     .moves =
         LIST(vp_move_def, FLIGHT(1, 0, 0, 1), FLIGHT(0, 1, 0, 1), FLIGHT(0, -1, 0, 1), FLIGHT(1, 0, 1, 1.4142),
              FLIGHT(1, 1, 0, 1.4142), FLIGHT(1, -1, 0, 1.4142), FLIGHT(1, 1, 1, 1.7321), FLIGHT(1, -1, 1, 1.7321))},
    {.name = "crawl",
     .needs = NAMES("crawl"),
     .where = &clinging,
     .moves = LIST(vp_move_def, {.by = {1, 0, 0}, .turns = true, .cost = 1}, {.by = {0, 1, 0}, .cost = 2},
                   {.by = {0, -1, 0}, .cost = 1},
                   {.by = {3, 0, 0},
                    .turns = true,
                    .lift = 1,
                    .cost = 4,
                    .when = &clear,
                    .finish = &standing,
                    .action = "leap"})},
    {.name = "door",
     .needs = NAMES("door"),
     .where = &doorway,
     .edit = VP_EDIT_OPEN,
     .moves =
         LIST(vp_move_def, {AHEAD(-1, 1), .cost = 2, .from = NAMES("any"), .when = &passable, .edit = VP_EDIT_OPEN})},
    {.name = "dig",
     .needs = NAMES("dig"),
     .where = &buried,
     .edit = VP_EDIT_DIG,
     .moves = LIST(vp_move_def, {AHEAD(-1, 1), .cost = 1, .from = NAMES("any"), .into = NAMES("dig", "walk"),
                                 .when = &safe, .edit = VP_EDIT_DIG})},
    {.name = "build",
     .needs = NAMES("build"),
     .where = &gap,
     .edit = VP_EDIT_PLACE,
     .moves = LIST(
         vp_move_def,
         {.by = {1, 0, 0}, .turns = true, .cost = 3, .from = NAMES("any"), .when = &standing, .edit = VP_EDIT_PLACE},
         {.by = {0, 1, 0}, .cost = 3.5, .from = NAMES("any"), .when = &standing, .edit = VP_EDIT_PLACE})},
    {.name = "stride",
     .needs = NAMES("stride"),
     .where = &standing,
     .moves =
         LIST(vp_move_def, {AHEAD(-0.6, 0.6), .cost = 1, .max_hurdle = 0.6, .when = &carried},
              {AHEAD(-1.25, 1.25), .cost = 2, .min_hurdle = 0.7, .max_hurdle = 1.25, .when = &clear},
              {AHEAD(-1.25, 1.25), .cost = 2.5, .when = &clear},
              {.by = {2, 0, 1}, .turns = true, .rises = true, .min_rise = -1, .lift = 1, .cost = 4, .when = &clear})},
    {.name = "dig_wet",
     .needs = NAMES("wet"),
     .where = &buried,
     .edit = VP_EDIT_DIG,
     .moves = LIST(vp_move_def,
                   {AHEAD(-1, 1), .cost = 1, .from = NAMES("any"), .when = &safe, .edit = VP_EDIT_DIG, .wet = true})},
    {.name = "build_wet",
     .needs = NAMES("wet"),
     .where = &over_liquid,
     .edit = VP_EDIT_PLACE,
     .moves = LIST(vp_move_def, {.by = {1, 0, 0},
                                 .turns = true,
                                 .cost = 3,
                                 .from = NAMES("any"),
                                 .when = &standing,
                                 .edit = VP_EDIT_PLACE,
                                 .wet = true})},
    {.name = "shaft",
     .needs = NAMES("wet"),
     .where = &under_soil,
     .edit = VP_EDIT_PLACE,
     .moves = LIST(
         vp_move_def,
         {.by = {0, 1, 0}, .cost = 3.5, .from = NAMES("any"), .when = &standing, .edit = VP_EDIT_PLACE, .digs = true})},
    {.name = "escape",
     .escapes = true,
     .moves = LIST(vp_move_def, {AHEAD(-3, 1), .cost = 2, .when = &anywhere, .finish = &unburied})}};

#define AGENT(high, wide, ...)                                                                                         \
  { .height = (high), .width = (wide), .step = 0.6, .fall = 3, .types = types, .type_count = COUNT(types), __VA_ARGS__ }

static const vp_agent_def agents[AGENT_DEFS] = {
    AGENT(2, 1, .can = NAMES("walk")), AGENT(2, 1, .can = NAMES("walk", "swim")), AGENT(1, 1, .can = NAMES("fly")),
    AGENT(2, 1, .can = NAMES("walk", "dig")), AGENT(2, 1, .can = NAMES("walk", "build")),
    AGENT(1.8, 2, .can = NAMES("walk", "swim")),
    AGENT(2, 1, .can = NAMES("walk", "door"), .hazard_margin = 1, .hazard_cost = 4),
    AGENT(0.5, 1, .can = NAMES("crawl")), AGENT(1, 1, .can = NAMES("walk", "dig", "build", "swim")),
    AGENT(2, 1, .can = NAMES("walk"),
          .overrides =
              LIST(vp_override, {.tag = "soft", .cost = 0.3}, {.tag = "water", .set = VP_SOLID, .clear = VP_LIQUID},
                   {.tag = "lava", .adds_tags = true, .tags = NAMES("soft")})),
    [NARROW_AGENT] = AGENT(1.8, 0.6, .can = NAMES("stride")),
    [DIVER] = AGENT(1, 0.3, .can = NAMES("walk", "swim"), .reserve = 7),
    [WET_EDITOR] = AGENT(1.8, 0.75, .can = NAMES("walk", "swim", "wet"), .reserve = 9),
    /* A sibling of the first. */
    AGENT(1.3, 1, .can = NAMES("walk"))};

const vp_agent_def *stock_agent(uint32_t index) {
  return &agents[index];
}

static bool has_type(const vp_agent_def *def, const vp_type_def *type) {
  if (type->needs.count == 0) {
    return true;
  }
  for (uint32_t i = 0; i < def->can.count; i++) {
    if (strcmp(def->can.names[i], type->needs.names[0]) == 0) {
      return true;
    }
  }
  return false;
}

static bool type_edits(const vp_type_def *type) {
  for (uint32_t i = 0; i < type->move_count; i++) {
    if (type->moves[i].edit != VP_EDIT_NONE) {
      return true;
    }
  }
  return type->edit != VP_EDIT_NONE;
}

bool agent_edits(const vp_agent_def *def) {
  for (uint32_t i = 0; i < def->type_count; i++) {
    if (has_type(def, &def->types[i]) && type_edits(&def->types[i])) {
      return true;
    }
  }
  return false;
}
