"""Connections to other systems: HTTP, DICOMweb and MLLP."""
