foreach(kind html css js)
  file(READ Assets/BuildPage.${kind} ${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Assets/BuildPage.${kind})
endforeach()
configure_file(Assets/Assets.cpp.in Assets.cpp @ONLY)

flowkeep_layer(FlowKeepReport USES_IR TOOL_ONLY
  ${CMAKE_CURRENT_BINARY_DIR}/Assets.cpp
  Annotation.cpp
  AuditPage.cpp
  AuditSummary.cpp
  BuildPage.cpp
  Dot.cpp
  EvidenceListing.cpp
  Explanations.cpp
  Exports.cpp
  FunctionDetails.cpp
  GraphListing.cpp
  Html.cpp
  IndexedListing.cpp
  InstructionListings.cpp
  LineCounts.cpp
  Listing.cpp
  MeasuredListing.cpp
  ProfileDiff.cpp
  ProfilePage.cpp
  ProofSummary.cpp
  SourceText.cpp
  SuiteSummary.cpp
  TracePage.cpp
  TraceSummary.cpp
)
