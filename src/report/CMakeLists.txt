# Defines the C string NAME as the files of assets/, joined. Editing one reconfigures the build.
function(emo_embed name)
  set(bytes "")
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS assets/${file})
    file(READ assets/${file} hex HEX)
    string(APPEND bytes ${hex})
  endforeach()
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes ${bytes})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  file(CONFIGURE OUTPUT ${source} CONTENT "const char ${name}[] = {${bytes}0};\n" @ONLY)
  target_sources(emo_internal PRIVATE ${source})
endfunction()

emo_embed(report_template page.html)
emo_embed(report_style page.css tables.css figures.css narrow.css print.css)
emo_embed(report_script elements.js audit.js texts.js grid.js map.js topics.js gap.js reliance.js
          methods.js reading.js main.js)
