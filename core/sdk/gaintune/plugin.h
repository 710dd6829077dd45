/* The whole boundary between gaintune and its plugins. Plain C99.
 *
 * A plugin is a shared library NAME.so that exports gaintune_plugin().
 *
 * - The caller owns every pointer that it passes, and it is good for that call only, unless the
 *   function says otherwise. Names that a plugin hands out must last as long as the instance.
 * - An instance is called from one thread at a time.
 * - A function that can fail returns GT_FAILED and says why in `error`. No exception may escape.
 * - Matrices are stored column by column. A batch of points has a row per point, so each
 *   coordinate is contiguous. Points lie in or near the unit cube.
 * - Structs that begin with `size` grow at their end only, within one interface version.
 * - Kernels and acquisitions must be pure: the same calls and seed give the same numbers.
 */
#ifndef GAINTUNE_PLUGIN_H
#define GAINTUNE_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GT_INTERFACE_VERSION 1

typedef enum gt_result { GT_OK, GT_FAILED } gt_result;

typedef struct gt_error {
  char text[1024]; /* For the operator: what failed, and why. */
} gt_error;

typedef struct gt_names {
  const char* const* names;
  size_t count;
} gt_names;

/* ---- Settings ---- */

typedef enum gt_type {
  GT_NULL = 0,
  GT_BOOLEAN = 1,
  GT_NUMBER = 2,
  GT_TEXT = 4,
  GT_LIST = 8,
  GT_OBJECT = 16
} gt_type;

/* A piece of the campaign file. */
typedef struct gt_value {
  gt_type type;
  const char* key;  /* Within an object; otherwise "". */
  const char* path; /* Such as "rig.states.x", for messages. */
  double number;    /* Also 0 or 1 for a boolean. */
  const char* text;
  const struct gt_value* items; /* Of a list or an object, in the file's order. */
  size_t count;
} gt_value;

typedef struct gt_setting {
  const char* name;
  int types;            /* The gt_type that it must have, or the sum of several. */
  const char* fallback; /* The default, as JSON; "null" if optional; NULL if required. */
  const char* help;
  int connection; /* Nonzero if it only says how to reach the rig, and may change between runs. */
} gt_setting;

typedef struct gt_context {
  size_t size;
  const char* folder; /* The campaign's, where relative paths start. */
  size_t dimensions;  /* Of the points that a kernel or an acquisition will be given. */
  double dt;          /* The rig's sample time in seconds, or 0 if none is given. */
  /* For a driver: */
  double duration;    /* Of an episode, or 0 if none is given. */
  gt_names gains;     /* The parameters, then the LQR gains. */
  gt_names variables; /* What the host works out at each sample; see gt_episode. */
  int host_law;       /* The law runs on the host, which needs a sample every dt. */
} gt_context;

/* ---- Kernels ---- */

/* A normal prior, cut off at `lower` and `upper`. Put scales on a logarithmic axis. Equal bounds
 * fix the hyperparameter, and an infinite deviation makes the prior flat. */
typedef struct gt_prior {
  double mean, deviation, lower, upper;
} gt_prior;

/* The covariance of a function whose values have about zero mean and unit variance. */
typedef struct gt_kernel {
  size_t size;
  /* One prior for each hyperparameter in `theta`. The instance owns them. */
  const gt_prior* (*priors)(void* self, size_t* count);
  /* out(i, j) = k(a_i, b_j). */
  gt_result (*covariance)(void* self, const double* theta, const double* a, size_t a_count,
                          const double* b, size_t b_count, double* out, gt_error* error);
  /* out(i) = k(a_i, a_i), and row i of `gradient`, unless NULL, its derivative in a_i. */
  gt_result (*variance)(void* self, const double* theta, const double* a, size_t count, double* out,
                        double* gradient, gt_error* error);
  /* out = the derivative in theta of the sum of weights(i, j) k(a_i, a_j). */
  gt_result (*theta_gradient)(void* self, const double* theta, const double* a, size_t count,
                              const double* weights, double* out, gt_error* error);
  /* Row j of `out` = the derivative in b_j of the sum over i of weights(i, j) k(a_i, b_j). */
  gt_result (*point_gradient)(void* self, const double* theta, const double* a, size_t a_count,
                              const double* b, size_t b_count, const double* weights, double* out,
                              gt_error* error);
  /* May be NULL. Changes, in place, those entries of `theta` that no gradient can move, such as
   * the groups of an additive kernel, so as to explain `values` at the points `a` better. `noise`
   * has a variance for each. Give such entries flat priors and a theta_gradient of 0. */
  gt_result (*restructure)(void* self, double* theta, const double* a, size_t count,
                           const double* values, const double* noise, gt_error* error);
} gt_kernel;

/* ---- Acquisition functions ---- */

/* What the search believes about the cost, standardised. Lower is better. */
typedef struct gt_model {
  size_t size;
  void* host; /* The first argument of the functions below. */
  size_t dimensions;
  const double* lower; /* The box in which the next trial is sought. */
  const double* upper;
  const double* tried; /* The completed trials, the best first. */
  size_t tried_count;
  double incumbent;      /* The lowest posterior mean among the feasible trials. */
  double noise_variance; /* Of one measurement. */
  /* The posterior of the noise-free cost. The gradients, a row per point, may both be NULL. */
  gt_result (*predict)(void* host, const double* points, size_t count, double* mean,
                       double* variance, double* mean_gradient, double* variance_gradient,
                       gt_error* error);
  /* The posterior covariance, and its gradient in the form of gt_kernel.point_gradient. Both are
   * quickest when `a` is the same as in the last call. */
  gt_result (*covariance)(void* host, const double* a, size_t a_count, const double* b,
                          size_t b_count, double* out, gt_error* error);
  gt_result (*covariance_gradient)(void* host, const double* a, size_t a_count, const double* b,
                                   size_t b_count, const double* weights, double* out,
                                   gt_error* error);
  /* The logarithm of the chance that a trial is stable and meets the constraints. */
  gt_result (*log_chance)(void* host, const double* points, size_t count, double* out,
                          gt_error* error);
  /* Moves points, in place, to the nearest that integer, stepped and choice parameters allow. */
  gt_result (*snap)(void* host, double* points, size_t count, gt_error* error);
} gt_model;

/* Give `prepare` and `score`, or else `draw`. */
typedef struct gt_acquisition {
  size_t size;
  /* Once for each suggestion. `model` is good until the instance is destroyed. */
  gt_result (*prepare)(void* self, const gt_model* model, uint64_t seed, gt_error* error);
  /* The logarithm of each point's worth. The host adds log_chance and seeks the maximum.
   * `gradient` has a row per point, or is NULL. */
  gt_result (*score)(void* self, const double* points, size_t count, double* out, double* gradient,
                     gt_error* error);
  /* For a rule that needs no model: a point of the unit cube. */
  gt_result (*draw)(void* self, uint64_t seed, double* point, gt_error* error);
} gt_acquisition;

/* ---- Plants ---- */

/* A simulation. Each episode is `reset`, then `sense` and `advance` for each sample. */
typedef struct gt_plant {
  size_t size;
  gt_names (*inputs)(void* self);
  gt_names (*sensors)(void* self);
  gt_names (*states)(void* self); /* Those of `linearise`. */
  /* All of the episode's randomness must come from `seed`. */
  gt_result (*reset)(void* self, double dt, uint64_t seed, gt_error* error);
  gt_result (*sense)(void* self, double t, double* sensors, gt_error* error);
  /* From t to t + dt, with the inputs held. */
  gt_result (*advance)(void* self, double t, const double* inputs, gt_error* error);
  /* dx/dt = A x + B u about the operating point. May be NULL. */
  gt_result (*linearise)(void* self, double* a, double* b, gt_error* error);
} gt_plant;

/* ---- Drivers ---- */

typedef struct gt_named {
  const char* name;
  double value;
  const char* label; /* Of a choice among words, whose `value` is its place from 0; or NULL. */
  int integer;
} gt_named;

typedef enum gt_mode {
  GT_RUN,  /* Enable the rig, for the episode's duration. */
  GT_HOLD, /* Enable the rig, with no end. */
  GT_WATCH /* Only pass on its signals, with no end. */
} gt_mode;

typedef struct gt_episode {
  size_t size;
  gt_mode mode;
  int64_t trial, attempt;
  uint64_t seed; /* For a simulated rig: the same for each attempt at a trial. Below 2^31. */
  const gt_named* parameters;
  size_t parameter_count;
  const gt_named* gains; /* From the LQR design. */
  size_t gain_count;
  const gt_value* episode; /* The campaign's block of that name. */
  int limited;             /* The signals guard the rig, so their silence is a fault. */
  /* The references and, if the law runs on the host, its outputs. The host brings them up to date
   * at each sample. Good until the instance is destroyed. */
  const double* variables;
} gt_episode;

typedef enum gt_ending { GT_COMPLETED, GT_UNSTABLE, GT_ERROR, GT_REBOOTED } gt_ending;
typedef enum gt_stop { GT_STOP_SENT, GT_STOP_CONFIRMED } gt_stop;

/* Where a driver reports. Call it only from within a call that the host made. A result other than
 * 0 means that the host wants to stop the rig: return at once, from any call but `stop`. */
typedef struct gt_sink {
  size_t size;
  void* host;
  /* `values` has a row per sample and a column per signal. `t` is in seconds from the start, or
   * NULL. Samples that come before `start` has returned are held to the limits, and not kept. */
  int (*samples)(void* host, const double* t, const double* values, size_t count);
  /* One signal's value, by its place among `signals`, that will be in no sample or not yet. It is
   * only held to that signal's limits. */
  int (*reading)(void* host, size_t signal, double value);
  void (*cost)(void* host, double value);
  void (*metric)(void* host, const char* name, double value);
  void (*applied)(void* host, const char* name, double value);
  void (*end)(void* host, gt_ending ending, const char* reason);
  /* A call that goes on for more than half a second must call this, or it is taken for hung. */
  int (*alive)(void* host);
} gt_sink;

enum {
  GT_PHYSICAL = 1, /* It moves real hardware. */
  GT_LIVE = 2      /* It knows every gt_mode and the host's law, and is polled between episodes. */
};

/* A real rig. After `connect` the host calls `stop`. Each episode is `set`, `start`, `poll` until
 * the sink's `end` or a reason to halt, and `stop`, which also follows any failure. A rig that is
 * held between episodes goes from one to the next with no `stop`. A driver that gives `signals` and
 * no `start` stands for a rig that others run, by `ask` and `tell`. */
typedef struct gt_driver {
  size_t size;
  gt_names (*signals)(void* self); /* Without t. */
  int (*traits)(void* self);       /* GT_PHYSICAL and GT_LIVE, summed. */
  /* Opens and locks the device. `sink` is good until the instance is destroyed, and its `end`
   * takes GT_REBOOTED if the device shows that it has just started. */
  gt_result (*connect)(void* self, const gt_sink* sink, gt_error* error);
  gt_result (*start)(void* self, const gt_episode* episode, gt_error* error);
  /* Passes what has arrived to the sink, waiting for it no longer than `seconds`. */
  gt_result (*poll)(void* self, double seconds, gt_error* error);
  /* Makes the rig safe, in whatever state it is. Fails if the stop could not be sent, or an
   * answer that was due did not come. */
  gt_result (*stop)(void* self, gt_stop* stop, gt_error* error);
  /* Writes the gains, and enables nothing. NULL if they go with `start`. */
  gt_result (*set)(void* self, const gt_episode* episode, gt_error* error);
  /* Passes the gains that the device holds to the sink's `applied`. May be NULL. */
  gt_result (*read)(void* self, gt_error* error);
} gt_driver;

/* ---- The entry point ---- */

typedef enum gt_kind { GT_KERNEL, GT_ACQUISITION, GT_PLANT, GT_DRIVER } gt_kind;

typedef struct gt_plugin {
  uint32_t interface_version; /* GT_INTERFACE_VERSION */
  uint32_t size;
  gt_kind kind;
  const char* version;
  const char* summary;
  const gt_setting* settings;
  size_t setting_count;
  /* `settings` is an object with every declared setting, of its declared type or null. This also
   * serves to check a campaign, so it must touch no device. NULL on failure. */
  void* (*create)(const gt_value* settings, const gt_context* context, gt_error* error);
  void (*destroy)(void* self);
  const void* functions; /* A gt_kernel, gt_acquisition, gt_plant or gt_driver. */
} gt_plugin;

/* The result must last until the library is unloaded. */
__attribute__((visibility("default"))) const gt_plugin* gaintune_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
