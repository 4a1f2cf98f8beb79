# The page is built in a copy of this folder, so the source tree stays as it is.
set(page ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/limn/view)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
add_custom_command(
  OUTPUT ${page}/page.js ${page}/page.css
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR} -DPAGE=${page} -DNPM=${LIMN_NPM}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/build.cmake
  DEPENDS ${sources} build.cmake package.json package-lock.json tsconfig.json
  COMMENT "Building the viewer's page"
  VERBATIM)
add_custom_target(limn_page ALL DEPENDS ${page}/page.js ${page}/page.css)
install(DIRECTORY ${page} DESTINATION ${CMAKE_INSTALL_DATADIR}/limn)
