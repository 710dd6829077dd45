gaintune_library(db db
  SOURCES file.cpp schema.cpp sqlite.cpp sqlite_store.cpp
  PUBLIC engine PRIVATE SQLite::SQLite3 fmt::fmt)
