foreach(name se matern32 matern52 rq)
  gaintune_plugin(${name} SOURCES kernels/${name}.cpp USES numerics)
endforeach()
gaintune_plugin(additive SOURCES kernels/additive.cpp kernels/groups.cpp USES numerics)

gaintune_library(acquisitions plugins/acquisitions
  SOURCES entropy.cpp hypotheses.cpp information.cpp paths.cpp posterior.cpp representers.cpp
  PUBLIC numerics)
foreach(name ei es jes mes pes pi thompson ucb)
  gaintune_plugin(${name} SOURCES acquisitions/${name}.cpp USES acquisitions)
endforeach()
gaintune_plugin(random SOURCES acquisitions/random.cpp)
