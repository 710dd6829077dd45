foreach(name se matern52)
  gaintune_plugin(${name} SOURCES kernels/${name}.cpp USES numerics)
endforeach()

gaintune_library(acquisitions plugins/acquisitions
  SOURCES entropy.cpp posterior.cpp representers.cpp
  PUBLIC numerics)
foreach(name es ei pi)
  gaintune_plugin(${name} SOURCES acquisitions/${name}.cpp USES acquisitions)
endforeach()
gaintune_plugin(random SOURCES acquisitions/random.cpp)
