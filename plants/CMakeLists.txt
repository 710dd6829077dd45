gaintune_plugin(mass SOURCES mass.cpp)
gaintune_plugin(pole SOURCES pole.cpp)
gaintune_plugin(equations SOURCES equations.cpp USES expression)
