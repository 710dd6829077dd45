# Joins the page's files and the chart library into a C++ source. Run with -P, and with WEB (their
# folder), SCRIPTS (their names, in order), CHARTS and OUTPUT.
file(READ ${WEB}/page.css STYLE)
file(READ ${CHARTS} LIBRARY)
string(REPLACE " " ";" SCRIPTS "${SCRIPTS}")
foreach(name ${SCRIPTS})
  file(READ ${WEB}/${name}.js text)
  string(APPEND SCRIPT "${text}")
endforeach()
set(DATA ")page\";\nextern const char page_tail[] = R\"page(")
file(READ ${WEB}/page.html html)
string(CONFIGURE "${html}" html @ONLY)
file(WRITE ${OUTPUT}
     "namespace gaintune {\nextern const char page_head[] = R\"page(${html})page\";\n}\n")
