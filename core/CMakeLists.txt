add_library(sdk INTERFACE)
add_library(gaintune::sdk ALIAS sdk)
target_include_directories(sdk INTERFACE sdk)

set(JSON nlohmann_json::nlohmann_json)

gaintune_library(numerics core/numerics
  SOURCES cholesky.cpp minimise.cpp normal.cpp orthant.cpp product.cpp sobol.cpp
  PUBLIC sdk Eigen3::Eigen PRIVATE Boost::headers Threads::Threads)
gaintune_library(expression core/expression
  SOURCES parse.cpp program.cpp
  PUBLIC sdk PRIVATE fmt::fmt)
# These vectorise the loop over lanes. No floating-point trap is ever enabled.
target_compile_options(expression PRIVATE -fopenmp-simd -fno-trapping-math)
if(GAINTUNE_ARCH AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # As wide as Eigen's, which stall on reading what narrower ones have just written.
  target_compile_options(expression PRIVATE -mprefer-vector-width=512)
endif()
gaintune_library(json core/json
  SOURCES json.cpp tree.cpp
  PUBLIC sdk ${JSON} PRIVATE fmt::fmt)
gaintune_library(posix core/posix
  SOURCES channel.cpp descriptor.cpp lock.cpp process.cpp
  PUBLIC sdk cereal::cereal PRIVATE fmt::fmt)
gaintune_library(trial core/trial
  SOURCES trial.cpp)
gaintune_library(campaign core/campaign
  SOURCES campaign.cpp controller.cpp document.cpp parameter.cpp
  PUBLIC expression json trial PRIVATE fmt::fmt)
gaintune_library(loader core/loader
  SOURCES catalogue.cpp instance.cpp library.cpp
  PUBLIC campaign PRIVATE Boost::headers fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(loader PRIVATE BOOST_DLL_USE_STD_FS)
gaintune_library(lqr core/lqr
  SOURCES design.cpp riccati.cpp
  PUBLIC loader numerics PRIVATE fmt::fmt)
gaintune_library(model core/model
  SOURCES bowl.cpp condense.cpp fit.cpp gaussian_process.cpp kernel.cpp stability.cpp warp.cpp
  PUBLIC loader numerics)
gaintune_library(twin core/twin
  SOURCES features.cpp identify.cpp law.cpp record.cpp regression.cpp replay.cpp trace.cpp twin.cpp
  PUBLIC episode numerics PRIVATE fmt::fmt)
gaintune_library(search core/search
  SOURCES acquisition.cpp belief.cpp constraint.cpp evidence.cpp forecast.cpp guide.cpp lessons.cpp
          maximise.cpp opening.cpp outlook.cpp policy.cpp predict.cpp recommend.cpp search.cpp
          space.cpp step.cpp
  PUBLIC lqr model twin PRIVATE Boost::headers fmt::fmt)
gaintune_library(view core/view
  SOURCES envelope.cpp minima.cpp survey.cpp
  PUBLIC search)
gaintune_library(episode core/episode
  SOURCES episode.cpp namespace.cpp plan.cpp reducer.cpp
  PUBLIC campaign PRIVATE fmt::fmt)
gaintune_library(worker core/worker
  SOURCES driver_rig.cpp link.cpp plant_rig.cpp protocol.cpp rig.cpp worker.cpp
  PUBLIC episode loader posix PRIVATE fmt::fmt)
gaintune_library(events core/events
  SOURCES job.cpp loop.cpp
  PUBLIC posix PRIVATE Boost::headers Threads::Threads fmt::fmt)
gaintune_library(rpc core/rpc
  SOURCES client.cpp connection.cpp exchange.cpp server.cpp token.cpp
  PUBLIC events json PRIVATE Boost::headers fmt::fmt)
gaintune_library(http core/http
  SOURCES server.cpp
  PUBLIC events PRIVATE rpc Boost::headers fmt::fmt)
gaintune_library(table core/table
  SOURCES csv.cpp numbers.cpp sheet.cpp
  PUBLIC sdk PRIVATE ${CSV_LIBRARY} fmt::fmt)
gaintune_library(engine core/engine
  SOURCES budget.cpp crew.cpp edits.cpp engine.cpp gate.cpp ledger.cpp proposer.cpp scoring.cpp
          setup.cpp shelf.cpp spool.cpp supervisor.cpp
  PUBLIC events lqr search worker PRIVATE fmt::fmt)
target_compile_definitions(engine PUBLIC GAINTUNE_VERSION="${PROJECT_VERSION}")
gaintune_library(import core/import
  SOURCES from_campaign.cpp from_table.cpp import.cpp intake.cpp
  PUBLIC engine table PRIVATE fmt::fmt)
gaintune_library(operations core/operations
  SOURCES amending.cpp asking.cpp broadcast.cpp confirming.cpp describe.cpp operations.cpp results.cpp
          service.cpp steering.cpp telling.cpp
  PUBLIC engine import rpc PRIVATE Boost::headers fmt::fmt)
