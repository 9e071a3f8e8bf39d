"""The networks that judge findings, and the calibration of their logits."""
