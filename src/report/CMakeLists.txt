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

emo_embed(report_head head.html)
emo_embed(report_template page.html)
emo_embed(report_style page.css tables.css figures.css narrow.css print.css)
emo_embed(report_script elements.js audit.js texts.js grid.js map.js topics.js gap.js reliance.js
          tradeoff.js methods.js repair.js reading.js main.js)
emo_embed(crossval_template crossval.html)
emo_embed(crossval_script elements.js grid.js crossval.js)
emo_embed(transfer_template transfer.html)
emo_embed(transfer_script elements.js grid.js transfer.js)
emo_embed(report_methods methods.txt)
emo_embed(report_references references.bib)

add_subdirectory(figures)

# A column, or a matrix, names only the fields that it needs.
file(GLOB exhibits CONFIGURE_DEPENDS exhibits*.c)
set_source_files_properties(${exhibits} DIRECTORY ..
  PROPERTIES COMPILE_OPTIONS -Wno-missing-field-initializers)
