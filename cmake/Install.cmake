# `cmake --install` and `cpack`. The command finds the rest from its own place,
# so the folders are fixed, and the whole can be moved.

include(CMakePackageConfigHelpers)
set(package_folder lib/cmake/FlowKeep)

set_target_properties(FlowKeep PROPERTIES INSTALL_RPATH "${LLVM_LIBRARY_DIR}")
set_target_properties(flowkeep PROPERTIES INSTALL_RPATH "$ORIGIN/../lib;${LLVM_LIBRARY_DIR}")
# CMake would pad the build tree's path with empty entries, and the loader takes
# those for the current folder.
set_target_properties(FlowKeep flowkeep PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS FlowKeep FlowKeepHeaders flowkeep EXPORT FlowKeepExports
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS flowkeep_rt flowkeep_trace flowkeep_tracer
  ARCHIVE DESTINATION lib LIBRARY DESTINATION lib)
install(DIRECTORY include/flowkeep DESTINATION include)
install(FILES README.md LICENSE DESTINATION share/doc/flowkeep)
install(DIRECTORY docs examples DESTINATION share/doc/flowkeep)

install(EXPORT FlowKeepExports NAMESPACE FlowKeep:: DESTINATION ${package_folder})
configure_package_config_file(cmake/FlowKeepConfig.cmake.in FlowKeepConfig.cmake
  INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(FlowKeepConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/FlowKeepProfile.cmake ${PROJECT_BINARY_DIR}/FlowKeepConfig.cmake
  ${PROJECT_BINARY_DIR}/FlowKeepConfigVersion.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME flowkeep)
set(CPACK_PACKAGE_CONTACT "The FlowKeep project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "keeps LLVM's edge profiles true through optimisation")
set(CPACK_PACKAGE_DESCRIPTION "A plugin, library and tool for profile-guided optimisation with LLVM 22.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# dpkg-shlibdeps would also ask for the C library of each other target.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, lld-22, llvm-22, libllvm22, libz3-4")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, llvm-22-dev")
include(CPack)
