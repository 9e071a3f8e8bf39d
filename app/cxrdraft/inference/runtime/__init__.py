"""Running a network: devices, ONNX graphs and their prepared files."""
