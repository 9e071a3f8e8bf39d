"""DICOM objects: the SRs and captures that we write, and the ones that we read."""
