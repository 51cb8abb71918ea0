/* The generator's vocabulary: subjects, the holes of grammar.def, and the choice of names. */
#include <assert.h>

#include "corpus/generator.h"

/* clang-format off */
static const cw_theme themes[] = {
    {"particle", false,
     {"mass|charge|age|temperature|density|pressure|lifetime", "position|velocity|force|spin|anchor", "rotation|inertia|deformation"},
     {"energy|heat|potential|mobility", "acceleration|impulse|momentum|drift", "stress|strain"}},
    {"pixel", true,
     {"luminance|depth|exposure|opacity|contrast|roughness|haze", "color|normal|light|motion|albedo", "filter_bank|hessian|color_map"},
     {"brightness|shade|sharpness|glow", "tint|radiance|flow", "structure|color_transform"}},
    {"sample", false,
     {"amplitude|phase|pitch|level|delay|noise_floor|echo", "channel|emitter|listener|partial|band", "mixer|decoder|room_map"},
     {"signal|loudness|response|distortion", "mixdown|panning|wavefront", "routing|coherence"}},
    {"cell", true,
     {"density|pressure|temperature|height|viscosity|humidity|salinity", "velocity|gradient|current|vortex|face_normal", "shear|diffusivity|jacobian"},
     {"flux|buoyancy|source_term|dissipation", "advection|transport|correction", "stress|strain_rate"}},
    {"vertex", false,
     {"area|curvature|height|thickness|tension|crease|occlusion", "point|normal|tangent|displacement|target", "bone|frame|blend_shape"},
     {"bending|quality|wear|importance", "deformed|offset_point|smoothed_normal", "skinning|local_frame"}},
    {"asset", false,
     {"price|volatility|exposure|dividend|momentum|spread_quote|leverage", "holding|factor_loading|trend|hedge|benchmark", "covariance|transition_map|sensitivity"},
     {"payoff|risk|score|premium", "allocation|forecast|rebalance", "risk_model|attribution"}},
    {"joint", false,
     {"angle|torque|load|friction|compliance|backlash|effort", "pivot|link|twist|wrench|goal", "orientation|inertia|jacobian"},
     {"command|work|tracking_error|strain", "reaction|tip_velocity|correction", "pose|impedance"}},
    {"neuron", true,
     {"logit|target|trace_level|excitation|inhibition|gradient|moment", "feature|embedding|query|key|context", "projection_map|attention|recurrence"},
     {"loss|output|saliency|update", "hidden|encoding|message", "weight_update|affinity_map"}},
    {"ray", false,
     {"wavelength|intensity|travel|thickness|roughness|absorbance|cone_angle", "origin|normal|hit_point|light|tangent", "camera|lens|instance_map"},
     {"shading|visibility|irradiance|fog", "scattered|bounce|throughput", "footprint|differential"}},
    {"agent", false,
     {"stamina|urgency|comfort|crowding|reward|fatigue|caution", "location|velocity|waypoint|neighbor|obstacle", "view_frame|uncertainty|policy"},
     {"utility|priority|cost|threat", "steering|avoidance|intent", "belief|formation"}},
    {"site", true,
     {"rainfall|elevation|moisture|biomass|nutrient|sunlight|runoff", "wind|gradient|drainage|aspect|seed_drift", "permeability|terrain_frame|anisotropy"},
     {"erosion|harvest|evaporation|suitability", "sediment|dispersal|seepage", "conductivity|diffusion"}},
    {"atom", false,
     {"charge|mass|bond_order|polarity|screening|valence|population", "position|dipole|field|bond|velocity", "lattice|polarizability|quadrupole"},
     {"energy|binding|shielding|reactivity", "force|torque|polarization", "virial|response_tensor"}},
};

static const cw_hole holes[] = {
    {"signed",      CW_HOLE_VALUE, .kinds = "x"},
    {"real",        CW_HOLE_VALUE, .kinds = "xnpbur"},
    {"either_sign", CW_HOLE_VALUE, .kinds = "xb"},
    {"nonnegative", CW_HOLE_VALUE, .kinds = "n"},
    {"positive",    CW_HOLE_VALUE, .kinds = "p"},
    {"weight",      CW_HOLE_VALUE, .kinds = "npu"},
    {"unit",        CW_HOLE_VALUE, .kinds = "u"},
    {"bipolar",     CW_HOLE_VALUE, .kinds = "b"},
    {"small",       CW_HOLE_VALUE, .kinds = "bu"},
    {"condition",   CW_HOLE_VALUE, .kinds = "c"},
    {"vector",      CW_HOLE_VALUE, .kinds = "v"},
    {"direction",   CW_HOLE_VALUE, .kinds = "d"},
    {"any_vector",  CW_HOLE_VALUE, .kinds = "vd"},
    {"matrix",      CW_HOLE_VALUE, .kinds = "m"},
    {"any_matrix",  CW_HOLE_VALUE, .kinds = "mq"},
    {"same",        CW_HOLE_VALUE, .kinds = NULL},

    {"gain",      CW_HOLE_CONSTANT, "r", "scale|gain|strength|rate|factor|alpha|beta", "0.1|0.25|0.3|0.5|0.75|1.2|1.5|2.0|2.5|3.0"},
    {"offset",    CW_HOLE_CONSTANT, "r", "offset|bias|shift|baseline", "0.05|0.1|0.2|0.5|1.0|1.5|2.0"},
    {"frequency", CW_HOLE_CONSTANT, "r", "frequency|omega|wavenumber", "0.5|1.5|2.0|3.0|wp.pi"},
    {"time_step", CW_HOLE_CONSTANT, "r", "dt|step_size|horizon", NULL},
    {"threshold", CW_HOLE_CONSTANT, "r", "threshold|cutoff|limit|tolerance", NULL},
    {"constant",  CW_HOLE_CONSTANT, "p", NULL, "0.25|0.4|0.5|0.6|0.75|0.8|1.25|1.5|2.0"},
    {"fraction",  CW_HOLE_CONSTANT, "u", NULL, "0.1|0.15|0.2|0.25|0.3|0.4|0.5|0.6|0.7|0.75|0.8|0.9"},
    {"few",       CW_HOLE_CONSTANT, "i", NULL, "2|3|4"},
    {"limit",     CW_HOLE_CONSTANT, "i", "max_steps|max_iterations", NULL},

    {"table",        CW_HOLE_TABLE, .kinds = "x"},
    {"coefficients", CW_HOLE_TABLE, "x", "coefficients|taps|terms", NULL},
    {"label",        CW_HOLE_LOOKUP, "i", "group_id|label|slot|owner", NULL},
    {"partner",      CW_HOLE_LOOKUP, "i", "partner|other_id", NULL},
    {"count",        CW_HOLE_COUNT, "i", "count|num_entries|num_terms", NULL},
    {"turns",        CW_HOLE_COUNT, "i", "count|num_steps|num_terms", "2|3|4"},

    {"out",        CW_HOLE_OUTPUT, .kinds = "x"},
    {"out_vector", CW_HOLE_OUTPUT, .kinds = "v"},
    {"out_matrix", CW_HOLE_OUTPUT, .kinds = "m"},
    {"sum",        CW_HOLE_TARGET, "x", NULL, "total_|net_"},
    {"sum_vector", CW_HOLE_TARGET, "v", NULL, "total_|net_"},
    {"least",      CW_HOLE_TARGET, "x", NULL, "min_|lowest_"},
    {"greatest",   CW_HOLE_TARGET, "x", NULL, "max_|peak_"},
    {"histogram",  CW_HOLE_TARGET, "x", NULL, "binned_"},
    {"weights",    CW_HOLE_TARGET, "x", "weight_sums|total_weight", NULL},
    {"tally",      CW_HOLE_TARGET, "i", "num_hits|num_selected", NULL},

    {"counter", CW_HOLE_COUNTER, "i", "j|k|m|n", NULL},
    {"repeat",  CW_HOLE_COUNTER, "i", "iteration|sweep|substep", NULL},
    {"bin",     CW_HOLE_COUNTER, "i", "bucket|bin_index", NULL},
    {"element", CW_HOLE_ELEMENT, .kinds = NULL},
    {"time",    CW_HOLE_TIME, "n", "t|elapsed|tau", "0.1|0.2|0.25|0.5"},
    {"own",     CW_HOLE_OWN, .kinds = NULL},
    {"zero",    CW_HOLE_ZERO, .kinds = NULL},
    {"axis",    CW_HOLE_AXIS, .kinds = "i"},
};
/* clang-format on */

const cw_theme *cw_pick_theme(cw_random *random)
{
    return &CW_RANDOM_PICK(random, themes);
}

const cw_hole *cw_find_hole(const char *word, size_t length)
{
    const cw_hole *hole = holes;
    while (hole->word[0] != word[0] || strncmp(hole->word, word, length) != 0 ||
           hole->word[length]) {
        hole++;
        assert(hole < holes + CW_COUNT_OF(holes));
    }
    return hole;
}

const char *cw_join(cw_draft *draft, ...)
{
    cw_text text = {.arena = draft->arena};
    va_list parts;
    va_start(parts, draft);
    for (const char *part; (part = va_arg(parts, const char *));) {
        cw_text_add(&text, part);
    }
    va_end(parts);
    return cw_text_string(&text);
}

static unsigned count_words(const char *list)
{
    unsigned count = 1;
    for (; *list; list++) {
        count += *list == '|';
    }
    return count;
}

static const char *word_at(cw_draft *draft, const char *list, unsigned position)
{
    while (position--) {
        list = strchr(list, '|') + 1;
    }
    return cw_arena_copy(draft->arena, list, strcspn(list, "|"));
}

const char *cw_pick_word(cw_draft *draft, const char *list)
{
    return word_at(draft, list, cw_random_below(&draft->random, count_words(list)));
}

static bool try_to_claim(cw_draft *draft, const char *word)
{
    CW_EACH (name, draft->names) {
        if (strcmp(*name, word) == 0) {
            return false;
        }
    }
    CW_PUSH(draft->arena, draft->names, word);
    return true;
}

/* A name such as `total2` would give the kernel away, so without a free one it is begun again. */
const char *cw_claim_word(cw_draft *draft, const char *list)
{
    unsigned count = count_words(list);
    unsigned first = list[1] == '|' ? 0 : cw_random_below(&draft->random, count);
    for (unsigned i = 0; i < count; i++) {
        const char *word = word_at(draft, list, (first + i) % count);
        if (try_to_claim(draft, word)) {
            return word;
        }
    }
    draft->is_spoiled = true;
    return list;
}

const char *cw_plural(cw_draft *draft, const char *word)
{
    size_t last = strlen(word) - 1;
    if (word[last] == 'y' && !strchr("ae", word[last - 1])) {
        return cw_join(draft, cw_arena_copy(draft->arena, word, last), "ies", NULL);
    }
    bool hisses = strchr("sx", word[last]) || (word[last] == 'h' && strchr("cs", word[last - 1]));
    return cw_join(draft, word, hisses ? "es" : "s", NULL);
}
