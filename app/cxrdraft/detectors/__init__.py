"""Outside detectors: a service, a local model or a vendor's SR, each named by a YAML file."""
