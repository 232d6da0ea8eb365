# Finds the system's libraries. All that are missing are named at once, with the command that
# installs them, since pip's users see little else of a failed build.
set(modules glib-2.0 jansson libutf8proc libcurl libarchive expat zlib lapacke)
set(missing)

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  foreach(module ${modules} pangocairo)
    execute_process(COMMAND ${PKG_CONFIG_EXECUTABLE} --exists ${module} RESULT_VARIABLE absent)
    if(absent)
      list(APPEND missing ${module})
    endif()
  endforeach()
else()
  list(APPEND missing pkg-config)
endif()
foreach(library csv dnnl)
  string(TOUPPER ${library} name)
  find_library(${name}_LIBRARY ${library})
  if(NOT ${name}_LIBRARY)
    list(APPEND missing lib${library})
  endif()
endforeach()

if(missing)
  list(JOIN missing ", " missing)
  execute_process(COMMAND sh ${PROJECT_SOURCE_DIR}/scripts/install-packages --list
    OUTPUT_VARIABLE packages OUTPUT_STRIP_TRAILING_WHITESPACE)
  message(FATAL_ERROR
    "emotopic is built from source here, and these development files are missing: ${missing}.\n"
    "On Debian or Ubuntu, install them with:\n  sudo apt-get install ${packages}\n"
    "docs/install.md covers other systems, and the wheel, which needs none of them.")
endif()
pkg_check_modules(DEPS REQUIRED IMPORTED_TARGET ${modules})
