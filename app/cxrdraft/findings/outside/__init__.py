"""What outside detectors say of a study, and how far each is believed."""
