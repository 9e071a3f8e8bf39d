"""FHIR R4 reports, in and out."""
