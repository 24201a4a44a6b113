flowkeep_layer(FlowKeepReport USES_IR TOOL_ONLY
  AuditPage.cpp
  AuditSummary.cpp
  Dot.cpp
  EvidenceListing.cpp
  Explanations.cpp
  Html.cpp
  IndexedListing.cpp
  InstructionListings.cpp
  Listing.cpp
  MeasuredListing.cpp
  ProfileDiff.cpp
  ProfilePage.cpp
  ProofSummary.cpp
  SuiteSummary.cpp
  TracePage.cpp
  TraceSummary.cpp
)
