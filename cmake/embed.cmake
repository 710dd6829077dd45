# Makes a C++ source of the schema, and of the page's files joined with the chart library. Run with
# -P, and with SCHEMA, WEB (the page's folder), SCRIPTS (their names, in order), CHARTS and OUTPUT.
file(READ ${SCHEMA} schema)
file(READ ${WEB}/page.css STYLE)
file(READ ${CHARTS} LIBRARY)
string(REPLACE " " ";" SCRIPTS "${SCRIPTS}")
foreach(name ${SCRIPTS})
  file(READ ${WEB}/${name}.js text)
  string(APPEND SCRIPT "${text}")
endforeach()
set(DATA ")file\";\nextern const char page_tail[] = R\"file(")
file(READ ${WEB}/page.html html)
string(CONFIGURE "${html}" html @ONLY)
file(WRITE ${OUTPUT} "namespace gaintune {
extern const char schema_frame[] = R\"file(${schema})file\";
extern const char page_head[] = R\"file(${html})file\";
}\n")
